package vars

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A question is all that an evaluation may learn of where it runs.
type question struct {
	about topic
	// host is set if it is put to a host in hostvars.
	host string
}

type topic struct {
	kind topicKind
	name string
	// definition tells which of the name's candidates is meant.
	definition eval.Digest
	scalar     *yaml.Node
}

type topicKind uint8

const (
	// strongestDefinitions are a name's candidates down to the first that is surely in force.
	strongestDefinitions topicKind = iota
	allDefinitions
	// computedValue is the value of a definition whose text does not give it, and computedInExpr that as expr reads it.
	computedValue
	computedInExpr
	// loopRound is what the round of a loop gives a name.
	loopRound
	// visibleNames are the keys of a host in hostvars.
	visibleNames
	// place is the task, and the folders in which it looks for files.
	place
	// playRoles are the roles that the play calls.
	playRoles
	// unneededScalar is whether the play never needs a scalar of scoped source.
	unneededScalar
)

// An answer is what one context says to a question. It is worked out only if a result is stored or looked up by it.
type answer struct {
	context    *Context
	topic      topic
	sum        eval.Digest
	provenance eval.Provenance
	// sweep is the last pass of [World.askedSince] that met it.
	sweep int
}

func (a *answer) digest() eval.Digest {
	if a.sum != 0 {
		return a.sum
	}
	if same := a.standIn(); same != nil {
		a.sum = same.digest()
		a.provenance = same.provenance
	} else {
		a.workOut()
	}
	return a.sum
}

// inHostvars reports whether the question was put to a host in hostvars. A shared answer has no context.
func (a *answer) inHostvars() bool { return a.context != nil && a.context.hostvars }

func (a *answer) workOut() {
	w := a.context.world
	outer := w.provenance
	start := len(w.asked)
	w.provenance = eval.Provenance{}
	a.sum = a.context.digestOf(a.topic).Then(eval.Of(w.provenance.Private))
	a.provenance = w.provenance
	a.provenance.PerClass = a.topic.kind != place && a.topic.kind != unneededScalar
	w.provenance = outer
	w.forgetAsked(start)
}

func (c *Context) digestOf(about topic) eval.Digest {
	switch about.kind {
	case strongestDefinitions, allDefinitions:
		return c.digestOfDefinitions(about)
	case computedValue, computedInExpr:
		for candidate := range c.candidates(about.name) {
			if candidate.identity() == about.definition {
				return c.digestOfComputed(candidate, about.kind == computedInExpr)
			}
		}
	case loopRound:
		return c.world.digestOfResult(func() any { return c.world.use(c.round.names[about.name]) })
	case visibleNames:
		return c.world.digestOfResult(func() any { return list(oneHost{c}.Keys()) })
	case place:
		digest := eval.Of(c.Step.Task).Then(eval.Of(c.Step.Play.Book)).Then(eval.OfTexts(c.Step.Search().Dirs))
		return digest.Then(eval.Of([2]bool{c.round == nil, c.Step == c.Step.Play.Start}))
	case playRoles:
		return eval.Of(c.Step.Play.Play).Then(eval.Of(c.Step.Play.Run.Book))
	case unneededScalar:
		return eval.Of(c.world.Unneeded(about.scalar, c.Step.Play))
	}
	return 0
}

// Place returns the context's step to an evaluation that [Remember] may store. That may then use the step's task, its
// playbook, and the folders that it searches.
func (c *Context) Place() *plan.Step {
	c.ask(topic{kind: place})
	return c.Step
}

func (c *Context) digestOfDefinitions(about topic) eval.Digest {
	w := c.world
	digest := eval.Of(c.round != nil && c.round.names[about.name] != nil)
	for candidate := range c.candidates(about.name) {
		digest = digest.Then(candidate.identity()).Then(eval.Of(candidate.Verdict))
		// Otherwise a role's definition gives the same inside the role and outside it.
		if !w.ForSnapshot || w.Config.MergeHashes {
			digest = digest.Then(eval.Of([2]bool{candidate.Leaked, candidate.Private()}))
		}
		c.noteChoiceOf(candidate)
		digest = digest.Then(eval.Of(w.provenance.Private))
		if c.isComputed(candidate) {
			digest = digest.Then(1)
		}
		if about.kind == strongestDefinitions && candidate.Always() {
			break
		}
	}
	return digest
}

