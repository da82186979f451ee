package argo

// The functions of this file are the find column of the table of variables.

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/nearest"
)

func inWorkflow(s Scope, _ *Variable, _ []string) bool { return s.spec != nil }
func inTemplate(s Scope, _ *Variable, _ []string) bool { return s.template != nil }
func inMetric(s Scope, _ *Variable, _ []string) bool   { return s.inMetric }
func inCron(s Scope, _ *Variable, _ []string) bool     { return s.cron }
func inPod(s Scope, _ *Variable, _ []string) bool      { return s.template != nil && s.template.runsPod() }

// mayHave reports whether a field of the spec is set, or could be by a spec that is not in the tree.
func (s *spec) mayHave(keys ...string) bool {
	return s != nil && (s.open() || s.sets(keys...))
}

// open reports whether a spec that is not in the tree may add parameters and settings to this one.
func (s *spec) open() bool {
	return s.shared() || has(s.node, "workflowTemplateRef") && len(s.bases) == 0
}

// sets reports whether the spec, or one that it is based on, has a field.
func (s *spec) sets(keys ...string) bool {
	return s != nil && slices.ContainsFunc(s.withBases(), func(s *spec) bool { return has(s.node, keys...) })
}

// checkedName is for a name that Kubernetes or Argo restricts to letters, digits, dots and hyphens.
func checkedName(s Scope, v *Variable, _ []string) bool {
	v.closed = func(visited) bool { return true }
	return s.spec != nil
}

// failures shows the two shapes of workflow.failures, which Argo writes as JSON inside a quoted string.
func failures(s Scope, v *Variable, _ []string) bool {
	v.values = func(visited) []string { return []string{`"null"`, `"[{\"phase\":\"Failed\"}]"`} }
	return s.spec != nil
}

func withPriority(s Scope, v *Variable, _ []string) bool {
	v.FromCaller = !s.spec.sets("priority")
	return s.spec.mayHave("priority")
}

func scheduled(s Scope, v *Variable, _ []string) bool {
	// A run that is submitted by hand has no scheduled time.
	v.MayBeMissing = true
	return s.spec != nil &&
		(s.spec.kind != workflowKind || slices.Contains(s.spec.keys("annotations"), "workflows.argoproj.io/scheduled-time"))
}

func timeFormat(s Scope, _ *Variable, parts []string) bool {
	format := strings.Join(parts[2:], ".")
	return s.spec != nil && (format == "RFC3339" || len(format) == 1 && strings.Contains("AaBbdHILMmpSsYyZz", format))
}

func allParameters(s Scope, v *Variable, _ []string) bool {
	if s.spec != nil && slices.ContainsFunc(s.spec.runners(), func(s *spec) bool { return s.parameters["json"] != nil }) {
		v.Obstacle = "a parameter named json hides the expression form of the whole list"
		v.Inexpressible = true
	} else if s.spec != nil && lackingNames(s.spec.node, "arguments", "parameters") {
		v.Obstacle = "Helm may add a parameter named json, which would hide the expression form of the whole list"
	}
	return s.spec != nil
}

func workflowParameter(s Scope, v *Variable, parts []string) bool {
	if s.spec == nil || len(parts) != 3 {
		return false
	}
	v.Declared = slices.ContainsFunc(s.spec.withBases(), func(s *spec) bool { return s.parameters[parts[2]] != nil })
	v.FromCaller = !v.Declared
	v.Enumerated = has(s.spec.parameters[parts[2]], "enum")
	v.closed = func(visited) bool { return v.Enumerated }
	v.values = func(visited) (values []string) {
		for _, runner := range s.spec.runners() {
			values = append(values, declaredValues(runner.parameters[parts[2]])...)
			if runner.parameters[parts[2]] == nil && lackingNames(runner.node, "arguments", "parameters") {
				values = append(values, Unknown)
			}
		}
		return values
	}
	return v.Declared || s.spec.open() && !s.spec.misspells(parts[2])
}

