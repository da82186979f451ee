package render

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/pyliteral"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// An Origin says how a variable has its value. Before [release.NativeValues], that decides what a template makes of it.
type Origin int

// The origins.
const (
	// Stored is a value that the run has worked out and kept, such as a fact or a loop's item.
	Stored Origin = iota
	// Written is a value that is not itself a template.
	Written
	// Rendered is the result of a template, which is evaluated where the variable is read.
	Rendered
)

// oneVariable is the one form of template that keeps a number or none, as in "{{ port }}".
var oneVariable = lazy.Regexp(`^\{\{\s*\w+\s*\}\}\n?$`)

// stringFilters are those whose result stays text, whatever it looks like.
var stringFilters = []string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"}

// textValue gives the result of a template as the releases before [release.NativeValues] do: it is text, which becomes
// data again if it looks like a list, a mapping or a boolean. With jinja2_native, any Python literal does.
func (r *rendering) textValue(source string) any {
	native := r.rules.NativeJinja
	if len(r.out) == 0 && native {
		return nil
	}
	if len(r.out) == 1 {
		if value, ok := r.keptValue(r.out[0], source); ok {
			return value
		}
	}
	if native {
		for i, value := range r.out {
			if value == nil {
				r.out[i] = "None"
			}
		}
	}
	var text string
	if err := jinja.Catch(func() { text = joined(r.out) }); err != nil {
		return undefinedOrPanic(err)
	}
	return r.dataIn(text)
}

// keptValue gives the only output of a template, if that does not end as text.
func (r *rendering) keptValue(value any, source string) (any, bool) {
	switch value := value.(type) {
	case string:
		return nil, false
	case *jinja.Undefined:
		if value.Omitted() && r.rules.NativeJinja {
			return &jinja.Undefined{Reason: value.Reason}, true
		}
		return value, !value.Omitted()
	case bool:
		return value, true
	case *jinja.List, *jinja.Mapping:
		if jinja.TypeName(value) == "range" {
			return jinja.NewList(jinja.Items(value)...), true
		}
		return r.printedAndRead(value), true
	case nil, int, float64:
		if origin, lone := r.loneVariable(source); lone && origin != Rendered {
			return value, true
		}
	}
	return value, r.rules.NativeJinja
}

// printedAndRead gives a list or mapping that has been text. It is the same again unless a part of it has no literal.
func (r *rendering) printedAndRead(value any) any {
	var text string
	if r.rules.NativeJinja || jinja.Catch(func() { text = jinja.Repr(value) }) != nil {
		return value // whoever reads the part that fails will meet the failure
	}
	if _, ok := pyliteral.Parse(text, pyliteral.Python); !ok {
		doubtBefore(r.env, release.NativeValues, "a list or mapping that holds a date or an infinite number becomes text")
	}
	return value
}

// loneVariable reports whether the template is one variable and nothing else, or compiles to that.
func (r *rendering) loneVariable(source string) (Origin, bool) {
	if r.lastOutput == nil {
		return Stored, false
	}
	if r.lastOutput.Expr {
		if _, whole := scoped.WholeTag(r.template); !whole {
			return Stored, false
		}
	} else if !oneVariable().MatchString(source) {
		return Stored, false
	}
	return r.originOf(r.lastOutput.X)
}

// originOf reports whether a part of the last output is a variable.
func (r *rendering) originOf(n ast.Node) (Origin, bool) {
	for _, reference := range r.referencesIn(r.template)[r.lastOutput.X] {
		if reference.Node == n && !reference.MaybeLocal && r.env.Has(reference.Name, reference.Chain) {
			return r.env.Origin(reference.Name, reference.Chain), true
		}
	}
	return Stored, false
}

// dataIn gives the data that a template's text spells, or else the text.
func (r *rendering) dataIn(text string) any {
	dialect := pyliteral.WithJSONNames
	switch {
	case r.rules.NativeJinja:
		dialect = pyliteral.Python
		if strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t") {
			return text
		}
	case !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") && text != "True" && text != "False":
		return text
	}
	parsed, ok := pyliteral.Parse(text, dialect)
	if !r.rules.Has(release.LiteralsOnly) && (ok || strings.ContainsAny(text, "+-*/")) {
		doubtBefore(r.env, release.LiteralsOnly, "other rules say which text is evaluated as data")
	}
	if !ok {
		return text
	}
	if len(r.out) == 1 && r.lastOutput != nil {
		staysText, known := r.staysText(r.lastOutput.X)
		if !known {
			doubtBefore(
				r.env,
				release.NativeValues,
				"text that looks like data becomes data, unless to_json or its like made it",
			)
		} else if staysText {
			return text
		}
	}
	value, err := jinja.FromYAMLNode(parsed.Value, func(*yaml.Node) (any, bool) { return nil, false })
	if err != nil {
		GiveUp("the text looks like data that cannot be worked out here: %v", err)
	}
	if inner, isText := value.(string); isText {
		return text[:1] + inner + text[:1]
	}
	if parsed.Approximate {
		doubtBefore(r.env, release.NativeValues, "the text becomes a Python tuple, set or bytes")
	}
	return value
}

// staysText reports whether an expression's text, which looks like data, has the mark that the string filters give.
func (r *rendering) staysText(n ast.Node) (stays, known bool) {
	n = ast.Unparen(n)
	if origin, ok := r.originOf(n); ok {
		// Such text can be the result of another template only if it is marked.
		return origin == Rendered, origin != Stored
	}
	switch n := n.(type) {
	case *ast.String:
		return false, true
	case *ast.Binary:
		return false, n.Op == ast.Concat || n.Op == ast.Add && !r.lastOutput.Expr
	case *ast.Conditional:
		if n.Else == nil {
			return r.staysText(n.Then)
		}
		then, knowsThen := r.staysText(n.Then)
		otherwise, knowsElse := r.staysText(n.Else)
		return then, knowsThen && knowsElse && then == otherwise
	}
	name, _ := tree.Applied(n)
	if slices.Contains(stringFilters, name) {
		return true, true
	}
	return false, slices.Contains([]string{"join", "int", "float", "length", "count", "b64decode"}, name)
}
