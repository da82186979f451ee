package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/facts"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/reach"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A naming holds what a read means before any pass has run: for each of its views, the definitions that may win.
type naming struct {
	*reach.Read
	meanings [][]*vars.Candidate
}

var naked = []scoped.Source{{}}

func (m *migration) noteMeanings() {
	for _, read := range m.Reads {
		n := &naming{Read: read}
		m.names[read] = n
		for _, view := range read.Views {
			n.meanings = append(n.meanings, view.Under(read.Name, read.Chain))
			for _, c := range view.All {
				if c.Load != nil && !c.Guess {
					m.index(c.Load.Node, read)
				}
				if c.Private() {
					m.index(c.Via.Call.Task.Node, read)
				}
			}
		}
	}
}

// keeps reports whether a chain gives the read its meaning everywhere.
func (n *naming) keeps(chain []scoped.Source) bool {
	for i, view := range n.Views {
		if !reach.Same(n.meanings[i], view.Under(n.Name, chain)) {
			return false
		}
	}
	return true
}

// canRename reports whether the read's tag will be expr, and may be edited.
func (m *migration) canRename(read *reach.Read) bool {
	t := m.tagOf[read]
	return t != nil && t.refusal == nil && t.listed && !read.Fixed
}

// stillHolds reports whether a read can be given its meaning, now that something has changed.
func (m *migration) stillHolds(read *reach.Read) bool {
	if m.canRename(read) {
		return m.chainFor(read) != nil
	}
	return m.names[read].keeps(read.Chain)
}

// chainFor chooses how a name is written. It returns nil if no chain keeps its meaning.
func (m *migration) chainFor(read *reach.Read) []scoped.Source {
	n := m.names[read]
	if len(read.Chain) > 0 && !read.Naked() && n.keeps(read.Chain) {
		return read.Chain
	}
	fits := func(chain []scoped.Source) bool {
		return !slices.ContainsFunc(chain, func(from scoped.Source) bool {
			return from != scoped.Source{} && (read.MaybeLocal || !scoped.Qualifiable(from, read.Name))
		}) && n.keeps(chain)
	}
	if scope, ok := m.onlyScope(n); ok && m.Names && !m.OnlyChanged && fits([]scoped.Source{{Scope: scope}}) {
		return []scoped.Source{{Scope: scope}}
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

// chainsOf lists the chains that start with some of the sources, shortest first. All but the whole one fall back on the bare name.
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
	role := m.Project.RoleOf(n.Site.File)
	for i, view := range n.Views {
		// The users of a published role may define a name in any scope, so only what the role surely defines is its own.
		if last := len(n.meanings[i]) - 1; role != nil && role.Published() && (last < 0 || !n.meanings[i][last].Always() && !vars.IsFact(n.Name)) {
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

// sourcesOf lists the scopes and namespaces of the definitions that may win, in an order that fits every view if one does.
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
			sources, at = slices.Insert(sources, place, from), place+1
		}
	}
	return sources
}

func (m *migration) sourceOf(n *naming, view reach.View, c *vars.Candidate) scoped.Source {
	switch {
	case c.Namespace() == "" || !m.mayNameNamespace(n.Read, view, c):
		return scoped.Source{Scope: c.Level.Scope()}
	case c.Step == nil:
		return scoped.Source{Scope: scoped.Play, Namespace: c.Namespace()}
	}
	return scoped.Source{Namespace: c.Namespace()}
}

// refuseUnnameable leaves a tag in Jinja if one of its names has no scoped form.
func (m *migration) refuseUnnameable() {
	for _, t := range m.tags {
		for _, read := range t.reads {
			if t.refusal == nil && !t.Marks.Expr && !m.stillHolds(read) {
				t.refusal = m.whyUnnameable(m.names[read])
			}
		}
	}
}

func (m *migration) whyUnnameable(n *naming) *Refusal {
	var places []string
	for i, view := range n.Views {
		if reach.Same(n.meanings[i], view.Under(n.Name, naked)) {
			continue
		}
		if at := slices.IndexFunc(n.meanings[i], (*vars.Candidate).Private); at >= 0 {
			return &Refusal{"it reads a role's variable from outside, and that role cannot be made public here", n.Name + " of " + n.meanings[i][at].Owner}
		}
		for _, c := range n.meanings[i] {
			if !slices.Contains(places, placeOf(c)) {
				places = append(places, placeOf(c))
			}
		}
		if len(places) > 2 {
			break
		}
	}
	return &Refusal{
		"no order of scopes picks today's winner everywhere; give one of the definitions another name",
		n.Name + " may come from " + strings.Join(places[:min(4, len(places))], ", or "),
	}
}

func placeOf(c *vars.Candidate) string {
	if c.File.Path == "" {
		return c.Level.String()
	}
	return fmt.Sprintf("%s at %s:%d", c.Level, c.File.Path, c.Line)
}

// qualify writes each name with its chain.
func (m *migration) qualify() {
	for _, t := range m.tags {
		spellings := map[ast.Span]ast.Node{}
		for _, read := range t.reads {
			if !m.canRename(read) {
				continue
			}
			if chain := m.chainFor(read); chain != nil && !slices.Equal(chain, read.Chain) && (read.Chain != nil || !slices.Equal(chain, naked)) {
				spellings[read.Node.Range()] = m.spell(m.names[read], chain)
			}
		}
		if len(spellings) == 0 {
			continue
		}
		t.changed, t.trees = true, slices.Clone(t.trees)
		for i, root := range t.trees {
			t.trees[i] = respelt(root, spellings, false)
		}
	}
}

func (m *migration) spell(n *naming, chain []scoped.Source) ast.Node {
	short, isFact := strings.CutPrefix(n.Name, "ansible_")
	for _, view := range n.Views {
		isFact = isFact && view.At.InjectsFacts() && !slices.ContainsFunc(view.All, func(c *vars.Candidate) bool { return !c.Guess && c.Level != vars.Fact })
	}
	if isFact && facts.IsFact(short) && n.Name != scoped.LocalFacts && len(m.Definitions[n.Name])+len(m.Definitions[scoped.Facts]) == 0 && chain[0].Scope == scoped.Host {
		return &ast.Member{X: scoped.Spell(scoped.Facts, chain, m.Short), Name: short}
	}
	return scoped.Spell(n.Name, chain, m.Short)
}

// respelt copies a tree with some names replaced. A chain gets brackets where it stands beside an operator.
func respelt(n ast.Node, spellings map[ast.Span]ast.Node, besideOperator bool) ast.Node {
	if spelling := spellings[n.Range()]; spelling != nil {
		if _, chained := spelling.(*ast.Binary); chained && besideOperator {
			return &ast.Paren{X: spelling}
		}
		return spelling
	}
	if index, ok := n.(*ast.Index); ok && scoped.IsHostFacts(spellings[index.X.Range()]) {
		if key, ok := tree.Text(index.Key); ok && !jinjanames.IsDictMethod(key) {
			return &ast.Member{X: spellings[index.X.Range()], Name: key}
		}
	}
	switch n.(type) {
	case *ast.Binary, *ast.Unary, *ast.Chain, *ast.Conditional, *ast.Pipe:
		besideOperator = true
	default:
		besideOperator = false
	}
	return tree.Rebuild(n, func(child ast.Node) ast.Node { return respelt(child, spellings, besideOperator) })
}
