package effects

import (
	"cmp"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A text is a [vars.Rendered] that is still being put together.
type text struct {
	parts      []render.Part
	doubts     []string
	err        error
	provenance eval.Provenance
}

func textOf(r *vars.Rendered) text { return text{r.Parts, r.Doubts, r.Err, r.Provenance} }

// literalText marks the secrets in a text that no template has made.
func literalText(literal string, secrets *secret.Names) text {
	var t text
	done := 0
	for _, span := range secrets.Spans(literal) {
		t.write(literal[done:span.Start], 0)
		t.write(span.In(literal), render.Secret)
		done = span.End
	}
	t.write(literal[done:], 0)
	return t
}

func (t text) rendered() *vars.Rendered {
	r := &vars.Rendered{Parts: t.parts, Doubts: t.doubts, Err: t.err, Provenance: t.provenance}
	if t.err != nil {
		r.Parts = nil
	}
	return r
}

func (t *text) write(part string, mark render.Mark) {
	if part != "" || mark.Has(render.Private) {
		t.parts = append(t.parts, render.Part{Text: part, Mark: mark})
	}
}

// add appends another text, with its doubts.
func (t *text) add(other text) {
	t.parts = append(t.parts, other.parts...)
	t.err = cmp.Or(t.err, other.err)
	t.provenance.Add(other.provenance)
	for _, doubt := range other.doubts {
		t.doubt(doubt)
	}
}

func (t *text) doubt(reason string) {
	if !slices.Contains(t.doubts, reason) {
		t.doubts = append(slices.Clip(t.doubts), reason)
	}
}

// withText gives another text that is built from all of this one.
func (t text) withText(other string) text {
	_, mark := render.Join(t.parts)
	t.parts = []render.Part{{Text: other, Mark: mark}}
	return t
}

// marked gives the text as one part that has more marks. A lone stand-in hides no secret.
func (t text) marked(more render.Mark) text {
	whole, mark := render.Join(t.parts)
	if more == 0 || more == render.Secret && len(t.parts) == 1 && mark == render.StandIn {
		return t
	}
	t.parts = []render.Part{{Text: whole, Mark: mark | more}}
	t.provenance.Private = t.provenance.Private || more.Has(render.Private)
	return t
}
