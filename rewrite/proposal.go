package rewrite

import (
	"cmp"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A proposal is a pass's answer for one expression in a text. Its span and edits are offsets in that text.
type proposal struct {
	ast.Span
	dialect Dialect
	current bool
	// edits are the rewrite or, beside a refusal, the suggestion.
	edits   []source.Edit
	refusal *refusal
	// translation is set where the edits come from [Translate].
	translation Translation
	// alongside are changes to other scalars that the edits need.
	alongside []source.Change
}

func replacing(span ast.Span, text string) []source.Edit {
	return []source.Edit{{Start: span.Start, End: span.End, Text: text}}
}

func (p proposal) applies(unsafe bool) bool { return len(p.edits) > 0 && (p.refusal == nil || unsafe) }

// after returns the part of text that the proposal covers, with its edits made.
func (p proposal) after(text string) string {
	return mustApplyWithin(p.In(text), p.Start, p.edits)
}

func mustApply(text string, edits []source.Edit) string { return mustApplyWithin(text, 0, edits) }

func mustApplyWithin(text string, offset int, edits []source.Edit) string {
	edited, err := source.ApplyWithin(text, offset, edits)
	if err != nil {
		panic(err) // a pass has edited one range twice
	}
	return edited
}

func (p proposal) site(text string, unsafe bool) Site {
	site := Site{
		Dialect: p.dialect,
		Status:  Skipped,
		Before:  p.In(text),
		Library: p.translation.Library,
		Needs:   p.translation.Needs,
	}
	if p.refusal != nil {
		site.Reason = p.refusal.String()
		site.Cause = p.refusal.cause
	}
	switch {
	case p.current:
		site.Status = Current
	case p.refusal == nil:
		site.Status = Rewritten
		site.After = p.after(text)
		site.Check = cmp.Or(p.translation.Check, Executed)
	case p.applies(unsafe):
		site.Status = Rewritten
		site.After = p.after(text)
		site.Unsafe = true
	case len(p.edits) > 0:
		site.Suggestion = p.after(text)
	}
	return site
}
