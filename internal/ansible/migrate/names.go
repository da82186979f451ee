package migrate

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A naming holds what a read means before any pass has run: for each of its views, the definitions that may win.
type naming struct {
	*reach.Read
	meanings [][]*vars.Candidate
	tag      *tag
	// role and inInventory are of the file that it is written in.
	role        *ansible.Role
	inInventory bool
	// dependsOn holds where the loads and role entries are written that the passes may change under it, and wonBy those
	// of the loads that may win.
	dependsOn, wonBy []*yaml.Node
	loaded           bool
	// chain is how it was to be written before any load was converted.
	chain   []scoped.Source
	inTrial trialResult
}

var naked = []scoped.Source{{}}

func (m *migration) noteMeanings() {
	parallel.Each(m.Reads, func(i int, read *reach.Read) { m.namings[i] = m.newNaming(read) })
	seen := vars.SeenLoads{}
	for i := range m.namings {
		n := &m.namings[i]
		for _, node := range n.dependsOn {
			m.byNode[node] = append(m.byNode[node], n)
		}
		for _, node := range n.wonBy {
			m.mayWinAt[node] = append(m.mayWinAt[node], n)
		}
		m.noteContested(n, seen)
	}
}

// A nodeSet holds each node once, in the order in which they came.
type nodeSet struct {
	nodes []*yaml.Node
	// has is made once there are many.
	has map[*yaml.Node]bool
}

func (s *nodeSet) add(node *yaml.Node) {
	const few = 16
	if s.has[node] || slices.Contains(s.nodes[:min(few, len(s.nodes))], node) {
		return
	}
	if len(s.nodes) == few {
		s.has = map[*yaml.Node]bool{}
	}
	if s.has != nil {
		s.has[node] = true
	}
	s.nodes = append(s.nodes, node)
}

func (m *migration) newNaming(read *reach.Read) naming {
	f := read.Site.File
	n := naming{Read: read, meanings: make([][]*vars.Candidate, len(read.Views)), role: m.roles[f]}
	var dependsOn, wonBy nodeSet
	for i, view := range read.Views {
		n.meanings[i] = view.Under(read.Name, read.Chain)
		for _, c := range view.All {
			n.loaded = n.loaded || c.Load != nil
			if c.Load != nil && !c.Guess {
				dependsOn.add(c.Load.Node)
			}
			if c.Private() {
				dependsOn.add(c.Via.Call.Task.Node)
			}
		}
		for _, c := range n.meanings[i] {
			if c.Load != nil {
				wonBy.add(c.Load.Node)
			}
		}
	}
	n.dependsOn = dependsOn.nodes
	n.wonBy = wonBy.nodes
	n.inInventory = n.loaded &&
		(m.Project.Kind(f) == ansible.InventoryFile || strings.Contains(f.Abs, "group_vars") || strings.Contains(f.Abs, "host_vars"))
	return n
}

// keeps reports whether a chain gives the read its meaning everywhere.
func (n *naming) keeps(chain []scoped.Source) bool {
	for i, view := range n.Views {
		if !view.Gives(n.Name, chain, n.meanings[i]) {
			return false
		}
	}
	return true
}

// isSurelyDefined reports whether the read has a value everywhere. A template that is evaluated late may give none.
func (n *naming) isSurelyDefined() bool {
	isLate := func(c *vars.Candidate) bool {
		return c.Level != vars.SetFact && c.Value != nil && ansible.Templated(source.Text(c.Value))
	}
	return len(n.meanings) > 0 && !slices.ContainsFunc(n.meanings, func(winners []*vars.Candidate) bool {
		return !slices.ContainsFunc(winners, (*vars.Candidate).Always) || slices.ContainsFunc(winners, isLate)
	})
}

