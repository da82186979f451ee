package gittree

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // it is how git names a file's text
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// Changed lists, in order, the real paths at which the work tree differs from the revision: files and links that were
// added, removed or edited, or that gained or lost the right to run. What git ignores is the same on both sides.
//
// git diff would run filters, so the files are compared here. One under a filter counts by what is staged.
func (r *Revision) Changed() ([]string, error) {
	disk := vfs.Disk()
	var changed []string
	for top, repository := range r.repositories {
		present, err := gitfiles.Unignored(top)
		if err != nil {
			return nil, fmt.Errorf("git cannot list the files of %s: %w", top, err)
		}
		for _, path := range present {
			if _, held := repository.entries[path]; !held && r.hides(path) && disk.Has(path) {
				changed = append(changed, path)
			}
		}
		var staged map[string]gitfiles.Filtered
		if len(repository.filtered) > 0 {
			if staged, err = gitfiles.Filters(top); err != nil {
				return nil, fmt.Errorf("git cannot tell which files of %s are filtered: %w", top, err)
			}
		}
		paths := slices.Collect(maps.Keys(repository.entries))
		same := parallel.Map(paths, func(path string) bool {
			entry := repository.entries[path]
			if entry.Mode == submoduleMode { // whose files are compared in their turn, if it is checked out
				return true
			}
			if now := staged[path]; now.Filter != "" && now.Filter == repository.filtered[path].Filter {
				return now.Blob == entry.ID && disk.Has(path)
			}
			return isOnDisk(disk, path, entry)
		})
		repository.unchanged = map[string]bool{}
		for i, path := range paths {
			repository.unchanged[path] = same[i] && fileMode(repository.entries[path].Mode).IsRegular()
			if !same[i] {
				changed = append(changed, path)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// isOnDisk reports whether the disk has a file or link just as a revision does.
func isOnDisk(disk *vfs.FS, path string, entry gitfiles.TreeEntry) bool {
	info, err := disk.Lstat(path)
	if err != nil || info.Mode().Type() != fileMode(entry.Mode).Type() {
		return false
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := disk.ReadLink(path)
		return err == nil && hasID(strings.NewReader(filepath.ToSlash(target)), int64(len(target)), entry.ID)
	}
	if runs := info.Mode()&0o100 != 0; runs != (entry.Mode == programMode) && runtime.GOOS != "windows" {
		return false
	}
	file, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	return hasID(file, info.Size(), entry.ID)
}

// readWithID returns the text of a file on the disk, if that still has some id.
func readWithID(path, id string) (text string, ok bool) {
	file, err := vfs.Disk().Open(path)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }() // it was only read
	raw, err := io.ReadAll(io.LimitReader(file, source.MaxSize))
	return string(raw), err == nil && hasID(bytes.NewReader(raw), int64(len(raw)), id)
}

// hasID reports whether git would give a text some id.
func hasID(text io.Reader, size int64, id string) bool {
	digest := sha1.New() //nolint:gosec // as above
	if len(id) == hex.EncodedLen(sha256.Size) {
		digest = sha256.New()
	}
	header := strings.NewReader(fmt.Sprintf("blob %d\x00", size))
	_, err := io.CopyN(digest, io.MultiReader(header, text), header.Size()+size)
	return err == nil && hex.EncodeToString(digest.Sum(nil)) == id
}
