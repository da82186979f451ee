// Package effects says what a step does on a host: whether it runs, with which arguments, and which files it writes.
//
// Every text is a [vars.Rendered], whose parts are marked as unknown, secret or private. Show it through Masked.
package effects

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Runs says whether a task runs.
type Runs uint8

// The answers, from the least to the most.
const (
	No Runs = iota
	Maybe
	Yes
)

func (r Runs) String() string { return [...]string{"no", "maybe", "yes"}[r] }

// An Effect is what a step does on a host, if no task fails. Nobody may change what it points to.
type Effect struct {
	// Runs is Yes if any round is sure to run.
	Runs Runs
	// Open says what is still to decide it, if it is Maybe. Conditions are as their author wrote them, less secrets.
	Open []string
	// NotifiedBy holds, for a handler, the steps that may notify it on this host.
	NotifiedBy []*plan.Step
	// Rounds holds those that may run, in order. A task without a loop has one.
	Rounds []Round
	// InPrivateFile is set if the task, or one that leads to it, is written in a private file. So are its name and place.
	InPrivateFile bool
	eval.Provenance
}

// A Round is one time that a task is carried out.
type Round struct {
	// Open is empty if the round is sure to run.
	Open []string
	// When holds the conditions that Open speaks of, with nothing masked. It is empty for a task in a private file.
	When []*yaml.Node
	*Action
	Files []File
}

// An Action is a module with its arguments. Hosts and rounds that read the same definitions share one.
type Action struct {
	Module string
	// Arguments holds those of the module by name, and then the keywords by name. One that is omitted is not there.
	Arguments []Argument
}

// An Argument is one of a module, or a keyword that changes what the task does.
type Argument struct {
	// Name is "cmd" for a command line, and environment.PATH for one variable of the environment.
	Name    string
	Keyword bool
	// Expression is set for a condition or the like. Its value is then its text, which a migration respells.
	Expression bool
	// Value is JSON, apart from its stand-ins. If Ansible fails on it, it has Err and no text.
	Value *vars.Rendered
	// Text is what a module that wants a string makes of it, or nil for null.
	Text *vars.Rendered
}

// Argument returns the text of one of the module's arguments, or nil.
func (a *Action) Argument(name string) *vars.Rendered { return a.find(name, false) }

// Keyword returns the text of a keyword, or nil.
func (a *Action) Keyword(name string) *vars.Rendered { return a.find(name, true) }

func (a *Action) find(name string, keyword bool) *vars.Rendered {
	for _, argument := range a.Arguments {
		if argument.Name == name && argument.Keyword == keyword {
			return argument.Text
		}
	}
	return nil
}

// An Evaluator keeps what does not depend on the host. It is for one project, and is safe for concurrent use.
type Evaluator struct {
	// Unwanted, if it is set before the first use, tells the templates that are not rendered. Their texts are unknown.
	Unwanted func(*plan.Step, *varfile.File) bool

	secrets   *secret.Names
	forms     sync.Map // of *form, by the digest of a step's lineage
	sameForms sync.Map // of *form, by the digest of what it holds
	notifiers sync.Map // of []*plan.Step, by *plan.Play
	copies    sync.Map // of *vars.Rendered, by *varfile.File
}

// New returns an evaluator that marks some names, and all that has a secret's shape, as secrets.
func New(secrets *secret.Names) *Evaluator { return &Evaluator{secrets: secrets} }

// Of returns the effect of a step. That of a block, an import, a role's entry or a step without a task is empty.
func (e *Evaluator) Of(world *vars.World, host string, step *plan.Step) Effect {
	var effect Effect
	if !step.Acts() {
		return effect
	}
	effect.Provenance = world.Track(func() {
		rounds := world.At(host, step).Rounds()
		if len(rounds) > 0 && step.Handler {
			effect.NotifiedBy = e.notifiersOf(world, host, step, nil)
			if len(effect.NotifiedBy) == 0 {
				return
			}
		}
		if len(rounds) > 0 {
			e.addRounds(&effect, e.formOf(step), rounds)
		}
	})
	for _, round := range effect.Rounds {
		for _, file := range round.Files {
			effect.Add(file.Text.Provenance)
		}
	}
	return effect
}

func (e *Evaluator) addRounds(effect *Effect, f *form, rounds []vars.Round) {
	effect.Runs = Maybe
	effect.InPrivateFile = f.private
	effect.Rounds = make([]Round, len(rounds))
	for i, round := range rounds {
		action := e.actionOf(round.Context, f)
		open := e.shown(round.Open, f.private)
		effect.Rounds[i] = Round{Open: open, Action: action, Files: e.filesOf(round.Context, f, action)}
		if len(open) == 0 {
			effect.Runs = Yes
		} else if !f.private {
			effect.Rounds[i].When = round.OpenConditions()
		}
		for _, reason := range open {
			if !slices.Contains(effect.Open, reason) {
				effect.Open = append(effect.Open, reason)
			}
		}
	}
	if effect.Runs == Yes {
		effect.Open = nil
	}
}

// shown masks the reasons why a round may not run.
func (e *Evaluator) shown(open []string, private bool) []string {
	if len(open) > 0 && private {
		return []string{"it depends on a private file"}
	}
	var shown []string
	for _, reason := range open {
		shown = append(shown, e.secrets.MaskText(reason))
	}
	return shown
}

func unknown(what, why string) *vars.Rendered {
	return &vars.Rendered{
		Parts:  []render.Part{{Text: render.UnknownText(what), Mark: render.StandIn}},
		Doubts: []string{why},
	}
}
