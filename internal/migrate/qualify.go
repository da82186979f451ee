package migrate

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/facts"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// qualify writes each name with its chain.
func (m *migration) qualify() {
	m.eachTag(func(t *tag) {
		var spellings map[ast.Span]ast.Node
		for _, n := range t.reads {
			if !n.canRename() {
				continue
			}
			if n.loaded {
				n.chain = m.chainFor(n)
			}
			if n.chain != nil && !slices.Equal(n.chain, n.Chain) && (n.Chain != nil || !slices.Equal(n.chain, naked)) {
				if spellings == nil {
					spellings = map[ast.Span]ast.Node{}
				}
				spellings[n.Node.Range()] = m.spell(n, n.chain)
			}
		}
		if spellings == nil {
			return
		}
		t.changed, t.trees = true, slices.Clone(t.trees)
		for i, root := range t.trees {
			t.trees[i] = respelt(root, spellings, false)
		}
	})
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
