package argo

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Scope is a place in a workflow, which decides what variables can be read there. The zero Scope has none.
type Scope struct {
	spec     *spec
	template *template
	step     *step

	inHook      bool // a hook also sees its own step
	inLoopField bool // the list of items cannot see item
	inMetric    bool
	perTemplate bool // a field of the spec that Argo fills in again for each template
	cron        bool
	anywhere    bool
	adrift      bool // rendering may move it
}

// Anywhere is the scope of a text whose manifest is not known. Every variable is taken to exist, with any value.
func Anywhere() Scope { return Scope{anywhere: true} }

func (s *step) scope() Scope { return Scope{spec: s.template.spec, template: s.template, step: s} }

// inside returns the scope of the field at a path, given the scope of the mapping that holds it.
func (s Scope) inside(path string) Scope {
	switch path {
	case "(step)/hooks":
		s.inHook = true
	case "(step)/withItems", "(step)/withParam", "(step)/withSequence":
		s.inLoopField = true
	case "(spec)/metrics", "(template)/metrics", "(spec)/templateDefaults/metrics":
		s.inMetric = true
	case "(spec)/volumes", "(spec)/podSpecPatch", "(spec)/podMetadata", "(spec)/templateDefaults", "(spec)/retryStrategy":
		s.perTemplate = true
	}
	return s
}

// Lookup finds a variable that can be read in the scope.
func (s Scope) Lookup(name string) (Variable, bool) {
	if v, ok := s.lookupHere(name); ok {
		return v, true
	}
	if s.Inline() {
		return s.template.holder.scope().Lookup(name)
	}
	if s.perTemplate {
		for _, owner := range s.spec.withBases() {
			for _, t := range owner.inOrder {
				if v, ok := (Scope{spec: owner, template: t, inMetric: s.inMetric}).lookupHere(name); ok {
					return v, true
				}
			}
		}
	}
	parts := strings.Split(name, ".")
	if slices.ContainsFunc(variables, func(r row) bool { return r.matches(parts) }) && s.mayDeclare(parts) {
		return Variable{Name: name, Path: name, Obstacle: mayBeRendered, Inexpressible: true}, true
	}
	return Variable{}, false
}

// Encloses reports whether an expression finds something under a name: a variable, a part of one, or the parent of
// some.
func (s Scope) Encloses(name string) bool {
	parts := strings.Split(name, ".")
	for _, r := range variables {
		pattern := strings.Split(r.name, ".")
		if len(parts) >= len(pattern) || !(row{name: strings.Join(pattern[:len(parts)], ".")}).matches(parts) {
			continue
		}
		// Only a step's name must be right, since the rest may be computed.
		if pattern[1] != "*" || len(parts) == 1 || s.Knows(parts[0]+"."+parts[1]+".status") {
			return true
		}
	}
	return s.Knows(name) || parts[0] == "item" && s.Knows("item") && len(parts) > 2
}

// Knows reports whether a variable can be read in the scope.
func (s Scope) Knows(name string) bool {
	_, ok := s.Lookup(name)
	return ok
}

// Unfinished returns the step or task that a name reads a result of, if that exists but need not have run by now.
func (s Scope) Unfinished(name string) *yaml.Node {
	parts := strings.Split(name, ".")
	if len(parts) < 2 || s.template == nil || parts[0] != s.template.stepsWord() || s.template.named[parts[1]] == nil ||
		s.producer(parts[0], parts[1]) != nil {
		return nil
	}
	declared := source.Get(s.template.named[parts[1]].node, "name")
	if locate := s.spec.manifest.Locate; locate != nil {
		line, column := locate(declared)
		return &yaml.Node{Value: declared.Value, Line: line, Column: column}
	}
	return declared
}

// Inline reports whether the scope is inside an inline template, which Argo also fills in as a part of the outer one.
func (s Scope) Inline() bool { return s.template != nil && s.template.holder != nil }

// manySteps is the number of steps in scope from which an expr tag costs the controller too much.
// It builds the whole scope anew for each expr tag, and only looks a simple one up.
const manySteps = 200

// HasManySteps reports whether the scope is a step of a template in which steps have hundreds of others in scope.
// The template's outputs do not count, since Argo reads them only once.
func (s Scope) HasManySteps() bool { return s.step != nil && s.template.widest() >= manySteps }

// MayRunPod reports whether the template may be copied into a pod, encoded once more, with its tags still unfilled.
func (s Scope) MayRunPod() bool { return s.perTemplate || s.template != nil && s.template.runsPod() }

// LoopMayNeedGuard reports whether expanding the step's loop can fail: its list may not parse, or an item may lack a
// key.
func (s Scope) LoopMayNeedGuard() bool {
	return s.step == nil || s.step.loop == nil || !s.step.loop.uniform()
}

// InputMayHaveDefault reports whether a template that is called here may have a default for one of its parameters.
func (s Scope) InputMayHaveDefault(parameter string) bool {
	if s.step == nil || IsUnknown(parameter) || s.inHook || len(s.step.callees) == 0 {
		return true
	}
	return slices.ContainsFunc(s.step.callees, func(t *template) bool {
		input := t.inputs[parameter]
		return mayGain(input, "default") || has(input, "value") || has(input, "valueFrom") ||
			input == nil && lackingNames(t.node, "inputs", "parameters")
	})
}

// InputMayBeTested reports whether a template that is called here may have one of its parameters in a condition.
func (s Scope) InputMayBeTested(parameter string) bool {
	if s.step == nil || IsUnknown(parameter) || s.inHook || len(s.step.callees) == 0 {
		return true
	}
	return slices.ContainsFunc(s.step.callees, func(t *template) bool {
		return t.unsettled || slices.ContainsFunc(t.steps, func(st *step) bool {
			return strings.Contains(text(st.node, "when"), parameter) || lacking(st.node, "when")
		})
	})
}

func (t *template) stepsWord() string {
	if t.dag {
		return "tasks"
	}
	return "steps"
}

// producer finds the step whose results are read as steps.NAME or tasks.NAME, if it has finished by now.
func (s Scope) producer(word, name string) *step {
	if s.template == nil || word != s.template.stepsWord() {
		return nil
	}
	other := s.template.named[name]
	if other == nil || s.step == nil || s.step.follows(other) || s.inHook && s.step == other {
		return other
	}
	return nil
}

// keys lists the labels or annotations that the manifests give to the workflow.
func (s *spec) keys(kind string) []string {
	var keys []string
	for _, runner := range s.runners() {
		for _, holder := range [][]string{{"metadata", kind}, {"spec", "workflowMetadata", kind}} {
			for key := range source.Pairs(source.Get(runner.resource, holder...)) {
				keys = append(keys, key.Value)
			}
		}
		for _, field := range []string{kind, kind + "From"} {
			for key := range source.Pairs(source.Get(runner.node, "workflowMetadata", field)) {
				keys = append(keys, key.Value)
			}
		}
	}
	return keys
}
