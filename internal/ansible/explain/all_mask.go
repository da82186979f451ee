package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// privateReason stands in for an error or a doubt that may quote a private value.
const privateReason = "the reason is private"

// maskAll masks the answers' own values too.
func maskAll(answers map[string]*Answer, names *secret.Names) {
	rendered := &renderMasker{names: names, known: map[renderedAt]*vars.Rendered{}}
	for _, answer := range answers {
		m := &masker{names: names, at: answer.at, inputs: map[*vars.Trace]maskedInput{}, rendered: rendered}
		m.maskOwnValue(answer)
		m.maskAnswer(answer)
		answer.Error = names.MaskText(answer.Error)
		if t := answer.trace; t.Private || names.Covers(t.Name) && answer.Error != "" && !answer.Undefined {
			answer.hideReasons()
		}
	}
}

func (m *masker) maskOwnValue(a *Answer) {
	t := a.trace
	before := a.Value.String()
	switch {
	case t.Winner == nil:
	case a.Unresolved:
		a.Value = Value{m.maskDefinition(t.Winner, a.Value.any)}
	default:
		a.Value = Value{m.input(t).value}
		a.Written = Value{m.maskDefinition(t.Winner, a.Written.any)}
	}
	a.Masked = a.Value.String() != before
}

func (a *Answer) hideReasons() {
	if a.Error != "" {
		a.Error = privateReason
	}
	if len(a.DependsOn) == 0 {
		return
	}
	a.DependsOn = []string{privateReason}
	a.Others = slices.DeleteFunc(a.Others, func(other Other) bool { return other.Doubt })
	for i, other := range a.Others {
		if other.MayWin {
			a.Others[i].Why = privateReason
		}
	}
	a.listDoubts()
}

// A renderMasker masks what render would mask if a template printed a value. That follows a secret through lookups,
// conditions and encodings, of which a value's inputs do not tell.
type renderMasker struct {
	names *secret.Names
	known map[renderedAt]*vars.Rendered
}

type renderedAt struct {
	at         *vars.Context
	expression string
}

// mask takes the value of an expression, in which some parts may be masked already, and how it is written.
func (r *renderMasker) mask(at *vars.Context, expression string, value, written any) any {
	if isHarmless(value) || value == any(secret.Masked) {
		return value
	}
	key := renderedAt{at, expression}
	if r.known[key] == nil {
		r.known[key] = at.RenderText("{{ "+expression+" }}", r.names)
	}
	text := r.known[key]
	if text.Masked() == text.Text() {
		return value
	}
	switch value := value.(type) {
	case *jinja.List:
		masked := jinja.NewList()
		list, ok := written.(*jinja.List)
		if !ok || len(list.Items) != len(value.Items) {
			return secret.Masked
		}
		for i, item := range value.Items {
			masked.Items = append(masked.Items, r.mask(at, fmt.Sprintf("%s[%d]", expression, i), item, list.Items[i]))
		}
		return masked
	case *jinja.Mapping:
		mapping, ok := written.(*jinja.Mapping)
		if !ok || text.Private {
			return secret.Masked
		}
		masked := jinja.NewMapping()
		for key, member := range value.All() {
			part, isWritten := mapping.Get(key)
			if !isWritten { // a computed key may be the secret
				return secret.Masked
			}
			masked.Set(key, r.mask(at, expression+"["+jinja.Repr(key)+"]", member, part))
		}
		return masked
	case string:
		if value == text.Text() && !text.Private {
			return text.MaskedWith(func(string) string { return secret.Masked })
		}
		if value == "(vaulted)" || isMaskedAlike(value, text) {
			return value
		}
	}
	return secret.Masked
}

// isMaskedAlike reports whether a text has its masks just where render puts them.
func isMaskedAlike(masked string, text *vars.Rendered) bool {
	return masked == text.MaskedWith(func(string) string { return secret.Masked })
}

// maskVariable masks the value of a trace, unless it is as it is written, and so has been searched already.
func (r *renderMasker) maskVariable(at *vars.Context, t *vars.Trace, value any) any {
	if t.Winner == nil || !t.Private && len(t.Inputs) == 0 && !ansible.Templated(Value{t.Winner.Literal()}.String()) {
		return value
	}
	expression := t.Name
	if !plainName().MatchString(t.Name) || strings.Contains(t.Name, "-") {
		expression = "lookup('vars', " + strconv.Quote(t.Name) + ")"
	}
	return r.mask(at, expression, value, t.Winner.Literal())
}
