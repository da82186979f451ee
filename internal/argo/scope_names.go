package argo

import (
	"maps"
	"slices"
	"strings"
)

// Names lists the variables that can be read in the scope and whose names are known: first those of the template, then
// the workflow's parameters, and then Argo's own.
func (s Scope) Names() []string {
	var names []string
	if s.template != nil {
		names = slices.Sorted(slices.Values(s.template.names()))
	}
	if s.spec != nil {
		for _, name := range slices.Sorted(maps.Keys(s.spec.parameters)) {
			names = append(names, "workflow.parameters."+name)
		}
	}
	for _, row := range variables {
		names = append(names, row.name)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated || strings.Contains(name, "*") || !s.Knows(name)
	})
}