// misspells reports whether no workflow in the tree supplies a parameter, while the spec declares one much like it.
func (s *spec) misspells(parameter string) bool {
	_, alike := nearest.Name(parameter, slices.Sorted(maps.Keys(s.parameters)))
	return alike &&
		!slices.ContainsFunc(s.runners(), func(runner *spec) bool { return runner.parameters[parameter] != nil })
}

func metadataKey(s Scope, v *Variable, parts []string) bool {
	if s.spec == nil {
		return false
	}
	key := strings.Join(parts[2:], ".")
	keys := s.spec.keys(parts[1])
	v.Obstacle = keyObstacle(key, keys)
	if v.Obstacle == "" && s.spec.lacksKeys(parts[1]) {
		v.Obstacle = "Helm may add a label or annotation with a dot in its key, which can hide this one from an expression"
	}
	v.FromCaller = !slices.Contains(keys, key)
	return !v.FromCaller || s.spec.open()
}

// Argo, Helm and their kin add keys under these prefixes when a workflow is deployed or run.
var addedKeys = []string{
	"app.kubernetes.io",
	"argocd.argoproj.io",
	"events.argoproj.io",
	"helm.sh",
	"workflows.argoproj.io",
}

func keyObstacle(key string, others []string) string {
	if strings.Contains(key, ".") ||
		slices.ContainsFunc(
			slices.Concat(others, addedKeys),
			func(other string) bool { return strings.HasPrefix(other, key+".") },
		) {
		return "expressions split label and annotation keys at dots, where one key can hide another"
	}
	return ""
}

func globalOutput(s Scope, v *Variable, parts []string) bool {
	if s.spec == nil || len(parts) != 4 {
		return false
	}
	v.MayBeMissing = true
	exports := func(name string) bool { return name == parts[3] || strings.Contains(name, "{{") }
	return s.spec.shared() ||
		slices.ContainsFunc(s.spec.reach(func(s *spec) []*spec { return s.uses }), func(used *spec) bool {
			return used.incomplete || slices.ContainsFunc(used.globalOutputs, exports)
		})
}

func inputParameter(s Scope, v *Variable, parts []string) bool {
	if s.template == nil || len(parts) != 3 {
		return false
	}
	input := s.template.inputs[parts[2]]
	if input == nil {
		input = byName(s.spec.node, "templateDefaults", "inputs", "parameters")[parts[2]]
	}
	v.Declared = true
	v.Enumerated = has(input, "enum")
	// Argo does not hold an argument to an input's enum, so what the callers pass on counts too.
	v.closed = func(seen visited) bool {
		return v.Enumerated && (!seen.first(s.template, parts[2]) || s.template.getsClosedValues(parts[2], seen))
	}
	v.values = func(seen visited) []string {
		if !seen.first(s.template, parts[2]) {
			return nil
		}
		var values []string
		for _, value := range declaredValues(input) {
			// Globals are filled in before the inputs are read; other inputs are not.
			values = append(values, Scope{spec: s.spec}.fill(value, seen)...)
		}
		for _, c := range s.template.calls {
			if c.open && c.arguments[parts[2]] == nil {
				values = append(values, Unknown)
			}
			for _, value := range declaredValues(c.arguments[parts[2]]) {
				values = append(values, c.from.fill(value, seen)...)
			}
		}
		return values
	}
	return input != nil
}

func filePath(s Scope, _ *Variable, parts []string) bool {
	if s.template == nil {
		return false
	}
	file := byName(s.template.node, parts[0], parts[1])[parts[2]]
	return has(file, "path") || has(file, "valueFrom", "path")
}

func retried(s Scope, v *Variable, _ []string) bool {
	if s.template == nil {
		return false
	}
	certain := has(s.template.node, "retryStrategy") || s.spec.sets("retryStrategy") ||
		s.spec.sets("templateDefaults", "retryStrategy") || s.inMetric && v.Name == "retries"
	v.MayBeMissing = !certain
	return certain || s.spec.open()
}

