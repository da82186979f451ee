package vars

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// vaulted stands for a value that is encrypted, and Unresolved for a part that only a run can give.
const (
	vaulted    = "(vaulted)"
	Unresolved = "(unknown)"
)

// VaultDoubt is among the doubts of all that is built from a vaulted value.
const VaultDoubt = "a value is vaulted"

// VaultedAs stands for one ciphertext, however it is indented or wrapped.
func VaultedAs(ciphertext string) string {
	digest := sha256.Sum256([]byte(strings.Join(strings.Fields(ciphertext), "")))
	return fmt.Sprintf("(vaulted %x)", digest[:6])
}

// An environment is a context as a template sees it.
type environment struct {
	*Context
	// from is the load of the file that holds the template, if any.
	from     *plan.Load
	unneeded bool
}

// meant drops the scopes of a value that is unneeded. A namespace stays, since nothing else reaches into it.
func (e environment) meant(chain []scoped.Source) []scoped.Source {
	if !e.unneeded || e.from != nil && e.from.Namespace != "" ||
		slices.ContainsFunc(chain, func(s scoped.Source) bool { return s.Namespace != "" }) {
		return chain
	}
	return nil
}

func (e environment) Doubt(reason string) { e.world.tracing.doubt(reason) }

func (e environment) Has(name string, chain []scoped.Source) bool {
	if e.inRound(name) || e.inTemplateVars(name, chain) {
		return true
	}
	return e.winner(name, e.meant(chain)) != nil
}

func (e environment) Read(name string, chain []scoped.Source) (any, bool) {
	if e.inTemplateVars(name, chain) {
		return e.templateVars.Get(name)
	}
	t := e.resolve(name, e.meant(chain))
	value := e.world.use(t)
	return value, t.Winner != nil || t.Value != nil || e.inRound(name)
}

// inRound reports whether the round of a loop gives a name.
func (e environment) inRound(name string) bool {
	if e.round == nil || e.round.names[name] == nil {
		return false
	}
	e.ask(topic{kind: strongestDefinitions, name: name}) // whose answer says so
	return true
}

// winner returns the likeliest candidate, or nil. It notes all that may win in its place as doubts.
func (e environment) winner(name string, chain []scoped.Source) *Candidate {
	var guesses []string
	for candidate := range e.Ranked(name, chain, e.from) {
		switch {
		case candidate.Sure:
		case candidate.Guess && e.world.ForSnapshot:
			guesses = append(guesses, doubtOf(candidate))
		default:
			e.Doubt(doubtOf(candidate))
		}
		if candidate.Holds {
			e.noteChoiceOf(candidate)
			return &candidate
		}
	}
	for _, guess := range guesses {
		e.Doubt(guess)
	}
	return nil
}

func doubtOf(candidate Candidate) string {
	if candidate.File.Path == "" || candidate.Guess && candidate.Step == nil {
		return candidate.Why
	}
	return fmt.Sprintf("%s at %s:%d: %s", candidate.Name, candidate.File.Path, candidate.Line, candidate.Why)
}

func (e environment) resolve(name string, chain []scoped.Source) *Trace {
	if e.inRound(name) &&
		(chain == nil || slices.Contains(chain, scoped.Source{}) || chain[0].Scope == scoped.Host || name == "omit") {
		e.ask(topic{kind: loopRound, name: name})
		given := *e.round.names[name]
		if given.byMember {
			given.Value = given.Value.(*jinja.Mapping).Clone()
		} else {
			given.Value = copied(given.Value)
		}
		return &given
	}
	plain := chain == nil && !e.world.lenient && eval.Reuses()
	if known := e.known[name]; known != nil && plain {
		e.world.asked = append(e.world.asked, known.asked...)
		return known
	}
	var winner *Candidate
	start := len(e.world.asked)
	t := e.world.trace(name, func() any {
		e.world.listeners++
		defer func() { e.world.listeners-- }()
		winner = e.winner(name, chain)
		if winner == nil {
			return nil
		}
		if e.world.Config.MergeHashes {
			return e.merged(name, chain)
		}
		return e.give(*winner, chain != nil)
	})
	t.Winner = winner
	// A template may change a list or mapping in place, so those are worked out anew.
	if kind := jinja.TypeName(t.Value); plain && kind != "list" && kind != "dict" && (t.Err == nil || t.Unknown()) {
		if e.known == nil {
			e.known = map[string]*Trace{}
		}
		t.asked = e.world.askedSince(start)
		e.known[name] = t
	}
	return t
}

