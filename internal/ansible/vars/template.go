package vars

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Secrets tells which values may not be shown. Package secret gives one.
type Secrets interface {
	Covers(name string) bool
	CoversEntry(key string, sibling func(key string) string) bool
	// Spans lists, in order, the parts of any text that are secrets by their shape or by the name before them.
	Spans(text string) []ast.Span
	// Shaped reports whether a part of a text is a secret by its shape. That depends on the text alone.
	Shaped(text string) bool
	// CoversFile reports whether all of a file is a secret.
	CoversFile(name, text string) bool
}

// TemplateOptions are the arguments of the template module that bear on the text. The zero value has the defaults.
type TemplateOptions struct {
	Dest string
	// Delimiters that are empty are Jinja's own.
	VariableStart, VariableEnd, BlockStart, BlockEnd, CommentStart, CommentEnd string

	NoTrimBlocks, LstripBlocks      bool
	NewlineSequence, OutputEncoding string
}

// A Rendered is the text that a template gives. It holds no lazy value, so [Remember] may store it.
type Rendered struct {
	// Source is the template, or nil for a value or if there is no such file.
	Source *varfile.File
	Parts  []render.Part
	// Doubts says why the text may be another, or has unknown parts. If the provenance is private, so are they and Err.
	Doubts []string
	// Err is set if Ansible certainly fails. There are no parts then.
	Err error
	eval.Provenance

	encoding string
}

// Certain reports whether Ansible writes just this text.
func (r *Rendered) Certain() bool { return r.Err == nil && len(r.Doubts) == 0 }

// Text gives the text with nothing masked.
func (r *Rendered) Text() string {
	text, _ := render.Join(r.Parts)
	return text
}

// Masked gives the text with «private» and «masked» for the parts that may not be shown.
func (r *Rendered) Masked() string {
	return r.MaskedWith(func(string) string { return "«masked»" })
}

// MaskedWith is [Rendered.Masked] with another stand-in for each committed secret, such as one with its digest.
func (r *Rendered) MaskedWith(standIn func(secret string) string) string {
	var shown []render.Part
	for i, part := range r.Parts {
		switch {
		case part.Mark.Has(render.Private) && i > 0 && r.Parts[i-1].Mark.Has(render.Private):
			continue
		case part.Mark.Has(render.Private):
			part.Text = "«private»"
		case part.Mark.Has(render.Secret):
			part.Text = standIn(part.Text)
		}
		shown = append(shown, part)
	}
	text, _ := render.Join(shown)
	return text
}

// Encode gives one of the texts above as the bytes that are written, under the option output_encoding.
func (r *Rendered) Encode(text string) []byte {
	if encoded, err := encode(text, r.encoding); err == nil {
		return encoded
	}
	return []byte(text) // only a text with stand-ins can fail here
}
