// Package varfile reads Ansible's files, each once, and the variables that they define.
package varfile

import (
	"io/fs"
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

	dir                 string
	parseOnce, varsOnce sync.Once
	parsed              *source.YAML
	parseErr            error
	vars                *Set
}

// Dir returns the folder that the file is in.
func (f *File) Dir() string { return f.dir }

// Vaulted reports whether the whole file is encrypted.
func (f *File) Vaulted() bool { return strings.HasPrefix(f.Text, "$ANSIBLE_VAULT;") }

// YAML parses the file, once.
func (f *File) YAML() (*source.YAML, error) {
	f.parseOnce.Do(func() {
		if f.parseErr = f.Err; f.Err == nil {
			f.parsed, f.parseErr = source.ParseYAML(f.File)
		}
	})
	return f.parsed, f.parseErr
}

// Root returns the file's YAML document, or nil if it is empty, encrypted or does not parse.
func (f *File) Root() *yaml.Node {
	parsed, err := f.YAML()
	if err != nil || f.Vaulted() || len(parsed.Documents) == 0 {
		return nil
	}
	return source.Resolve(parsed.Documents[0])
}

// Vars returns the variables of a vars file.
func (f *File) Vars() *Set {
	f.varsOnce.Do(func() {
		if _, err := f.YAML(); f.Vaulted() || err != nil {
			f.vars = &Set{Sealed: f}
		} else {
			f.vars = FromNode(f, f.Root())
		}
	})
	return f.vars
}

// ErrorAt places an error at a node of the file.
func (f *File) ErrorAt(n *yaml.Node, message string) *source.Error {
	return &source.Error{Path: f.Path, Line: n.Line, Column: n.Column, Message: message}
}

// NewFile wraps a text that is not read from disk, such as that of the command line, whose path is empty.
func NewFile(text *source.File, abs string) *File {
	return &File{File: text, Abs: abs, dir: filepath.Dir(abs)}
}

// A Loader reads files. It is safe for concurrent use.
type Loader struct {
	workDir string
	files   sync.Map // by real path: func() *File
	entries sync.Map // by path as it was asked for: *entry
	overlay map[string]string
}

// NewLoader returns a loader. The texts in overlay, by real path, stand in for those on disk.
func NewLoader(overlay map[string]string) *Loader {
	workDir, _ := os.Getwd() // without one, paths are shown whole
	l := &Loader{overlay: overlay}
	if workDir != "" {
		l.workDir = l.Real(workDir)
	}
	return l
}

// Abs joins a path to the working directory, and resolves no link in it.
func (l *Loader) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.workDir, path)
}

// Know notes that a walk has found a regular file at a real path, which saves asking the system again.
func (l *Loader) Know(abs string) {
	l.entries.LoadOrStore(abs, &entry{real: abs, isFile: true})
}

// Overlaid lists the real paths whose texts do not come from disk.
func (l *Loader) Overlaid() []string { return slices.Collect(maps.Keys(l.overlay)) }

// An entry is what is at a path, with links followed.
type entry struct {
	real          string
	isDir, isFile bool
}

func (l *Loader) entryAt(path string) *entry {
	if known, ok := l.entries.Load(path); ok {
		return known.(*entry)
	}
	var found *entry
	if abs := l.Abs(path); abs != path {
		found = l.entryAt(abs)
	} else {
		found = l.look(abs)
	}
	l.entries.Store(path, found)
	return found
}

// look asks the system about the last part of a path alone.
func (l *Loader) look(abs string) *entry {
	found := &entry{real: abs}
	if dir := filepath.Dir(abs); dir != abs {
		parent := l.entryAt(dir)
		if found.real = filepath.Join(parent.real, filepath.Base(abs)); !parent.isDir {
			return found
		}
	}
	info, err := os.Lstat(found.real)
	if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if resolved, broken := filepath.EvalSymlinks(found.real); broken == nil {
			found.real = resolved
		}
		info, err = os.Stat(found.real)
	}
	found.isDir, found.isFile = err == nil && info.IsDir(), err == nil && info.Mode().IsRegular() // what cannot be seen is not there
	return found
}

// Real returns the absolute path with its links resolved.
func (l *Loader) Real(path string) string { return l.entryAt(path).real }

// Show returns a path as it is shown to the user.
func (l *Loader) Show(abs string) string {
	if rest, ok := strings.CutPrefix(abs, l.workDir); ok && l.workDir != "" && len(rest) > 1 && os.IsPathSeparator(rest[0]) {
		return rest[1:]
	}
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

// IsDir reports whether path is a folder, or a link to one.
func (l *Loader) IsDir(path string) bool { return l.entryAt(path).isDir }

// IsFile reports whether path is a regular file, or a link to one.
func (l *Loader) IsFile(path string) bool {
	found := l.entryAt(path)
	_, standsIn := l.overlay[found.real]
	return found.isFile || standsIn && !found.isDir
}
