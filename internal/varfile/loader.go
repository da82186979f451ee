// Package varfile reads Ansible's files, each once, and the variables that they define.
package varfile

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A File is one of a project's files. Its Path is relative to the working directory.
type File struct {
	*source.File
	Abs string
	// Err is set if the file could not be read. Its text is then empty, and Raw holds any bytes that are not UTF-8.
	Err error
	Raw string

	parse func() (*source.YAML, error)
	vars  func() *Set
}

// Vaulted reports whether the whole file is encrypted.
func (f *File) Vaulted() bool { return strings.HasPrefix(f.Text, "$ANSIBLE_VAULT;") }

// YAML parses the file, once.
func (f *File) YAML() (*source.YAML, error) { return f.parse() }

// Root returns the file's YAML document, or nil if it is empty, encrypted or does not parse.
func (f *File) Root() *yaml.Node {
	parsed, err := f.YAML()
	if err != nil || f.Vaulted() || len(parsed.Documents) == 0 {
		return nil
	}
	return source.Resolve(parsed.Documents[0])
}

// Vars returns the variables of a vars file.
func (f *File) Vars() *Set { return f.vars() }

// ErrorAt places an error at a node of the file.
func (f *File) ErrorAt(n *yaml.Node, message string) *source.Error {
	return &source.Error{Path: f.Path, Line: n.Line, Column: n.Column, Message: message}
}

// NewFile wraps a text that is not read from disk, such as that of the command line, whose path is empty.
func NewFile(text *source.File, abs string) *File {
	f := &File{File: text, Abs: abs}
	f.parse = sync.OnceValues(func() (*source.YAML, error) {
		if f.Err != nil {
			return nil, f.Err
		}
		return source.ParseYAML(f.File)
	})
	f.vars = sync.OnceValue(func() *Set {
		if _, err := f.YAML(); f.Vaulted() || err != nil {
			return &Set{Sealed: f}
		}
		return FromNode(f, f.Root())
	})
	return f
}

// A Loader reads files. It is safe for concurrent use.
type Loader struct {
	workDir string
	files   sync.Map // by real path: func() *File
	real    sync.Map
	stats   sync.Map
	overlay map[string]string
}

// NewLoader returns a loader. The texts in overlay, by real path, stand in for those on disk.
func NewLoader(overlay map[string]string) *Loader {
	workDir, _ := os.Getwd() // without one, paths are shown whole
	l := &Loader{overlay: overlay}
	l.workDir = l.Real(workDir)
	return l
}

// Overlaid lists the real paths whose texts do not come from disk.
func (l *Loader) Overlaid() []string { return slices.Collect(maps.Keys(l.overlay)) }

// Real returns the absolute path with its links resolved.
func (l *Loader) Real(path string) string {
	if known, ok := l.real.Load(path); ok {
		return known.(string)
	}
	abs, _ := filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		abs = resolved
	}
	l.real.Store(path, abs)
	return abs
}

// Show returns a path as it is shown to the user.
func (l *Loader) Show(abs string) string {
	if shown, err := filepath.Rel(l.workDir, abs); err == nil {
		return shown
	}
	return abs
}

// Load reads a file, or returns it as it was read before, also by another path.
func (l *Loader) Load(path string) *File {
	abs := l.Real(path)
	load, ok := l.files.Load(abs)
	if !ok {
		load, _ = l.files.LoadOrStore(abs, sync.OnceValue(func() *File { return l.read(abs) }))
	}
	return load.(func() *File)()
}

func (l *Loader) read(abs string) *File {
	if text, ok := l.overlay[abs]; ok {
		return NewFile(source.New(l.Show(abs), text), abs)
	}
	text, err := source.Read(l.Show(abs))
	return FromRead(l.Show(abs), abs, text, err)
}

// FromRead wraps the result of reading a file.
func FromRead(path, abs string, text *source.File, err error) *File {
	if err == nil {
		return NewFile(text, abs)
	}
	f := NewFile(source.New(path, ""), abs)
	if f.Err = err; text != nil {
		f.Raw = text.Text
	}
	return f
}

func (l *Loader) stat(path string) os.FileInfo {
	known, ok := l.stats.Load(path)
	if !ok {
		info, _ := os.Stat(path) // what cannot be seen is not there
		known = [1]os.FileInfo{info}
		l.stats.Store(path, known)
	}
	return known.([1]os.FileInfo)[0]
}

// IsDir reports whether path is a folder, or a link to one.
func (l *Loader) IsDir(path string) bool { return l.stat(path) != nil && l.stat(path).IsDir() }

// IsFile reports whether path is a regular file, or a link to one.
func (l *Loader) IsFile(path string) bool {
	if info := l.stat(path); info != nil || len(l.overlay) == 0 {
		return info != nil && info.Mode().IsRegular()
	}
	_, standsIn := l.overlay[l.Real(path)]
	return standsIn
}
