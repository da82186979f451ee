package compile

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A fingerprint tells whether a path is as compile left it. It is "folder", or one of these and a value.
const (
	linkPrefix   = "link:"
	digestPrefix = "sha256:"
	// A private file is known by its time of change, since a digest would let a reader test guesses at its text.
	timePrefix = "time:"
)

func (e entry) fingerprint() (string, error) {
	switch {
	case e.mode.IsDir():
		return "folder", nil
	case e.mode&fs.ModeSymlink != 0:
		return linkPrefix + filepath.ToSlash(e.target), nil
	case !e.stamp.IsZero():
		return timePrefix + e.stamp.UTC().Format(time.RFC3339Nano), nil
	}
	return e.digest()
}

func (e entry) digest() (string, error) {
	hash := sha256.New()
	err := e.copyTo(hash)
	return digestPrefix + hex.EncodeToString(hash.Sum(nil)), err
}

func (e entry) copyTo(w io.Writer) error {
	if e.from == "" {
		_, err := io.WriteString(w, e.text)
		return err
	}
	original, err := os.Open(e.from)
	if err != nil {
		return err
	}
	defer original.Close() //nolint:errcheck // it is only read
	_, err = io.Copy(w, original)
	return err
}

// pastStamp gives a time that no later edit can have, and that even a file system with steps of two seconds keeps.
func pastStamp() time.Time {
	const step = 2 * time.Second
	return time.Now().Add(-step).Truncate(step)
}

// entryAt describes what is on disk. A file's fingerprint is then its time if timed is set, and otherwise its digest.
func entryAt(path string, timed bool) (entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return entry{}, err
	}
	found := entry{mode: info.Mode(), from: path}
	if timed || !info.Mode().IsRegular() {
		found.stamp = info.ModTime()
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		found.target, err = os.Readlink(path)
	}
	return found, err
}

// matches reports whether a path has a fingerprint.
func matches(path, fingerprint string) bool {
	found, err := entryAt(path, !strings.HasPrefix(fingerprint, digestPrefix))
	if err != nil {
		return false
	}
	actual, err := found.fingerprint()
	return err == nil && actual == fingerprint
}

// isAt reports whether a path holds the entry already, whatever its mode and time.
func (e entry) isAt(path string) bool {
	e.stamp = time.Time{}
	fingerprint, err := e.fingerprint()
	return err == nil && matches(path, fingerprint)
}
