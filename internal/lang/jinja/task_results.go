package jinja

import (
	"slices"
	"strings"
)

func init() {
	for names, holds := range map[string]func(result *Mapping) bool{
		"failed failure":               func(r *Mapping) bool { return resultFlag(r, "failed") },
		"succeeded success successful": func(r *Mapping) bool { return !resultFlag(r, "failed") },
		"skipped skip":                 func(r *Mapping) bool { return resultFlag(r, "skipped") },
		"unreachable":                  func(r *Mapping) bool { return resultFlag(r, "unreachable") },
		"reachable":                    func(r *Mapping) bool { return !resultFlag(r, "unreachable") },
		// A task that was not run in the background has neither key, and counts as both.
		"started":        func(r *Mapping) bool { return !r.Has("started") || resultFlag(r, "started") },
		"finished":       func(r *Mapping) bool { return !r.Has("finished") || resultFlag(r, "finished") },
		"changed change": resultChanged,
		"timedout": func(r *Mapping) bool {
			details, _ := r.Get("timedout")
			return Truth(details) && resultFlag(details, "period")
		},
	} {
		for name := range strings.FieldsSeq(names) {
			tests[name] = func(c *Call) any { return holds(mustMapping(c.Value)) }
		}
	}
}

func resultFlag(result any, name string) bool {
	value, _ := mustMapping(result).Get(name)
	return Truth(value)
}

// resultChanged looks into the results of a loop if the task does not say.
func resultChanged(result *Mapping) bool {
	if result.Has("changed") {
		return resultFlag(result, "changed")
	}
	results, _ := result.Get("results")
	list, ok := mustBeDefined(results).(*List)
	return ok && TypeName(requiredItem(list, 0)) == "dict" &&
		slices.ContainsFunc(list.Items, func(each any) bool { return resultFlag(each, "changed") })
}
