package argo

// This file is about results of steps that are in scope, and that an expression still does not get.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// LosesStdout reports whether a name is the result of a pod whose stdout Argo does not keep. It keeps that only if a
// search of the template's JSON finds a read of it, in one of two spellings.
func (s Scope) LosesStdout(name string) bool {
	owner, isResult := strings.CutSuffix(name, ".outputs.result")
	word, stepName, _ := strings.Cut(owner, ".")
	producer := s.producer(word, stepName)
	if !isResult || producer == nil || len(producer.callees) == 0 {
		return false
	}
	alwaysGives := func(t *template) bool { return !t.is("container", "containerSet", "script") }
	kept, sure := s.template.keptResults()
	return sure && !kept[owner] && !slices.ContainsFunc(producer.callees, alwaysGives)
}

var resultRead = lazy.Regexp(`(steps|tasks)(?:\.([\w-]+)|\['([\w-]+)'\])\.outputs\.result`)

// findKeptResults gives each steps.NAME or tasks.NAME whose stdout is kept. It is not sure if rendering may add a read.
func (t *template) findKeptResults() (kept map[string]bool, sure bool) {
	kept = map[string]bool{}
	seen := map[*yaml.Node]bool{}
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		if n = source.Resolve(n); seen[n] {
			return
		}
		seen[n] = true
		for _, match := range resultRead().FindAllStringSubmatch(n.Value, -1) {
			kept[match[1]+"."+match[2]+match[3]] = true
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(t.node)
	return kept, !holdsUnknown(t.node)
}

// OwnResult returns what follows steps.NAME in a name, if a hook's expression reads that of its own step. Argo has
// only the status by then.
func (e Environment) OwnResult(name string) (rest string, ok bool) {
	if e.Use != StepHook || e.Scope.step == nil {
		return "", false
	}
	return strings.CutPrefix(name, e.Scope.template.stepsWord()+"."+text(e.Scope.step.node, "name")+".")
}

// HooksEachItem reports whether the expression is that of a hook on a step with a loop. Argo then offers the status
// under the name of each turn, such as build(0:a), and not under the step's.
func (e Environment) HooksEachItem() bool {
	return e.Use == StepHook && e.Scope.step != nil && e.Scope.step.loop != nil && !e.Scope.template.dag
}