func loopItem(s Scope, v *Variable, _ []string) bool {
	if s.step == nil || s.step.loop == nil || s.inLoopField {
		return false
	}
	l := s.step.loop
	v.values = func(seen visited) []string { return s.itemValues(v.Name, seen) }
	listed := valuesOf(l.items, v.Name)
	v.closed = func(visited) bool { return l.listed && !slices.ContainsFunc(listed, HoldsTag) }
	switch {
	case l.counts:
		v.Domain = Integer
	case l.listed && !slices.ContainsFunc(listed, func(value string) bool { return !IsWord(value) }):
		v.Domain = Word
	}
	if v.Name == "item" {
		if !l.scalars && !s.listsPaths(l.parameter) {
			v.Obstacle = MapItem
			v.Inexpressible = l.listed
		}
		return true
	}
	for _, it := range l.items {
		if slices.ContainsFunc(it.keys(), func(key string) bool {
			return strings.HasPrefix(key, v.Name+".") || key != "item" && strings.HasPrefix(v.Name, key+".")
		}) {
			v.Obstacle = "expressions split an item's keys at dots, and here one key hides another"
			v.Inexpressible = true
		}
	}
	return len(listed) > 0 || !l.listed && !l.scalars
}

// MapItem is the obstacle of an item that is, or may be, a map.
const MapItem = "the item may be a map, whose numbers and nested values an expression would turn into strings"

func ownOutput(s Scope, v *Variable, parts []string) bool {
	if s.MayRunPod() {
		v.Obstacle = "in a pod's metrics an expression would be filled in early, with the output's path"
		v.Inexpressible = true
	}
	return s.inMetric && s.template != nil && len(parts) == 3 && s.template.outputs[parts[2]] != nil
}

func stepFact(s Scope, _ *Variable, parts []string) bool {
	return s.producer(parts[0], parts[1]) != nil
}

func podFact(s Scope, v *Variable, parts []string) bool {
	producer := s.producer(parts[0], parts[1])
	v.MayBeMissing = producer != nil && producer.mayLackOutputs(s.step)
	return producer != nil
}

func stepResult(s Scope, v *Variable, parts []string) bool {
	if !podFact(s, v, parts) {
		return false
	}
	producer := s.producer(parts[0], parts[1])
	v.Declared = slices.ContainsFunc(producer.callees, (*template).givesResult)
	return v.Declared || len(producer.callees) == 0 || producer.loop != nil
}

func stepOutput(s Scope, v *Variable, parts []string) bool {
	if len(parts) != 5 || !podFact(s, v, parts) {
		return false
	}
	producer := s.producer(parts[0], parts[1])
	var values []string
	defaults := 0
	for _, callee := range producer.callees {
		output := callee.outputs[parts[4]]
		v.Declared = v.Declared || output != nil
		values = append(values, declaredValues(output)...)
		if has(output, "valueFrom", "default") {
			defaults++
		}
	}
	v.HasDefault = defaults > 0 && defaults == len(producer.callees)
	// A loop's outputs are a JSON list of these values, and tags in an output are filled in before it is read.
	if producer.loop == nil {
		v.values = func(visited) []string { return slices.DeleteFunc(slices.Clone(values), HoldsTag) }
	}
	return v.Declared || len(producer.callees) == 0
}

// stepArtifact allows for the logs that Argo may archive, which no template declares.
func stepArtifact(s Scope, _ *Variable, parts []string) bool {
	producer := s.producer(parts[0], parts[1])
	if producer == nil {
		return false
	}
	declares := func(t *template) bool {
		for name := range byName(t.node, "outputs", "artifacts") {
			if name == parts[4] || HoldsTag(name) {
				return true
			}
		}
		return t.spec.sets("templateDefaults", "outputs")
	}
	return len(producer.callees) == 0 || strings.HasSuffix(parts[4], "-logs") ||
		slices.ContainsFunc(producer.callees, declares)
}