// copied returns a value that a template may change in place without harm to the one that is kept.
func copied(value any) any {
	switch value := value.(type) {
	case *jinja.List:
		if jinja.TypeName(value) != "list" {
			return value
		}
		items := make([]any, len(value.Items))
		for i, item := range value.Items {
			items[i] = copied(item)
		}
		return jinja.NewList(items...)
	case *jinja.Mapping:
		members := &jinja.Mapping{}
		for key, member := range value.All() {
			members.Set(key, copied(member))
		}
		return members
	}
	return value
}

// give returns the value that one definition has in the context.
func (c *Context) give(candidate Candidate, inExpr bool) any {
	if c.world.records() && c.isComputed(candidate) {
		about := topic{kind: computedValue, name: candidate.Name, definition: candidate.identity()}
		if inExpr {
			about.kind = computedInExpr
		}
		c.ask(about)
		defer c.world.forgetAsked(len(c.world.asked))
	}
	return c.compute(candidate, inExpr)
}

// isComputed reports whether a definition's value takes more than to evaluate its text in the context.
func (c *Context) isComputed(candidate Candidate) bool {
	switch candidate.Level {
	case Magic, LoopVar, SetFact, Register, Fact:
		return true
	case HostLine:
		return c.world.frozen[frozenKey{candidate.Var, c.Host}] != nil
	}
	load, _ := c.loadInto(candidate)
	return load != nil || candidate.Load != nil && (candidate.Load.Into != "" || candidate.Load.Merges)
}

func (c *Context) compute(candidate Candidate, inExpr bool) any {
	c.readFrom(candidate.File)
	switch level := candidate.Level; {
	case candidate.Load != nil && candidate.Load.Merges:
		return c.mergedByTask(candidate, inExpr)
	case level == Magic:
		return c.magicValue(candidate.Name)
	case level == LoopVar:
		return copied(c.loopValue(candidate))
	case level == SetFact || level == Register:
		return c.writtenValue(candidate, inExpr)
	case level == Prompt:
		return c.promptValue(candidate)
	case level == Fact && candidate.Name == scoped.Facts:
		return c.allFacts()
	case level == Fact && candidate.Value != nil:
		return literal(candidate.Value)
	case candidate.Load != nil && candidate.Load.Into != "":
		return c.contents(c.filesRead(candidate.Load, candidate.Step), nil)
	case candidate.Value == nil:
		return unknown("%s", candidate.Why)
	}
	if candidate.Level == BlockVars &&
		candidate.Step.Task.Module == "include_role" { // its apply is evaluated with its other arguments
		return c.at(candidate.Step).valueOf(candidate.Value, nil)
	}
	if load, step := c.loadInto(candidate); load != nil {
		return c.contents(c.filesRead(load, step), load)
	}
	if c.reading[candidate.Var] {
		panic(fmt.Errorf("%s:%d: %s refers to itself", candidate.File.Path, candidate.Line, candidate.Name))
	}
	if c.reading == nil {
		c.reading = map[*varfile.Var]bool{}
	}
	c.reading[candidate.Var] = true
	defer delete(c.reading, candidate.Var)
	if at := c.world.frozen[frozenKey{candidate.Var, c.Host}]; at != nil {
		return at.valueOf(candidate.Value, nil)
	}
	return c.valueOf(candidate.Value, candidate.Load)
}

// loadInto returns the load that a definition is the namespace of, if any.
func (c *Context) loadInto(candidate Candidate) (*plan.Load, *plan.Step) {
	if step := candidate.Step; step != nil && step.Load != nil && step.Load.Node == candidate.Value {
		return step.Load, step
	}
	for _, load := range c.Step.Play.Loads {
		if load.Node == candidate.Value {
			return load, nil
		}
	}
	return nil, nil
}

func (c *Context) filesRead(load *plan.Load, step *plan.Step) []*varfile.File {
	var result *loaded
	switch {
	case step == nil:
		result = c.playLoad(load)
	case step.Index < c.Step.Index:
		done := c.performer(step).perform()
		result = &loaded{done.files, done.namesKnown}
	}
	if result == nil || !result.known {
		unknown("the name of the file that %s:%d loads is computed", load.File.Path, load.Node.Line)
	}
	return result.files
}

