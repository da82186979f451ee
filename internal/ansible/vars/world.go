// Package vars is the model of Ansible's variables: which definitions reach a host at a step of a run, and the values
// that they give.
//
// It runs nothing. What only a run can tell is a [Verdict] that is not sure, or a doubt on a value.
package vars

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A World is a run with the inventory and facts that it is given. It is not safe for concurrent use.
type World struct {
	*plan.Run
	// Release is the one whose rules apply. It starts as the project's.
	Release release.Release
	// FactsOf gives what the setup module would gather on a host with some groups. It may be nil, and may give nil.
	FactsOf func(groups []*inventory.Group) *Facts
	// ForSnapshot asks for values that do not depend on how they are spelt: a vaulted one is a digest of its ciphertext,
	// and an unknown part is [Unresolved].
	// A source that cannot be read is then taken to hide no definition, and a private role shows its variables as a stock
	// one does.
	ForSnapshot bool
	// WithoutComputedNames leaves out the guesses for a set_fact whose name is a template, on any host.
	WithoutComputedNames bool
	// Unneeded, if set, reports whether a play never needs a value. Its names are then read in today's order, as in the
	// compiled tree.
	Unneeded func(scalar *yaml.Node, play *plan.Play) bool
	// Inventories is read when it is first needed, unless the worlds of a project are given one to share.
	Inventories *Inventories

	// OfHosts, if set, reports whether the inventory or the given facts may define a name for any host. Results that
	// read no such name can then be shared more widely.
	OfHosts func(name string) bool

	results *Results
	// number tells the world from the others that share the results.
	number    int64
	common    *commonNames
	spellings *spellings

	plugins []ansible.VarsPlugin

	roles    *roleNames
	extra    []layer
	renderer *render.Renderer
	writers  writers
	definers func() *definers
	doubts   func() doubtIndex
	// gatesAnywhere holds, by index, the gates of each step on a host of which nothing is known.
	gatesAnywhere []atomic.Pointer[[]gate]
	// stages holds the inventory as each task that changes it finds it, as far as that has been worked out.
	stages []*stage

	namespaces  map[string]bool
	contexts    map[string]*contextsOfHost
	roleIndexes map[roleKey]*roleIndex
	groupLayers map[string][]layer
	// lastLayers holds the inventory's variables of the host that was last asked about.
	lastLayers layersOfHost
	playHosts  map[*plan.Play]*playHosts

	// shaped holds what [Secrets.Shaped] has said of short texts.
	shaped map[string]bool
	// runOnce holds the keyword of that name for each step that has been asked about, or nil.
	runOnce map[*plan.Step]*yaml.Node
	// spareLists holds lists of candidates that are no longer in use, for their room.
	spareLists [][]Candidate

	frozen map[frozenKey]*Context

	tracing *Trace
	// lenient is set while a template that cannot be worked out may stay as it is written.
	lenient bool
	// provenance is that of the work under way, and asked the questions that it has put.
	provenance     eval.Provenance
	asked          []*answer
	sweep          int
	settingsDigest eval.Digest
	// listeners counts the evaluations under way that will keep what they have asked.
	listeners int
	depth     int
	budget    int
}

// NewWorld returns the world of a run.
func NewWorld(run *plan.Run, hosts *inventory.Inventory) *World {
	return newWorld(run, hosts, indexRoles(run))
}

func newWorld(run *plan.Run, hosts *inventory.Inventory, roles *roleNames) *World {
	w := &World{
		Run:         run,
		roles:       roles,
		Release:     run.Project.Release,
		stages:      []*stage{{Inventory: hosts}},
		namespaces:  map[string]bool{},
		contexts:    map[string]*contextsOfHost{},
		roleIndexes: map[roleKey]*roleIndex{},
		groupLayers: map[string][]layer{},
		playHosts:   map[*plan.Play]*playHosts{},
		frozen:      map[frozenKey]*Context{},
		tracing:     &Trace{},
		spellings:   &spellings{},
	}
	for _, set := range run.Project.Extra {
		w.extra = append(w.extra, newLayer(set, ExtraVars, ""))
	}
	for _, play := range run.Plays {
		for _, load := range play.Loads {
			w.namespaces[load.Namespace] = true
		}
	}
	w.plugins = PluginsOf(run)
	w.doubts = sync.OnceValue(func() doubtIndex { return indexDoubts(run.Doubts) })
	w.indexWriters()
	delete(w.namespaces, "")
	w.renderer = render.New(w.Reader(), w.templateRules())
	w.definers = sync.OnceValue(func() *definers { return newDefiners(w.Fork()) })
	w.gatesAnywhere = make([]atomic.Pointer[[]gate], len(run.Steps))
	return w
}

