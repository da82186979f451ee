// Package vfs is the one way by which a project's files are read. Behind it is an [fs.FS] for the whole machine: the
// disk, or the disk with some texts or a git revision laid over it.
package vfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

// An FS answers for the system's own paths, absolute or relative, since a project may name any file of the machine.
// It is safe for concurrent use.
type FS struct {
	root       fs.FS
	git        Git
	workDir    string
	workDirErr error
}

// New returns the files of a file system whose "." is the machine's root. It has links if it is an [fs.ReadLinkFS].
// git may be nil, and the ignore files themselves then say what is ignored.
func New(root fs.FS, git Git) *FS {
	files := &FS{root: root, git: git}
	files.workDir, files.workDirErr = os.Getwd()
	if files.workDirErr == nil {
		// It is resolved first, or .. would undo a link to it.
		files.workDir = files.Real(files.workDir)
	}
	return files
}

// WorkDir returns the real path of the working directory.
func (f *FS) WorkDir() (string, error) { return f.workDir, f.workDirErr }

// Abs joins a path to the working directory, and resolves no link in it.
func (f *FS) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(f.workDir, path)
}

const separator = string(filepath.Separator)

// nameOf gives the name that a path has in an [fs.FS]. An empty path names nothing, as for the system.
func (f *FS) nameOf(path string) string {
	if path == "" {
		return ""
	}
	if name := strings.TrimPrefix(filepath.ToSlash(f.Abs(path)), "/"); name != "" {
		return name
	}
	return "."
}

// pathOf is the inverse of nameOf.
func pathOf(name string) string {
	path := filepath.FromSlash(name)
	switch {
	case name == ".":
		return separator
	case name == "" || filepath.VolumeName(path) != "":
		return path
	}
	return separator + path
}

// Open opens a file for reading.
func (f *FS) Open(path string) (fs.File, error) { return f.root.Open(f.nameOf(path)) }

// Stat describes a file, through links.
func (f *FS) Stat(path string) (fs.FileInfo, error) { return fs.Stat(f.root, f.nameOf(path)) }

// Lstat describes a file, or the link itself if it is one.
func (f *FS) Lstat(path string) (fs.FileInfo, error) { return fs.Lstat(f.root, f.nameOf(path)) }

// ReadLink returns the target of a link, as it is written.
func (f *FS) ReadLink(path string) (string, error) { return fs.ReadLink(f.root, f.nameOf(path)) }

// ReadDir lists a folder, in order.
func (f *FS) ReadDir(path string) ([]fs.DirEntry, error) { return fs.ReadDir(f.root, f.nameOf(path)) }

// Has reports whether anything is at a path, even a broken link.
func (f *FS) Has(path string) bool {
	_, err := f.Lstat(path)
	return err == nil
}

// Read is [source.Read] for these files.
func (f *FS) Read(path string) (*source.File, error) {
	return source.ReadWith(path, func() (fs.File, error) { return f.Open(path) })
}

// Glob returns the absolute paths that match a pattern of [filepath.Match]. A bad pattern matches nothing.
func (f *FS) Glob(pattern string) []string {
	matches, _ := fs.Glob(f.root, f.nameOf(pattern))
	for i, name := range matches {
		matches[i] = pathOf(name)
	}
	return matches
}

// Sub returns what is below a folder, for the libraries that walk or match names.
func (f *FS) Sub(dir string) fs.FS { return folder{f, dir} }

// A folder, unlike the result of [fs.Sub], takes names that are not UTF-8.
type folder struct {
	files *FS
	dir   string
}

func (d folder) Open(name string) (fs.File, error) { return d.files.Open(filepath.Join(d.dir, name)) }

func (d folder) Stat(name string) (fs.FileInfo, error) {
	return d.files.Stat(filepath.Join(d.dir, name))
}

func (d folder) ReadDir(name string) ([]fs.DirEntry, error) {
	return d.files.ReadDir(filepath.Join(d.dir, name))
}