func (c *Context) promptValue(candidate Candidate) any {
	c.world.tracing.doubt(candidate.Name + " is asked for when the play starts")
	if args, ok := c.world.Project.Lookup(candidate.Value, scoped.PromptLookup); ok {
		if fallback := scoped.Option(args, "default"); fallback != nil {
			return jinja.Str(c.world.renderer.Expression(fallback, true, environment{Context: c}))
		}
	} else if candidate.Value != nil {
		return jinja.Str(c.valueOf(candidate.Value, nil))
	}
	return unknown("%s is asked for when the play starts", candidate.Name)
}

// literal reads a value without evaluating its templates.
func literal(n *yaml.Node) any {
	value, err := jinja.FromYAMLNode(n, func(n *yaml.Node) (any, bool) { return vaulted, source.IsVaulted(n) })
	if err != nil {
		panic(err)
	}
	return value
}

// Literal returns a definition's value as it is written, or nil if it has none.
func (c Candidate) Literal() (value any) {
	if c.Value != nil {
		_ = jinja.Catch(func() { value = jinja.Snapshot(literal(c.Value)) }) // what cannot be read is shown as nothing
	}
	return value
}

// valueOf evaluates a value. The members of a mapping are evaluated when they are read.
func (c *Context) valueOf(n *yaml.Node, from *plan.Load) any {
	if n.Kind == yaml.ScalarNode && n.Tag == "!!str" && isTemplate(n.Value) {
		return c.render(n, from)
	}
	value := c.world.blueprintOf(n).Build(func(n *yaml.Node) any {
		if source.IsVaulted(n) {
			return jinja.Lazy(func() any { return c.vaultedValue(n) })
		}
		return jinja.Lazy(func() any { return c.render(n, from) })
	})
	if lazy, ok := value.(jinja.Lazy); ok {
		return lazy()
	}
	return value
}

// blueprintOf reads a value. A list or mapping is kept, since each read of its variable needs a new one.
func (w *World) blueprintOf(n *yaml.Node) *jinja.Blueprint {
	keeps := w.records() && n.Kind != yaml.ScalarNode
	if keeps {
		if known, ok := w.results.blueprints.Load(n); ok {
			return known.(*jinja.Blueprint)
		}
	}
	blueprint, err := jinja.NewBlueprint(n, func(n *yaml.Node) bool { return source.IsVaulted(n) || isTemplate(n.Value) })
	if err != nil {
		panic(err)
	}
	if keeps {
		w.results.blueprints.Store(n, blueprint)
	}
	return blueprint
}

func (c *Context) vaultedValue(n *yaml.Node) any {
	c.world.notePrivate(true)
	c.world.tracing.doubt(VaultDoubt)
	if c.world.ForSnapshot {
		return VaultedAs(n.Value)
	}
	return vaulted
}

func (c *Context) render(n *yaml.Node, from *plan.Load) (value any) {
	defer c.world.spend(n.Value)()
	template, err := c.world.parseValue(n.Value)
	if err != nil {
		panic(err)
	}
	if n.Tag == "!static" {
		c = c.at(c.Place().Play.Start)
	}
	env := environment{Context: c, from: from}
	if c.world.Unneeded != nil && mayHoldExpr(n.Value) {
		c.ask(topic{kind: unneededScalar, scalar: n})
		env.unneeded = c.world.Unneeded(n, c.Step.Play)
	}
	if c.world.lenient {
		c.world.lenient = false
		defer func() { c.world.lenient = true }()
		result := c.world.trace("", func() any { return jinja.Snapshot(env.template(template, n.Value)) })
		c.world.tracing.Inputs = append(c.world.tracing.Inputs, result.Inputs...)
		if result.Err != nil && c.world.ForSnapshot {
			result.Value = Unresolved
			result.Doubts = append(result.Doubts, result.Err.Error())
			result.Err = nil
		} else if result.Unknown() {
			result.Value = n.Value
			result.Doubts = append(result.Doubts, result.Err.Error())
			result.Err = nil
		}
		return c.world.adopt(result)
	}
	return env.template(template, n.Value)
}

func mayHoldExpr(text string) bool {
	return strings.Contains(text, "{=") || strings.Contains(text, "%=") || strings.Contains(text, "-=")
}
