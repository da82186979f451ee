package vars

import (
	"errors"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/render"
)

// An observer tells a template what each of its expressions was built from.
type observer struct {
	environment
	// secrets is nil if none are looked for.
	secrets *secretFinder
	// private is set once anything was.
	private bool
	// privateTexts holds the private results. A member of a mapping is worked out only once, so it is private only at
	// its first read.
	privateTexts map[string]bool
}

// observe makes a result of a rendering. If all of that is unknown, it is one stand-in for name.
func (c *Context) observe(name string, secrets Secrets, run func(*observer) []render.Part) *Rendered {
	o := &observer{environment: environment{Context: c}, privateTexts: map[string]bool{}}
	if secrets != nil {
		o.secrets = c.world.newSecretFinder(secrets)
	}
	result := &Rendered{}
	c.world.budget = 0
	t := c.world.trace(name, func() any {
		defer func() { c.world.notePrivate(o.private) }()
		result.Parts = run(o)
		return nil
	})
	result.Provenance = t.Provenance
	if t.Unknown() {
		t.doubt(t.Err.Error())
		result.Parts = []render.Part{{Text: render.UnknownText(name), Mark: render.StandIn}}
		if t.Private {
			result.Parts[0].Mark |= render.Private
		}
	} else {
		result.Err = t.Err
	}
	result.Doubts = t.Doubts
	if o.secrets != nil {
		text, _ := render.Join(result.Parts)
		result.Parts = withSecretSpans(result.Parts, o.secrets.spansIn(text))
	}
	return result
}

// Observe makes it a [render.Observer].
func (o *observer) Observe(expression string, locals map[string]any, evaluate func() any) (any, render.Mark, error) {
	w := o.world
	wasPrivate := w.provenance.Private
	t := w.trace("", evaluate)
	w.provenance.Add(t.Provenance)
	w.provenance.Private = wasPrivate // or a macro with one private part would be private as a whole
	var mark render.Mark
	for _, reason := range t.Doubts {
		o.Doubt(reason)
		mark |= render.Doubted
	}
	if slices.Contains(t.Doubts, VaultDoubt) {
		mark |= render.StandIn
	}
	text, _ := t.Value.(string)
	if (text == "" || strings.Contains(text, "/")) && t.ReadsLocation() {
		w.provenance.Located = true
	}
	if t.Private || o.privateTexts[text] {
		o.private = true
		o.privateTexts[text] = text != ""
		mark |= render.Private
	}
	if o.secrets != nil && o.secrets.inResult(w.spellings.ofText(expression), t, locals) {
		mark |= render.Secret
	}
	if _, isUnknown := errors.AsType[render.Unknown](t.Err); isUnknown && !slices.Contains(t.Doubts, WithheldDoubt) &&
		!slices.Contains(t.Doubts, VaultDoubt) {
		mark &^= render.Private // the stand-in shows only the template's own text
	}
	return t.Value, mark, t.Err
}

// withSecretSpans marks some spans, which are in order, of the text of the parts. A stand-in stays readable, unless
// the span lies within it.
func withSecretSpans(parts []render.Part, spans []ast.Span) (result []render.Part) {
	add := func(text string, mark render.Mark) {
		if last := len(result) - 1; last >= 0 && result[last].Mark == mark {
			result[last].Text += text
		} else if text != "" || mark.Has(render.Private) {
			result = append(result, render.Part{Text: text, Mark: mark})
		}
	}
	start := 0
	for _, part := range parts {
		end := start + len(part.Text)
		done := start
		for len(spans) > 0 && spans[0].End <= start {
			spans = spans[1:]
		}
		for _, span := range spans {
			if span.Start >= end {
				break
			}
			from := max(span.Start, done)
			to := min(span.End, end)
			if from >= to || part.Mark.Has(render.StandIn) && !isConstantIn(part.Text, from-start) {
				continue
			}
			add(part.Text[done-start:from-start], part.Mark)
			add(part.Text[from-start:to-start], part.Mark|render.Secret)
			done = to
		}
		add(part.Text[done-start:], part.Mark)
		start = end
	}
	return result
}

// isConstantIn reports whether a string or a number starts at an offset of a stand-in.
func isConstantIn(standIn string, at int) bool {
	return at > 0 && (strings.ContainsAny(standIn[:at], `"'`) || strings.ContainsAny(standIn[at:at+1], "[0123456789"))
}
