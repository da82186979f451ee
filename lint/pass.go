package lint

import (
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A pass is one rule's view of a run.
type pass struct {
	*survey
	found []diagnostic
	// aside holds the passes that the rule has left to run beside the later rules.
	aside   []*pass
	running *sync.WaitGroup

	hieraNames map[*hiera.Project]*secret.Names
}

// meanwhile runs a costly part of a rule beside the later rules. It must ask the project for nothing that is loaded on
// demand.
func (p *pass) meanwhile(run func(*pass)) {
	own := &pass{survey: p.survey}
	p.aside = append(p.aside, own)
	p.running.Go(func() { run(own) })
}

// all lists the diagnostics, once the passes aside have ended.
func (p *pass) all() []diagnostic {
	found := p.found
	for _, own := range p.aside {
		found = append(found, own.found...)
	}
	return found
}

// A diagnostic is a finding as a rule gives it.
type diagnostic struct {
	place
	message, advice string
	// minor makes it a note.
	minor   bool
	fix     *fix
	related []related
	// quoted holds the values in the messages that are not on the lines of those places.
	quoted []quotedValue
}

type related struct {
	place
	message string
}

func (p *pass) report(d diagnostic) {
	d.related = slices.DeleteFunc(d.related, func(r related) bool { return r.file == nil || r.file.Path == "" })
	p.found = append(p.found, d)
}

// check gives what each rule finds. Each Ansible project is checked by itself, beside the others and beside all that is
// in none.
func (s *survey) check(rules []Rule) [][]diagnostic {
	rest := *s
	rest.projects = nil
	rest.errors = nil
	parts := []*survey{&rest}
	for _, project := range s.projects {
		parts = append(parts, &survey{run: s.run, ctx: s.ctx, loader: s.loader, projects: []*ansibleProject{project}})
	}
	found := make([][]diagnostic, len(rules))
	for part, passes := range parallel.Map(parts, func(part *survey) []*pass { return part.runRules(rules) }) {
		for i, p := range passes {
			found[i] = append(found[i], p.all()...)
		}
		s.errors = append(s.errors, parts[part].errors...)
	}
	s.notes = rest.notes
	return found
}

func (s *survey) runRules(rules []Rule) []*pass {
	var running sync.WaitGroup
	defer running.Wait()
	passes := make([]*pass, len(rules))
	for i, rule := range rules {
		progress.Stage(s.ctx, "checking %s", rule.Name)
		passes[i] = &pass{survey: s, running: &running}
		rule.run(passes[i])
	}
	return passes
}
