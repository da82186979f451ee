package effects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/secret"
)

func (e *Evaluator) actionOf(at *vars.Context, f *form) *Action {
	if f.templated {
		at = at.WithOmit()
		return vars.Remember(at, f, func() *Action { return e.evaluate(at, f) })
	}
	if f.constant.Load() == nil {
		f.constant.CompareAndSwap(nil, e.evaluate(at, f))
	}
	return f.constant.Load()
}

func (e *Evaluator) evaluate(at *vars.Context, f *form) *Action {
	action := &Action{Module: f.task.Module}
	for _, entry := range f.entries {
		r := reader{at: at, secrets: e.secrets, asWritten: entry.expression}
		if !entry.spreads {
			e.set(action, f, entry, r.read(entry.value))
			continue
		}
		whole := r.read(entry.value)
		if !whole.isMapping {
			entry.name = cmp.Or(strings.TrimSuffix(entry.name, "."), "args")
			e.set(action, f, entry, whole)
		}
		for _, member := range whole.members {
			named := entry
			named.name += member.key
			e.set(action, f, named, member.value)
		}
	}
	slices.SortStableFunc(action.Arguments, func(a, b Argument) int {
		switch {
		case a.Keyword == b.Keyword:
			return strings.Compare(a.Name, b.Name)
		case a.Keyword:
			return 1
		}
		return -1
	})
	return action
}

// set replaces an argument of the same name. One that is omitted leaves the weaker one in force.
func (e *Evaluator) set(action *Action, f *form, entry entry, v *value) {
	if v.omitted {
		return
	}
	if mode, isNumber := v.scalar.(int); isNumber && entry.name == "mode" && !entry.keyword { // YAML reads 0644 as 420
		v = &value{text: v.text.withText(fmt.Sprintf("%04o", mode)), isString: true}
	}
	var mark render.Mark
	if f.private {
		mark |= render.Private
	}
	named := e.secrets.Covers(strings.TrimPrefix(entry.name, "environment.")) && !harmlessOptions[entry.name]
	hidden := f.noLog && !secret.Steers(entry.name) && (!entry.keyword || strings.HasPrefix(entry.name, "environment"))
	if (named || hidden) && !v.harmless() {
		mark |= render.Secret
	}
	argument := Argument{
		Name:       entry.name,
		Keyword:    entry.keyword,
		Expression: entry.expression,
		Value:      v.json(false).marked(mark).rendered(),
	}
	if text, isNull := v.plain(); !isNull {
		argument.Text = text.marked(mark).rendered()
	}
	action.Arguments = slices.DeleteFunc(action.Arguments, func(other Argument) bool {
		return other.Name == entry.name && other.Keyword == entry.keyword
	})
	action.Arguments = append(action.Arguments, argument)
}

// harmlessOptions are named like secrets, and only choose what a module does.
var harmlessOptions = map[string]bool{"update_password": true}

// harmless reports whether a value is too plain to be a secret.
func (v *value) harmless() bool {
	_, isBoolean := v.scalar.(bool)
	if isBoolean || v.isNull() {
		return true
	}
	shown, _ := render.Join(v.json(false).parts)
	return shown == `""` || shown == "[]" || shown == "{}"
}

// plain gives the text that the copy module would write for a value.
func (v *value) plain() (plain text, isNull bool) {
	switch {
	case v.isMapping || v.isList:
		return v.json(true), false
	case v.isString || v.scalar == nil:
		return v.text, v.isNull()
	}
	return v.text.withText(jinja.Str(v.scalar)), false
}
