package vfs

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A Layer is an [fs.ReadLinkFS] of files that stand in for those below it, at the same paths. A link may lead from
// either into the other. Once it is filled, it is safe for concurrent use.
type Layer struct {
	below *FS
	hides func(path string) bool
	nodes map[string]*node // by real path
}

var _ fs.ReadLinkFS = (*Layer)(nil)

// NewLayer returns an empty layer. hides tells the real paths at which nothing from below shows through.
func NewLayer(below *FS, hides func(path string) bool) *Layer {
	return &Layer{below: below, hides: hides, nodes: map[string]*node{}}
}

// WithTexts returns the same files with some texts, by real path, in place of theirs. A text may be a new file's.
func (f *FS) WithTexts(texts map[string]string) *FS {
	if len(texts) == 0 {
		return f
	}
	texts = maps.Clone(texts)
	maps.DeleteFunc(texts, func(path, _ string) bool {
		info, err := f.Lstat(path)
		return err == nil && info.IsDir()
	})
	return f.WithFileTexts(texts)
}

// WithFileTexts is [FS.WithTexts] for paths that are known to be no folders.
func (f *FS) WithFileTexts(texts map[string]string) *FS {
	layer := NewLayer(f, func(string) bool { return false })
	for path, text := range texts {
		layer.Add(path, 0o644, func() (string, error) { return text, nil })
	}
	overlaid := *f
	overlaid.root = layer
	return &overlaid
}

// Add puts a file, link or folder at a real path, with the folders above it. read gives a file's text or a link's
// target when that is needed. Add does nothing, and returns false, if the path is taken or leads through a file.
func (l *Layer) Add(path string, mode fs.FileMode, read func() (string, error)) bool {
	if l.Holds(path) {
		return false
	}
	added := &node{name: filepath.Base(path), mode: mode, read: read}
	if dir := filepath.Dir(path); dir != path {
		if !l.AddFolder(dir) {
			return false
		}
		l.nodes[dir].children = append(l.nodes[dir].children, added)
	}
	l.nodes[path] = added
	return true
}

// AddFolder makes sure of a folder, and reports whether one is there.
func (l *Layer) AddFolder(path string) bool {
	return l.Add(path, fs.ModeDir|0o755, nil) || l.Holds(path) && l.nodes[path].IsDir()
}

// Holds reports whether the layer itself has something at a real path.
func (l *Layer) Holds(path string) bool { return l.nodes[path] != nil }

func (l *Layer) resolve(path string) (string, error) { return resolveLinks(path, l.lstat, l.readLink) }

// resolveFolder resolves all of a path but its last part.
func (l *Layer) resolveFolder(path string) (string, error) {
	dir, err := l.resolve(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), err
}

func (l *Layer) lstat(path string) (fs.FileInfo, error) {
	switch {
	case l.Holds(path):
		return l.nodes[path], nil
	case l.hides(path):
		return nil, &fs.PathError{Op: "lstat", Path: path, Err: syscall.ENOENT}
	}
	return l.below.Lstat(path)
}

func (l *Layer) readLink(path string) (string, error) {
	switch info, err := l.lstat(path); {
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink == 0:
		return "", &fs.PathError{Op: "readlink", Path: path, Err: fs.ErrInvalid}
	case l.Holds(path):
		return l.nodes[path].read()
	}
	return l.below.ReadLink(path)
}

// Lstat implements [fs.ReadLinkFS].
func (l *Layer) Lstat(name string) (fs.FileInfo, error) {
	path, err := l.resolveFolder(pathOf(name))
	if err != nil {
		return nil, err
	}
	return l.lstat(path)
}

// ReadLink implements [fs.ReadLinkFS].
func (l *Layer) ReadLink(name string) (string, error) {
	path, err := l.resolveFolder(pathOf(name))
	if err != nil {
		return "", err
	}
	return l.readLink(path)
}

// Stat implements [fs.StatFS].
func (l *Layer) Stat(name string) (fs.FileInfo, error) {
	path, err := l.resolve(pathOf(name))
	if err != nil {
		return nil, err
	}
	return l.lstat(path)
}

// Open implements [fs.FS]. A folder of the layer is listed with [Layer.ReadDir].
func (l *Layer) Open(name string) (fs.File, error) {
	path, err := l.resolve(pathOf(name))
	switch {
	case err != nil:
		return nil, err
	case l.Holds(path):
		return l.nodes[path].open()
	}
	return l.below.Open(path)
}

// ReadDir implements [fs.ReadDirFS].
func (l *Layer) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := l.resolve(pathOf(name))
	switch {
	case err != nil:
		return nil, err
	case !l.Holds(dir):
		return l.below.ReadDir(dir)
	case !l.nodes[dir].IsDir():
		return nil, &fs.PathError{Op: "readdir", Path: dir, Err: syscall.ENOTDIR}
	}
	children, _ := l.below.ReadDir(dir) // the folder may be the layer's alone
	children = slices.DeleteFunc(children, func(child fs.DirEntry) bool {
		path := filepath.Join(dir, child.Name())
		return l.Holds(path) || l.hides(path)
	})
	for _, child := range l.nodes[dir].children {
		children = append(children, fs.FileInfoToDirEntry(child))
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, nil
}
