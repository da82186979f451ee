package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// commonNames knows the names that only plays, roles and extra vars define. Most are such. The definitions of one
// are the same for all hosts, and at all the steps of a role, so they are looked for once.
type commonNames struct {
	// none is set if the run has something that may define any name from some step on.
	none   bool
	byName map[string]bool
	// answers holds what each of them gives in a role, or outside all roles.
	answers map[roleKey]map[string]*answer
}

func (w *World) newCommonNames() *commonNames {
	common := &commonNames{byName: map[string]bool{}, answers: map[roleKey]map[string]*answer{}}
	common.none = w.OfHosts == nil || w.roles.sealed || len(w.writers.unread)+len(w.writers.sealed) > 0
	for _, use := range w.Uses {
		for _, v := range use.Params.All() {
			common.byName[v.Name] = false
		}
	}
	for _, step := range w.writers.changers {
		for _, v := range step.Task.Args.All() {
			common.byName[v.Name] = false
		}
	}
	for _, play := range w.Plays {
		for _, load := range play.Loads {
			for i := 0; load.Computed && i < len(load.Files); i++ {
				common.none = common.none || load.Files[i].Vars().Sealed != nil
				for _, v := range load.Files[i].Vars().All() {
					common.byName[v.Name] = false
				}
			}
		}
	}
	return common
}

func (n *commonNames) answersIn(key roleKey) map[string]*answer {
	if n.answers[key] == nil {
		n.answers[key] = map[string]*answer{}
	}
	return n.answers[key]
}

func (w *World) isCommon(name string) bool {
	if w.common == nil {
		w.common = w.newCommonNames()
	}
	if w.common.none {
		return false
	}
	common, known := w.common.byName[name]
	if !known {
		common = !MayBeBuiltIn(name) && !facts.IsFact(name) && !slices.Contains(ofHost, name) && !w.OfHosts(name) &&
			!w.stepMayDefine(name)
		w.common.byName[name] = common
	}
	return common
}

// stepMayDefine reports whether any step of the run may give a name a definition, or a guess.
func (w *World) stepMayDefine(name string) bool {
	written := &w.writers
	return len(w.definers().byName[name])+len(written.assigned[name])+len(written.loaded[name]) > 0 ||
		written.mayCompute(name) ||
		len(w.doubts().about(name)) > 0 ||
		len(w.modulesReturning(name)) > 0 ||
		slices.ContainsFunc(written.factSources.foreign, func(step *plan.Step) bool {
			return strings.HasPrefix(name, subjectOfFacts(step))
		})
}

// standIn returns the answer that another context gives to the same question, if that is sure to be the same, or nil.
func (a *answer) standIn() *answer {
	c := a.context
	name := a.topic.name
	if shared := c.sharedAnswer(a.topic); shared != nil {
		return shared
	}
	if a.topic.kind != strongestDefinitions || c.round == nil || c.round.names[name] != nil {
		return nil
	}
	// All the rounds of a step have its definitions.
	outside := c.world.context(c.contextKey)
	return answerIn(&outside.strongest, name, outside, a.topic)
}

// sharedAnswer returns the finished answer about a common name, or nil if the host or the step has a part in it.
func (c *Context) sharedAnswer(about topic) *answer {
	if about.kind != strongestDefinitions || !c.isPlain() || c.round != nil && c.round.names[about.name] != nil {
		return nil
	}
	common, known := c.common[about.name]
	if known || !c.world.isCommon(about.name) {
		return common
	}
	if c.common == nil {
		c.common = c.world.common.answersIn(roleKey{c.Step.Use, c.Step.Play})
		if common, known := c.common[about.name]; known {
			return common
		}
	}
	// A name without a sure definition may yet be the fact of a module that has run.
	if len(c.world.writers.factSources.foreign) == 0 || c.hasSureDefinition(about.name) {
		common = &answer{context: c, topic: about}
		common.workOut()
		common.context = nil // so that it can be freed
		common.provenance.PerClass = false
	}
	c.common[about.name] = common
	return common
}

func (c *Context) hasSureDefinition(name string) bool {
	for candidate := range c.candidates(name) {
		if candidate.Always() {
			return true
		}
	}
	return false
}
