package rules

import (
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// CheckSyntax is Argo's part of the syntax rule. It passes over a condition whose fault has a finding of its own.
func (w *workflowSite) CheckSyntax(p *check.Pass) {
	if w.conditionErr == nil || w.hasBadTag || unquotedHash.MatchString(w.withoutTags()) || w.mayParseWhenFilled() {
		return
	}
	p.Report(check.Rejected(w.Snippet, "govaluate", w.conditionErr))
}

// mayParseWhenFilled reports whether a value may supply what a condition lacks, or a tag be a part of a word.
func (w *workflowSite) mayParseWhenFilled() bool {
	for _, special := range append([]workflowTag{{}}, w.tags...) {
		for _, filler := range []string{"a", "1", "==", "&& a"} {
			var edits []source.Edit
			for _, tag := range w.tags {
				value := "a"
				if shown := w.shown(tag.Tag); len(shown) > 0 {
					value = shown[0]
				} else if tag == special || special.Tag == nil && len(filler) == 1 {
					value = filler
				}
				edits = append(edits, check.Replace(tag.Tag, value))
			}
			filled, _ := source.Apply(w.Value, edits) // tags do not overlap
			if _, err := legacy.ParseCondition(filled); err == nil {
				return true
			}
		}
	}
	return false
}
