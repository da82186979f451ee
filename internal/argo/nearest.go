package argo

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/nearest"
)

// Nearest finds a variable of the scope that differs from name by a slip in one of its parts.
func (s Scope) Nearest(name string) (string, bool) {
	parts := strings.Split(name, ".")
	end := len(name)
	for _, part := range slices.Backward(parts) {
		before := name[:end-len(part)]
		after := name[end:]
		alternatives := s.partsBetween(before, after)
		// A look-up costs more than a comparison, so only a name that is close enough gets one.
		alternatives = slices.DeleteFunc(alternatives, func(other string) bool {
			_, alike := nearest.Name(part, []string{other})
			return !alike || !s.Knows(before+other+after)
		})
		if near, ok := nearest.Name(part, alternatives); ok {
			return before + near + after, true
		}
		end -= len(part) + len(".")
	}
	return "", false
}

// partsBetween lists, in the order of the whole names, each part that a declared name has between two texts.
func (s Scope) partsBetween(before, after string) (parts []string) {
	consider := func(name string) {
		rest, starts := strings.CutPrefix(name, before)
		part, ends := strings.CutSuffix(rest, after)
		if starts && ends && !strings.Contains(part, ".") && !strings.Contains(name, "*") {
			parts = append(parts, rest)
		}
	}
	for _, row := range variables {
		consider(row.name)
	}
	if s.spec != nil {
		for name := range s.spec.parameters {
			consider("workflow.parameters." + name)
		}
	}
	if s.template != nil {
		for _, name := range s.template.names() {
			consider(name)
		}
	}
	slices.Sort(parts)
	for i := range parts {
		parts[i] = strings.TrimSuffix(parts[i], after)
	}
	return parts
}

// declaredNames lists the template's inputs and the results of its steps, wherever in it they can be read.
func (t *template) declaredNames() (names []string) {
	for name := range t.inputs {
		names = append(names, "inputs.parameters."+name)
	}
	rows := resultRows(t.stepsWord())
	for name, st := range t.named {
		for _, row := range rows {
			names = append(names, strings.Replace(row.name, "*", name, 1))
		}
		for _, callee := range st.callees {
			for output := range callee.outputs {
				names = append(names, t.stepsWord()+"."+name+".outputs.parameters."+output)
			}
		}
	}
	return names
}
