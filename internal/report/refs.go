package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/refactor"
)

// A Reference is a place of a variable's name.
type Reference struct {
	// File is empty, and Line is 0, for what is in no file.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Level  string `json:"level,omitempty"`
	Scope  string `json:"scope,omitempty"`
	Why    string `json:"why,omitempty"`
	// Source is the line, with its secrets masked.
	Source string `json:"source,omitempty"`
}

func newReference(at refactor.Place, quoter *refactor.Quoter) Reference {
	if at.File == nil {
		return Reference{}
	}
	line, column := at.File.Position(at.Start)
	return Reference{File: filepath.ToSlash(at.File.Path), Line: line, Column: column, Source: quoter.Line(at)}
}

func appendRemarks(list []Reference, remarks []refactor.Remark, quoter *refactor.Quoter) []Reference {
	for _, remark := range remarks {
		reference := newReference(remark.Place, quoter)
		reference.Why = remark.Why
		list = append(list, reference)
	}
	return list
}

func (r Reference) place() string {
	if r.File == "" {
		return "(no file)"
	}
	return fmt.Sprintf("%s:%d:%d", visible(r.File), r.Line, r.Column)
}

const quotedLength = 120

func (r Reference) quoted() string {
	if text := []rune(oneLine(r.Source)); len(text) > quotedLength {
		return string(text[:quotedLength]) + "..."
	}
	return oneLine(r.Source)
}

// Refs is the result of refs.
type Refs struct {
	Definitions []Reference `json:"definitions"`
	Reads       []Reference `json:"reads"`
	Possible    []Reference `json:"possible"`
}

// NewRefs returns a result with no places.
func NewRefs() *Refs { return &Refs{[]Reference{}, []Reference{}, []Reference{}} }

// Add adds the places of one project.
func (r *Refs) Add(found *refactor.References, quoter *refactor.Quoter) {
	for _, definition := range found.Definitions {
		reference := newReference(definition.Place, quoter)
		reference.Level = definition.LevelName()
		reference.Scope = string(definition.Level.Scope())
		r.Definitions = append(r.Definitions, reference)
	}
	for _, at := range found.Reads {
		r.Reads = append(r.Reads, newReference(at, quoter))
	}
	r.Possible = appendRemarks(r.Possible, found.Possible, quoter)
}

// Print writes the places for people.
func (r *Refs) Print(w io.Writer, name string) error {
	var out strings.Builder
	fmt.Fprintf(
		&out,
		"%s has %s and %s.\n",
		visible(name),
		count(len(r.Definitions), "definition"),
		count(len(r.Reads), "read"),
	)
	if len(r.Definitions) > 0 {
		out.WriteString("\nDefined:\n")
	}
	for _, d := range r.Definitions {
		fmt.Fprintf(&out, "  %s\t%s\t%s\n", d.place(), d.Level, d.quoted())
	}
	if len(r.Reads) > 0 {
		out.WriteString("\nRead:\n")
	}
	for _, read := range r.Reads {
		fmt.Fprintf(&out, "  %s\t%s\n", read.place(), read.quoted())
	}
	writeRemarks(&out, "Possible too:", r.Possible)
	return writeAligned(w, out.String())
}

func writeRemarks(out *strings.Builder, heading string, remarks []Reference) {
	if len(remarks) > 0 {
		fmt.Fprintf(out, "\n%s\n", heading)
	}
	for _, remark := range remarks {
		if remark.File == "" {
			fmt.Fprintf(out, "  %s\n", oneLine(remark.Why))
			continue
		}
		fmt.Fprintf(out, "  %s: %s\n", remark.place(), oneLine(remark.Why))
		if remark.Source != "" {
			fmt.Fprintf(out, "      %s\n", remark.quoted())
		}
	}
}