// hasPlayBehindSet reports whether a value of the play stands in where a task has not set the name. Every chain that
// says so puts Host before Play, and with it the inventory.
func (n *naming) hasPlayBehindSet() bool {
	return slices.ContainsFunc(n.meanings, func(winners []*vars.Candidate) bool {
		set := slices.IndexFunc(winners, func(c *vars.Candidate) bool {
			return c.Level == vars.SetFact || c.Level == vars.Register
		})
		return set >= 0 && slices.ContainsFunc(winners[set:], func(c *vars.Candidate) bool {
			return c.Level.Scope() == scoped.Play
		})
	})
}

// canRename reports whether the read's tag will be expr, and may be edited.
func (n *naming) canRename() bool {
	return n.tag != nil && n.tag.refusal == nil && n.tag.listed && !n.Fixed
}

// stillHolds reports whether a read can be given its meaning, now that something has changed.
func (m *migration) stillHolds(n *naming) bool {
	if n.canRename() {
		return m.chainFor(n) != nil
	}
	return n.keeps(n.Chain)
}

// chainFor chooses how a name is written. It returns nil if no chain keeps its meaning.
func (m *migration) chainFor(n *naming) []scoped.Source {
	if len(n.Chain) > 0 && !n.Naked() && n.keeps(n.Chain) {
		return n.Chain
	}
	fits := func(chain []scoped.Source) bool {
		return !slices.ContainsFunc(chain, func(from scoped.Source) bool {
			return from != scoped.Source{} && (n.MaybeLocal || !scoped.Qualifiable(from, n.Name))
		}) && n.keeps(chain)
	}
	if m.Names && !m.OnlyChanged {
		if chain := m.fullChain(n); chain != nil && fits(chain) {
			return chain
		}
	}
	if fits(naked) {
		return naked
	}
	sources := m.sourcesOf(n)
	choices := chainsOf(sources)
	// A scope that is absent from the views in which others win may still have to come before them.
	for i := 1; i < len(sources); i++ {
		choices = append(choices, chainsOf(slices.Concat(sources[i:i+1], sources[:i], sources[i+1:]))...)
	}
	if at := slices.IndexFunc(choices, fits); at >= 0 {
		return choices[at]
	}
	return nil
}

// fullChain gives the chain that says where a name comes from, or nil if it stays naked.
// An inventory that is not seen here may define the name too. That loses to a value of the play, and stands in where
// there is none.
func (m *migration) fullChain(n *naming) []scoped.Source {
	scope, single := m.onlyScope(n)
	if single && scope != scoped.Play {
		return []scoped.Source{{Scope: scope}}
	}
	ofPlay := func(c *vars.Candidate) bool {
		return c.Level.Scope() == scoped.Play && c.Level != vars.LoopVar && !c.Enclosed()
	}
	somewhere := false
	everywhere := true
	for _, meaning := range n.meanings {
		somewhere = somewhere || slices.ContainsFunc(meaning, ofPlay)
		everywhere = everywhere &&
			slices.ContainsFunc(meaning, func(c *vars.Candidate) bool { return ofPlay(c) && c.Always() })
	}
	switch {
	case everywhere && (somewhere || single):
		return []scoped.Source{{Scope: scoped.Play}}
	case somewhere && (n.role == nil ||
		!n.role.Published()): // a published role is compiled without its users' inventories
		return []scoped.Source{{Scope: scoped.Play}, {}}
	}
	return nil
}

// chainsOf lists the chains that start with some of the sources, shortest first. All but the whole one fall back on the
// bare name.
func chainsOf(sources []scoped.Source) [][]scoped.Source {
	var chains [][]scoped.Source
	for i := 1; i < len(sources); i++ {
		chains = append(chains, slices.Concat(sources[:i], naked))
	}
	if len(sources) > 0 {
		chains = append(chains, sources)
	}
	return chains
}