// identity is the same for a definition in every run that reaches it through the same tasks.
func (c *Candidate) identity() eval.Digest {
	var parts struct {
		file            *varfile.File
		value, load     *yaml.Node
		role            *ansible.Role
		line            int
		level           Level
		guess, enclosed bool
	}
	parts.file = c.File
	parts.line = c.Line
	parts.level = c.Level
	parts.guess = c.Guess
	parts.enclosed = c.Enclosed()
	if c.Level != Fact { // whose node may be made for the occasion
		parts.value = c.Value
	}
	if c.Use != nil {
		parts.role = c.Use.Role
	}
	if c.Load != nil {
		parts.load = c.Load.Node
	}
	digest := eval.Of(parts).Then(eval.Of(c.Owner))
	for at := c.Step; at != nil; at = at.Parent {
		digest = digest.Then(eval.Of(at.Task))
	}
	return digest
}

func (c *Context) digestOfComputed(candidate Candidate, inExpr bool) eval.Digest {
	var lazyParts eval.Digest
	digest := c.world.digestOfResult(func() any {
		value := c.compute(candidate, inExpr)
		mapping, ok := value.(*jinja.Mapping)
		if !ok || candidate.Level == SetFact || candidate.Level == LoopVar {
			return value
		}
		// The members of these are worked out when they are read, and ask their own questions then.
		load, step := c.loadInto(candidate)
		if candidate.Load != nil && candidate.Load.Into != "" {
			load = candidate.Load
			step = candidate.Step
		}
		switch {
		case candidate.Load != nil && candidate.Load.Merges: // its members may come from any definition
			lazyParts = eval.Of(c.world.number).Then(eval.Of(c.contextKey))
		case candidate.Level == Magic && (candidate.Name == "groups" || candidate.Name == "hostvars"):
			lazyParts = c.world.stageAt(c.Step).digest()
		case candidate.Level == Fact && candidate.Name == scoped.Facts:
			lazyParts = c.givenFacts().digest().Then(c.digestOfFactSources())
		case candidate.Level == Register && candidate.Step.Calls != nil && !mapping.Has("skip_reason"):
			return jinja.NewList(mapping.Keys()...)
		case load != nil:
			for _, f := range c.filesRead(load, step) {
				lazyParts = lazyParts.Then(eval.Of(f))
			}
		default:
			return value
		}
		return nil
	})
	return digest.Then(lazyParts)
}

// digestOfResult digests a value with its doubts, its failure and the definitions that it was built from.
func (w *World) digestOfResult(evaluate func() any) eval.Digest {
	defer func(lenient bool) { w.lenient = lenient }(w.lenient)
	w.lenient = false
	t := w.trace("", func() any { return jinja.Repr(evaluate()) })
	text, _ := t.Value.(string)
	digest := eval.Of(text).Then(eval.OfTexts(t.Doubts)).Then(t.digestOfInputs())
	if t.Err != nil {
		digest = digest.Then(eval.Of(t.Err.Error())).Then(eval.Of(t.Unknown()))
	}
	return digest
}

func (t *Trace) digestOfInputs() eval.Digest {
	if t.inputsDigest != 0 {
		return t.inputsDigest
	}
	t.inputsDigest = 1 // against a cycle
	digest := eval.Of(len(t.Inputs))
	for _, input := range t.Inputs {
		digest = digest.Then(eval.Of(input.Name)).Then(input.digestOfInputs())
		if input.Winner != nil {
			digest = digest.Then(input.Winner.identity())
		}
	}
	t.inputsDigest = digest
	return digest
}

func (s *stage) digest() eval.Digest {
	if s.sum == 0 {
		s.sum = eval.OfTexts(namesOf(s.Hosts()))
		for _, group := range s.Groups() {
			s.sum = s.sum.Then(eval.Of(group.Name)).Then(eval.OfTexts(namesOf(s.Members(group.Name))))
		}
	}
	return s.sum
}

func (f *Facts) digest() eval.Digest {
	digest := eval.OfTexts(f.order)
	for _, name := range slices.Sorted(maps.Keys(f.byName)) {
		digest = digest.Then(eval.Of(f.byName[name].Value))
	}
	return digest
}
