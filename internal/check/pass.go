package check

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
)

// A Pass is one rule's view of a session. Passes run on several cores.
type Pass struct {
	*Session
	found  []Diagnostic
	errors []error
	// background holds the passes that [Pass.Go] has started.
	background []*Pass
	running    *parallel.Group
}

// Report adds a finding.
func (p *Pass) Report(d Diagnostic) {
	d.Related = slices.DeleteFunc(d.Related, func(r Related) bool { return r.File == nil || r.File.Path == "" })
	p.found = append(p.found, d)
}

// Fail reports that the rule could not do its work.
func (p *Pass) Fail(err error) { p.errors = append(p.errors, err) }

// Go runs a costly part of a rule concurrently with the later rules. That part must ask its subject for nothing that
// is worked out on demand without a lock.
func (p *Pass) Go(run func(*Pass)) {
	own := &Pass{Session: p.Session, running: p.running}
	p.background = append(p.background, own)
	p.running.Go(func() { run(own) })
}

// collect appends the pass's findings to a list, and its errors to the session's. All passes must have ended.
func (p *Pass) collect(found []Diagnostic) []Diagnostic {
	found = append(found, p.found...)
	p.Errors = append(p.Errors, p.errors...)
	for _, own := range p.background {
		found = own.collect(found)
	}
	return found
}

// Check returns what each rule finds. The groups of subjects are checked concurrently.
func (s *Session) Check(rules []*Rule) [][]Diagnostic {
	found := make([][]Diagnostic, len(rules))
	run := func(subjects []any) []*Pass { return s.runRules(rules, subjects) }
	for _, passes := range parallel.Map(s.groups, run) {
		for i, p := range passes {
			found[i] = p.collect(found[i])
		}
	}
	return found
}

func (s *Session) runRules(rules []*Rule, subjects []any) []*Pass {
	var running parallel.Group
	defer running.Wait()
	passes := make([]*Pass, len(rules))
	for i, rule := range rules {
		progress.Stage(s.Context, "checking %s", rule.Name)
		passes[i] = &Pass{Session: s, running: &running}
		if s.Context.Err() == nil {
			rule.Run(passes[i], subjects)
		}
	}
	return passes
}
