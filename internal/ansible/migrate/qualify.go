package migrate

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// qualify writes each name with its chain. The name itself stays: an extra var hides Host.ansible_x, and never
// Host.facts.x.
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
				spellings[n.Node.Range()] = layout.Place(scoped.Spell(n.Name, n.chain, m.Short), n.Node.Range())
			}
		}
		if spellings == nil {
			return
		}
		t.changed = true
		t.trees = slices.Clone(t.trees)
		for i, root := range t.trees {
			t.trees[i] = respelt(root, spellings, false)
		}
	})
}

// respelt copies a tree with some names replaced. A chain gets brackets where it stands beside an operator.
func respelt(n ast.Node, spellings map[ast.Span]ast.Node, besideOperator bool) ast.Node {
	// A call of str has the span of the name in it.
	if _, isCall := n.(*ast.Call); !isCall && spellings[n.Range()] != nil {
		spelling := spellings[n.Range()]
		if _, chained := spelling.(*ast.Binary); chained && besideOperator {
			return &ast.Paren{Span: n.Range(), X: spelling}
		}
		return spelling
	}
	if index, ok := n.(*ast.Index); ok && scoped.IsHostFacts(spellings[index.X.Range()]) {
		if key, ok := tree.Text(index.Key); ok && !jinjanames.IsDictMethod(key) {
			return &ast.Member{Span: index.Span, X: spellings[index.X.Range()], Name: key}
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
