package source

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

const (
	scratchPrefix = ".varmigrate-"
	scratchSuffix = ".tmp"
	ignoreFile    = ".gitignore"
)

// IsScratch reports whether a name is that of the folder in which a write prepares its text.
func IsScratch(name string) bool {
	number, ok := strings.CutPrefix(name, scratchPrefix)
	number, hasSuffix := strings.CutSuffix(number, scratchSuffix)
	return ok && hasSuffix && number != "" && strings.Trim(number, "0123456789") == ""
}

// HideFromGit makes git ignore all that a folder holds. If the process is killed, an ignored file's text may stay
// there.
func HideFromGit(dir string) error {
	return os.WriteFile(filepath.Join(dir, ignoreFile), []byte("*\n"), 0o600)
}

// RemoveHidden removes a folder that [HideFromGit] has hidden. It stays hidden until it is empty.
func RemoveHidden(dir string) error {
	children, err := os.ReadDir(dir)
	for _, child := range children {
		if child.Name() != ignoreFile {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(dir, child.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// RemoveScratch removes what a killed write has left, unless a write is under way beside it.
func RemoveScratch(path string) error {
	unlock, free := LockAlone(filepath.Dir(path))
	defer unlock()
	info, err := os.Lstat(path)
	switch {
	case !free || err != nil:
		return nil
	case info.IsDir():
		return RemoveHidden(path)
	}
	return os.Remove(path)
}
