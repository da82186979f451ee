package store

import (
	"slices"
	"strings"
)

// A SourceKind says what a run does with a file. It completes "the file is".
type SourceKind string

// The kinds whose pieces a reported change can explain. Any other text is a kind too.
const (
	TasksSource     SourceKind = "plays or tasks"
	TemplateSource  SourceKind = "a template"
	VariablesSource SourceKind = "variables"
	CopiedSource    SourceKind = "a file that tasks may copy, read or run"
	EncryptedSource SourceKind = "encrypted"
)

// The keys of a [Piece] that are not written in the file. One of a task's arguments is [ArgumentPrefix] and its name.
const (
	// ContentKey is all of a piece.
	ContentKey = "(content)"
	// ModuleKey is a task's module, and PlaceKey the section and blocks that it is in.
	ModuleKey = "(module)"
	PlaceKey  = "(place)"
	// ExecutableKey is there if a file may be run, and LinkKey if it is a link.
	ExecutableKey = "(executable)"
	LinkKey       = "(link)"
	// ExpressionOrderKey has two digests of a file's expressions with a slash between them: in any order, and in theirs.
	ExpressionOrderKey = "(expressions)"

	ArgumentPrefix = "."
	// VariablePrefix and LoadPrefix start the keys of the vars and vars_files of a play without hosts.
	VariablePrefix = "vars."
	LoadPrefix     = "vars_files."
	// ConnectionKey is those vars of a task that Ansible itself reads, and that so show in no argument.
	ConnectionKey = "(ansible_* vars)"
	// LoadKey is the arguments of include_vars.
	LoadKey = "(load)"
)

// A Source is a file that a run reads. It has digests of all in it that may have a meaning, but for its expressions and
// the variables that have values, so that no change to it goes unseen.
type Source struct {
	Name string
	Kind SourceKind
	// File holds the digests of the file as a whole.
	File   Digests
	Pieces []Piece
	// Uses is not stored. It is nil unless the file is part of an Ansible project.
	Uses Uses
}

// Uses tells how the files of a project bear on each other.
type Uses interface {
	// Contents returns what the play or task at a place leads to.
	Contents(piece Place) Contents
	// Mentions reports whether a task or variable may name a file, which need not exist.
	Mentions(name string) bool
}

// Contents holds the places of a task and of all the tasks below it, or of those of a play.
type Contents struct {
	Tasks map[Place]bool
	// Loads holds the files of variables that the task itself may load.
	Loads []string
}

// Digests holds short digests by key.
type Digests map[string]string

// A Piece is a play, a task, a variable, a branch of a template, or the like.
type Piece struct {
	Label   string
	Digests Digests

	// The rest is not stored. Holder is set for a play, block, include or role entry.
	Line   int
	Holder bool
	// CallsRole is set for a role's entry, include or import.
	CallsRole bool
	// Names holds the variables that a task's vars and loop define, by keyword.
	Names map[string][]string
	// Migrated is set for a play or task that may have taken over how variables were loaded.
	Migrated bool
	// Texts holds the literals of a branch's text that no other branch has.
	Texts []string
}

func (d Digests) fields() (fields []string) {
	for key, digest := range d {
		fields = append(fields, key+"="+digest)
	}
	slices.Sort(fields)
	return fields
}

// String spells the digests, alike for all that are equal.
func (d Digests) String() string { return strings.Join(d.fields(), "\t") }

func (s Source) encode(all sections) {
	lines := []string{line(append([]string{string(s.Kind)}, s.File.fields()...)...)}
	for _, piece := range s.Pieces {
		lines = append(lines, line(append([]string{piece.Label}, piece.Digests.fields()...)...))
	}
	// As one text, they keep their order.
	all.add("source", s.Name, "", strings.Join(lines, "\n"))
}

func (r *sectionReader) readSource(fields []string) error {
	texts, err := unfields(fields, 1, len(fields))
	if err != nil {
		return err
	}
	digests := Digests{}
	for _, text := range texts[1:] {
		sign := strings.LastIndexByte(text, '=')
		if sign < 0 {
			return errLine
		}
		digests[text[:sign]] = text[sign+1:]
	}
	if last := len(r.Sources) - 1; last >= 0 && r.Sources[last].Name == r.home {
		r.Sources[last].Pieces = append(r.Sources[last].Pieces, Piece{Label: texts[0], Digests: digests})
	} else {
		r.Sources = append(r.Sources, Source{Name: r.home, Kind: SourceKind(texts[0]), File: digests})
	}
	return nil
}
