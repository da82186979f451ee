package vfs

import (
	"errors"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// Git tells what git makes of some files. Its methods are as the functions of the package gitfiles.
type Git interface {
	Ignored(dir string) (map[string]bool, error)
	Filters(top string) (map[string]gitfiles.Filtered, error)
}

// workTrees answers for the files on disk.
type workTrees struct {
	// ignored remembers git's answers, which both the walk and the privacy of files need.
	ignored answers[map[string]bool]
}

func (w *workTrees) Ignored(dir string) (map[string]bool, error) {
	return w.ignored.get(dir, gitfiles.Ignored)
}

func (*workTrees) Filters(top string) (map[string]gitfiles.Filtered, error) {
	return gitfiles.Filters(top)
}

var errNoGit = errors.New("git does not know these files")

// Ignored is [gitfiles.Ignored] for these files.
func (f *FS) Ignored(dir string) (map[string]bool, error) {
	if f.git == nil {
		return nil, errNoGit
	}
	return f.git.Ignored(dir)
}

// Filters is [gitfiles.Filters] for these files.
func (f *FS) Filters(top string) (map[string]gitfiles.Filtered, error) {
	if f.git == nil {
		return nil, errNoGit
	}
	return f.git.Filters(top)
}

// NoneFiltered is [gitfiles.NoneFiltered] for the files of [Disk]. For others only [FS.Filters] can tell.
func (f *FS) NoneFiltered(top string, paths []string) bool {
	_, onDisk := f.git.(*workTrees)
	return onDisk && gitfiles.NoneFiltered(top, paths)
}

// IsTop reports whether a folder is the top of a work tree: a repository, a submodule or a linked worktree.
func (f *FS) IsTop(dir string) bool { return f.Has(filepath.Join(dir, ".git")) }

// Top returns the top of the innermost work tree that holds an absolute path, or "".
func (f *FS) Top(path string) string {
	for !f.IsTop(path) {
		if filepath.Dir(path) == path {
			return ""
		}
		path = filepath.Dir(path)
	}
	return path
}
