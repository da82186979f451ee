package argo

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// Shown lists the values that the manifests show for a variable: defaults, enums, arguments and loop items,
// followed back through the templates that pass them on. One that is still unfilled when it is read keeps its tag.
func (v Variable) Shown() []string { return v.sortedValues(newVisited()) }

// Written is [Variable.Shown] without the values of which a part had to be made up.
func (v Variable) Written() []string {
	return v.sortedValues(visited{inputs: map[input]bool{}, whole: true})
}

func (v Variable) sortedValues(seen visited) []string {
	values := v.shown(seen)
	slices.Sort(values)
	return slices.Compact(values)
}

func (v Variable) shown(seen visited) []string {
	if v.values == nil {
		return nil
	}
	return v.values(seen)
}

// Closed reports whether the variable cannot hold free text. It is a status, an integer or a Kubernetes name,
// or takes only the values that the manifests show.
func (v Variable) Closed() bool { return v.isClosed(newVisited()) }

func (v Variable) isClosed(seen visited) bool {
	return v.Domain != AnyText || v.closed != nil && v.closed(seen)
}

// getsClosedValues reports whether every tag in the arguments for one of the template's inputs reads a closed variable.
func (t *template) getsClosedValues(input string, seen visited) bool {
	for _, c := range t.calls {
		if has(c.arguments[input], "valueFrom") {
			return false
		}
		argument, _ := legacy.ParseTemplate(text(c.arguments[input], "value"))
		for _, tag := range ast.All[*ast.Tag](argument) {
			name, _ := VariableName(tag)
			if v, visible := c.from.Lookup(name); !visible || !v.isClosed(seen) {
				return false
			}
		}
	}
	return true
}

// HoldsTag reports whether a value has a tag in it.
func HoldsTag(value string) bool { return strings.Contains(value, "{{") }

// visited holds the inputs that have been followed, since templates may call each other in a cycle.
type visited struct {
	inputs map[input]bool
	// whole leaves out a value that has a tag whose own value is not shown.
	whole bool
}

func newVisited() visited { return visited{inputs: map[input]bool{}} }

type input struct {
	template *template
	name     string
}

func (v visited) first(t *template, name string) bool {
	seen := v.inputs[input{t, name}]
	v.inputs[input{t, name}] = true
	return !seen
}

func declaredValues(parameter *yaml.Node) []string {
	var values []string
	if lacking(parameter, "value") || lacking(parameter, "default") {
		values = append(values, Unknown)
	}
	for _, keys := range [][]string{{"value"}, {"default"}, {"valueFrom", "default"}} {
		if has(parameter, keys...) {
			values = append(values, submitted(source.Get(parameter, keys...)))
		}
	}
	for _, choice := range source.Items(source.Get(parameter, "enum")) {
		values = append(values, submitted(choice))
	}
	return values
}

// fill gives the values that a text with tags is shown to take in this scope.
func (s Scope) fill(value string, seen visited) []string {
	template, _ := legacy.ParseTemplate(value)
	var filled strings.Builder
	for _, part := range template.Parts {
		tag, ok := part.(*ast.Tag)
		if !ok {
			filled.WriteString(part.Range().In(value))
			continue
		}
		name, _ := VariableName(tag)
		v, visible := s.Lookup(name)
		if !visible && (s.spec == nil || !computes(tag)) {
			return []string{value}
		}
		if v.Stage == Late && s.template == nil {
			return []string{value}
		}
		shown := v.shown(seen)
		if len(template.Parts) == 1 {
			return shown
		}
		if slices.ContainsFunc(shown, IsUnknown) {
			shown = []string{Unknown}
		}
		if len(shown) == 0 && seen.whole {
			return nil
		}
		// The text around a tag shows what kind of value this is, even where the tag's own value is unknown.
		filled.WriteString(append(shown, "1")[0])
	}
	return []string{filled.String()}
}

func (s Scope) itemValues(name string, seen visited) []string {
	items := s.step.loop.items
	s.inLoopField = true
	if parameter := s.step.loop.parameter; parameter != "" {
		for _, list := range s.fill(parameter, seen) {
			shown, _ := parseItems(list)
			if IsUnknown(list) {
				shown = append(shown, item{name: Unknown})
			}
			items = append(items, shown...)
		}
	}
	var values []string
	if s.step.loop.unknown {
		values = append(values, Unknown)
	}
	for _, value := range valuesOf(items, name) {
		values = append(values, s.fill(value, seen)...)
	}
	return values
}

func valuesOf(items []item, name string) []string {
	var values []string
	for _, it := range items {
		if value, ok := it[name]; ok {
			values = append(values, value)
		}
	}
	return values
}

var plainWord = lazy.Regexp(`^\pL[\pL\d_]*$`)

// IsWord reports whether govaluate reads a value that is pasted into a condition as that same text.
func IsWord(value string) bool {
	return plainWord().MatchString(value) && !slices.Contains([]string{"true", "false", "in", "IN"}, value)
}
