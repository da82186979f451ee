package vars

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// factSources indexes the steps, other than setup and the project's own modules, that change a host's facts.
type factSources struct {
	// cacheable holds, by name, a set_fact that also stores the name as a fact.
	cacheable map[string]*plan.Step
	// foreign holds the modules of collections that are named for the facts which they return.
	foreign []*plan.Step
	// outdating holds the steps after which the given facts may no longer hold.
	outdating []*plan.Step
}

func (s *factSources) add(step *plan.Step) {
	task := step.Task
	module := task.Module
	switch {
	case module == "hostname" || module == "meta" && task.Free == "clear_facts":
		s.outdating = append(s.outdating, step)
	case module == "package_facts" || module == "service_facts" || module == "mount_facts" || module == "gather_facts":
	case strings.HasSuffix(module, "_facts") || strings.HasSuffix(module, "ohai") || strings.HasSuffix(module, "facter"):
		s.foreign = append(s.foreign, step)
	}
	for _, assignment := range task.Assignments() {
		if !ansible.MayBeTrue(task.Cacheable(assignment)) {
			continue
		}
		if s.cacheable == nil {
			s.cacheable = map[string]*plan.Step{}
		}
		s.cacheable[assignment.Name] = step
	}
}

func guessedFact(name string, step *plan.Step, why string) Candidate {
	return Candidate{
		Var:     &varfile.Var{Name: name, File: step.Task.File, Line: step.Task.Node.Line},
		Verdict: maybe(false, "%s at %s %s", step.Task.Module, plan.PlaceOf(step), why),
		Level:   Fact,
		Guess:   true,
	}
}

// guessedFacts appends the facts that may hide the inventory's variables and the roles' defaults.
func (c *Context) guessedFacts(found []Candidate, name string) []Candidate {
	if c.abstract() || !c.world.Config.InjectFacts {
		return found
	}
	sources := c.world.writers.factSources
	if step := sources.cacheable[name]; step != nil && c.world.Config.CachesFacts {
		found = append(found, guessedFact(name, step, "may have left "+name+" in the fact cache in an earlier run"))
	}
	for _, step := range sources.foreign {
		if strings.HasPrefix(strings.TrimPrefix(name, "ansible_"), subjectOfFacts(step)) && c.mayFollow(step) {
			found = append(found, guessedFact(name, step, "may return "+name+" as a fact"))
		}
	}
	return found
}

// subjectOfFacts gives what a module's facts start with. By custom, that is ec2 or ansible_ec2 for ec2_metadata_facts.
func subjectOfFacts(step *plan.Step) string {
	module := step.Task.Module
	subject, _, _ := strings.Cut(ansible.LastPart(module), "_")
	return subject
}

// anyForeignFact appends a guess for a name that nothing else defines.
func (c *Context) anyForeignFact(found []Candidate, name string) []Candidate {
	foreign := c.world.writers.factSources.foreign
	if c.abstract() || c.hostless || !c.world.Config.InjectFacts {
		return found
	}
	if i := slices.IndexFunc(foreign, c.mayFollow); i >= 0 {
		return append(found, guessedFact(name, foreign[i], "may return "+name+" as a fact"))
	}
	return found
}

// stillHolds says whether a given fact, named without its prefix, is as it was gathered.
func (c *Context) stillHolds(fact string) Verdict {
	for _, step := range c.world.writers.factSources.outdating {
		changes := step.Task.Module == "meta" || slices.Contains([]string{"hostname", "nodename", "fqdn", "domain"}, fact)
		if changes && c.mayFollow(step) {
			return maybe(true, "the task at %s may change the fact %s", plan.PlaceOf(step), fact)
		}
	}
	return yes
}

// digestOfFactSources tells apart the places at which the same given facts make another ansible_facts.
func (c *Context) digestOfFactSources() eval.Digest {
	sources := c.world.writers.factSources
	digest := eval.OfTexts(slices.Sorted(maps.Keys(sources.cacheable)))
	for _, step := range sources.outdating {
		if c.mayFollow(step) {
			digest = digest.Then(eval.Of(step.Task))
		}
	}
	return digest
}
