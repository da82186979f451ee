package pass

import (
	"cmp"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Proposal is a pass's answer for one expression in a text. Its span and edits are offsets in that text.
type Proposal struct {
	ast.Span
	Dialect Dialect
	// Current is set if the expression is expr already.
	Current bool
	// Edits are the rewrite or, beside a refusal, the suggestion.
	Edits   []source.Edit
	Refusal *Refusal
	// Translation is set where the edits come from a translator.
	Translation Translation
	// Alongside are changes to other scalars that the edits need.
	Alongside []source.Change
}

// Replacing gives the edits that put text in the place of a span.
func Replacing(span ast.Span, text string) []source.Edit {
	return []source.Edit{{Start: span.Start, End: span.End, Text: text}}
}

// Applies reports whether the edits are to be made. With unsafe, those of a suggestion are too.
func (p Proposal) Applies(unsafe bool) bool { return len(p.Edits) > 0 && (p.Refusal == nil || unsafe) }

// After returns the part of text that the proposal covers, with its edits made.
func (p Proposal) After(text string) string {
	return mustApplyWithin(p.In(text), p.Start, p.Edits)
}

// MustApply makes the edits, which must not overlap.
func MustApply(text string, edits []source.Edit) string { return mustApplyWithin(text, 0, edits) }

func mustApplyWithin(text string, offset int, edits []source.Edit) string {
	edited, err := source.ApplyWithin(text, offset, edits)
	if err != nil {
		panic(err) // a pass has edited one range twice
	}
	return edited
}

// Site gives the proposal as it is reported, but for its place.
func (p Proposal) Site(text string, unsafe bool) Site {
	site := Site{
		Dialect: p.Dialect,
		Status:  Skipped,
		Before:  p.In(text),
		Library: p.Translation.Library,
		Plain:   p.Translation.Plain,
		Needs:   p.Translation.Needs,
	}
	if p.Refusal != nil {
		site.Reason = p.Refusal.String()
		site.Cause = p.Refusal.Cause
	}
	switch {
	case p.Current:
		site.Status = Current
	case p.Refusal == nil:
		site.Status = Rewritten
		site.After = p.After(text)
		site.Check = cmp.Or(p.Translation.Check, Executed)
	case p.Applies(unsafe):
		site.Status = Rewritten
		site.After = p.After(text)
		site.Unsafe = true
	case len(p.Edits) > 0:
		site.Suggestion = p.After(text)
	}
	return site
}