// onlyScope returns the scope in which all of a name's definitions lie, if that is not Defaults.
func (m *migration) onlyScope(n *naming) (scoped.Scope, bool) {
	if n.Own {
		return scoped.Host, true
	}
	var scope scoped.Scope
	extra := false
	for i, view := range n.Views {
		// The users of a published role may define a name in any scope, so only what the role surely defines is its own.
		last := len(n.meanings[i]) - 1
		isOwn := last >= 0 && (n.meanings[i][last].Always() || vars.IsFact(n.Name))
		if !isOwn && n.role != nil && n.role.Published() {
			return "", false
		}
		for _, c := range view.All {
			switch {
			case c.Level == vars.ExtraVars:
				extra = extra || !c.Guess
			case c.Guess || c.Never():
			case c.Level == vars.LoopVar || c.Enclosed() || scope != "" && scope != c.Level.Scope():
				return "", false
			default:
				scope = c.Level.Scope()
			}
		}
	}
	if scope == "" && extra {
		return scoped.Global, true
	}
	return scope, scope != "" && scope != scoped.Defaults
}

// sourcesOf lists the scopes and namespaces of the definitions that may win, in an order that fits every view if one
// does.
func (m *migration) sourcesOf(n *naming) []scoped.Source {
	var sources []scoped.Source
	for i, meaning := range n.meanings {
		at := 0
		for j, c := range meaning {
			from := m.sourceOf(n, n.Views[i], c)
			if known := slices.Index(sources, from); known >= 0 {
				at = max(at, known+1)
				continue
			}
			// It goes as late as this view allows.
			place := len(sources)
			for _, later := range meaning[j+1:] {
				if known := slices.Index(sources, m.sourceOf(n, n.Views[i], later)); known >= at {
					place = min(place, known)
				}
			}
			if from.Namespace != "" {
				place = at
			}
			sources = slices.Insert(sources, place, from)
			at = place + 1
		}
	}
	return sources
}

func (m *migration) sourceOf(n *naming, view reach.View, c *vars.Candidate) scoped.Source {
	switch {
	case c.Namespace() == "" || !m.mayNameNamespace(n, view, c):
		return scoped.Source{Scope: c.Level.Scope()}
	case c.Step == nil:
		return scoped.Source{Scope: scoped.Play, Namespace: c.Namespace()}
	}
	return scoped.Source{Namespace: c.Namespace()}
}

// refuseUnnameable leaves a tag in Jinja if one of its names has no scoped form.
func (m *migration) refuseUnnameable() {
	m.eachTag(func(t *tag) {
		for _, n := range t.reads {
			if n.canRename() {
				n.chain = m.chainFor(n)
			}
			if t.refusal == nil && !t.Marks.Expr && n.chain == nil && !m.stillHolds(n) {
				t.refusal = m.whyUnnameable(n)
			}
			if t.refusal == nil && !t.Marks.Expr && len(m.Project.Inventories) == 0 && n.hasPlayBehindSet() {
				t.refusal = &Refusal{
					"a task may replace the play's value, and in expr the unseen inventory would too; name it with -i",
					n.Name,
				}
			}
		}
	})
}

func (m *migration) whyUnnameable(n *naming) *Refusal {
	var places []string
	for i, view := range n.Views {
		if view.Gives(n.Name, naked, n.meanings[i]) {
			continue
		}
		if at := slices.IndexFunc(n.meanings[i], (*vars.Candidate).Private); at >= 0 {
			return &Refusal{
				"it reads a role's variable from outside, and that role cannot be made public here",
				n.Name + " of " + n.meanings[i][at].Owner,
			}
		}
		for _, c := range n.meanings[i] {
			if len(places) < 4 && !slices.Contains(places, placeOf(c)) {
				places = append(places, placeOf(c))
			}
		}
		if len(places) > 2 {
			break
		}
	}
	return &Refusal{
		"no order of scopes picks today's winner everywhere; give one of the definitions another name",
		n.Name + " may come from " + strings.Join(places, ", or "),
	}
}

func placeOf(c *vars.Candidate) string {
	if c.File.Path == "" {
		return c.Level.String()
	}
	return fmt.Sprintf("%s at %s:%d", c.Level, c.File.Path, c.Line)
}
