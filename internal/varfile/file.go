package varfile

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A File is one of a project's files. Its Path is relative to the working directory.
type File struct {
	*source.File
	Abs string
	// Err is set if the file could not be read. Its text is then empty, and Raw holds the bytes of a binary or UTF-16
	// file.
	Err error
	Raw string
	// Executable is set for such a file if its mode lets it run.
	Executable bool

	dir                 string
	parseOnce, varsOnce sync.Once
	parsed              *source.YAML
	parseErr            error
	vars                *Set
	// sharedParse, if it is set, gives the tree that [Parses] keeps for this text.
	sharedParse func() (*source.YAML, error)

	// derived holds the results of [Derive].
	derived sync.Map

	origins     *Origins
	privacyOnce sync.Once
	privacy     Privacy
	// withheld gives the variables of a file whose text a [Screen] has kept back.
	withheld func() *Set
}

// Dir returns the folder that the file is in.
func (f *File) Dir() string { return f.dir }

// Vaulted reports whether the whole file is encrypted, or is withheld and so just as unreadable.
func (f *File) Vaulted() bool { return f.Withheld() || strings.HasPrefix(f.Text, "$ANSIBLE_VAULT;") }

// YAML parses the file, once.
func (f *File) YAML() (*source.YAML, error) {
	f.parseOnce.Do(func() {
		switch {
		case f.Err != nil:
			f.parseErr = f.Err
		case f.sharedParse != nil:
			f.parsed, f.parseErr = f.sharedParse()
		default:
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
		if f.Withheld() {
			f.vars = f.withheld()
		} else if f.Sealed() {
			f.vars = &Set{Sealed: f}
		} else {
			f.vars = FromNode(f, f.Root())
		}
	})
	return f.vars
}

// Sealed reports whether [File.Vars] is a sealed set.
func (f *File) Sealed() bool {
	if f.Withheld() {
		return f.Vars().Sealed != nil
	}
	_, err := f.YAML()
	return f.Vaulted() || err != nil
}

// ErrorAt places an error at a node of the file.
func (f *File) ErrorAt(n *yaml.Node, message string) *source.Error {
	return &source.Error{Path: f.Path, Line: n.Line, Column: n.Column, Message: message}
}

// NewFile wraps a text that is not read from disk, such as that of the command line, whose path is empty.
func NewFile(text *source.File, abs string) *File {
	return &File{File: text, Abs: abs, dir: filepath.Dir(abs)}
}

// FromYAML wraps a text that is parsed already.
func FromYAML(parsed *source.YAML, abs string) *File {
	f := NewFile(parsed.File, abs)
	f.parseOnce.Do(func() { f.parsed = parsed })
	return f
}

// binaryBytes are in programs, pictures and UTF-16, and in no text of one byte a character.
const binaryBytes = "\x00\x7f"

// FromRead wraps the result of reading a file.
func FromRead(path, abs string, text *source.File, err error) *File {
	// Ansible keeps the bytes of a template or an INI file, whatever their encoding. Parsing as YAML refuses them.
	if err == nil || errors.Is(err, source.ErrNotUTF8) && !strings.ContainsAny(text.Text, binaryBytes) {
		return NewFile(text, abs)
	}
	f := NewFile(source.New(path, ""), abs)
	f.Err = err
	if text != nil {
		f.Raw = text.Text
	}
	return f
}