// Namespaces lists the names that the run loads files into, in order.
func (w *World) Namespaces() []string { return slices.Sorted(maps.Keys(w.namespaces)) }

// Reader returns the reader of names that knows the run's namespaces.
func (w *World) Reader() scoped.Reader {
	return scoped.Reader{IsNamespace: func(name string) bool { return w.namespaces[name] }}
}

// A Context is a host just before a step.
type Context struct {
	contextKey
	world *World
	// round is set inside the step's own loop.
	round *round
	// templateVars is set while a template file is rendered.
	templateVars *jinja.Mapping

	ownLayers, sharedLayers []layer
	ownRole, publicRoles    *roleIndex

	known    map[string]*Trace
	reading  map[*varfile.Var]bool
	outcome  *outcome
	gateList []gate
	loaded   *loaded
	given    **Facts

	// latestLoaded stands for the loads of the name that [Context.Abridge] is looking for.
	latestLoaded []Candidate

	// unread holds the includes that may have set any name.
	unread     []Candidate
	unreadFrom eval.Provenance
	// earlierRuns is the same for the tasks that set a computed name.
	earlierRuns map[*computedName]earlierRuns

	// strongest holds the commonest answers, by name, and answers all the others.
	strongest map[string]*answer
	answers   map[topic]*answer
	// common holds those that it shares with other hosts and steps.
	common map[string]*answer

	gatesFrom, loadedFrom eval.Provenance

	// rounds holds those of an include.
	rounds     []Round
	roundsFrom eval.Provenance

	// visible holds the keys of the host in hostvars. hidesNames is set if it lacks some that are private.
	visible     []string
	visibleFrom eval.Provenance
	hidesNames  bool
}

type contextKey struct {
	// Host is empty for any host of any inventory. No condition is evaluated then.
	Host string
	Step *plan.Step
	// hostvars is set for the view that hostvars gives.
	hostvars bool
	// hostless is set for what a play works out before it has hosts.
	hostless bool
	// loading is the vars_files entry whose name is being worked out.
	loading *plan.Load
}

// At returns the context of a host at a step.
func (w *World) At(host string, step *plan.Step) *Context {
	return w.context(contextKey{Host: host, Step: step})
}

// Anywhere returns the context of a step on a host of which nothing is known.
func (w *World) Anywhere(step *plan.Step) *Context {
	return &Context{contextKey: contextKey{Step: step}, world: w}
}

// At returns the context of another step on the same host.
func (c *Context) At(step *plan.Step) *Context { return c.world.At(c.Host, step) }

// InHostvars returns the context in which hostvars evaluates a host's variables.
func (c *Context) InHostvars() *Context {
	return &Context{contextKey: contextKey{Host: c.Host, Step: c.Step, hostvars: true}, world: c.world}
}

type contextsOfHost struct {
	// plain holds those of [World.At], which are asked for far more often than the others.
	plain  map[*plan.Step]*Context
	others map[contextKey]*Context
}

func (w *World) context(key contextKey) *Context {
	ofHost := w.contexts[key.Host]
	if ofHost == nil {
		ofHost = &contextsOfHost{map[*plan.Step]*Context{}, map[contextKey]*Context{}}
		w.contexts[key.Host] = ofHost
	}
	if key.isPlain() {
		return contextIn(ofHost.plain, key.Step, w, key)
	}
	return contextIn(ofHost.others, key, w, key)
}

func (k contextKey) isPlain() bool { return !k.hostvars && !k.hostless && k.loading == nil }

func contextIn[K comparable](known map[K]*Context, at K, w *World, key contextKey) *Context {
	c := known[at]
	if c == nil {
		c = &Context{contextKey: key, world: w}
		known[at] = c
	}
	return c
}

func (c *Context) at(step *plan.Step) *Context { return c.world.At(c.Host, step) }

func (c *Context) abstract() bool { return c.Host == "" }

func list(items []string) *jinja.List {
	values := jinja.NewList()
	for _, item := range items {
		values.Items = append(values.Items, item)
	}
	return values
}

// MatchesPattern reports whether a name fits a pattern in which * stands for any text.
func MatchesPattern(pattern, name string) bool {
	first := strings.Index(pattern, ansible.Wildcard)
	last := strings.LastIndex(pattern, ansible.Wildcard)
	if first < 0 {
		return pattern == name
	}
	rest, ok := strings.CutPrefix(name, pattern[:first])
	for part := range strings.SplitSeq(pattern[first:last], ansible.Wildcard) {
		ok = ok && strings.Contains(name, part)
	}
	return ok && strings.HasSuffix(rest, pattern[last+1:])
}
