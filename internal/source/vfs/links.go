package vfs

import (
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
)

// Resolve returns the absolute path of a file without any link in it. It fails if there is no such file.
func (f *FS) Resolve(path string) (string, error) {
	switch root := f.root.(type) {
	case disk:
		return filepath.EvalSymlinks(f.Abs(path))
	case *Layer:
		return root.resolve(f.Abs(path))
	}
	return resolveLinks(f.Abs(path), f.Lstat, f.ReadLink)
}

// Real is [FS.Resolve] as far as a path exists.
func (f *FS) Real(path string) string {
	path = f.Abs(path)
	if resolved, err := f.Resolve(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(f.Real(parent), filepath.Base(path))
	}
	return path
}

// maxLinks is Linux's limit on the links in one path, which ends a cycle.
const maxLinks = 40

// resolveLinks goes down an absolute path. It asks only about paths whose folder has no link in it.
func resolveLinks(
	path string,
	lstat func(string) (fs.FileInfo, error),
	readLink func(string) (string, error),
) (string, error) {
	resolved, rest := splitRoot(path)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		next := filepath.Join(resolved, name)
		info, err := lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		if links > maxLinks {
			return "", &fs.PathError{Op: "open", Path: path, Err: syscall.ELOOP}
		}
		target, err := readLink(next)
		if err != nil {
			return "", err
		}
		target = filepath.FromSlash(target)
		if filepath.IsAbs(target) {
			resolved, target = splitRoot(target)
		}
		rest = target + separator + rest
	}
	return resolved, nil
}

func splitRoot(abs string) (root, rest string) {
	volume := filepath.VolumeName(abs)
	return volume + separator, strings.TrimPrefix(abs[len(volume):], separator)
}
