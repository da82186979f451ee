package passes

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A merger translates a condition. Where only an inexact form exists it notes a doubt and goes on,
// so that there is a suggestion; where none does, it panics with a refusal.
type merger struct {
	*condition
	releases argo.Releases
	style    toexpr.Style
	doubt    *pass.Refusal
	// mayFlip is set if the form is known to give the opposite answer on some ordinary value, so that it is no
	// suggestion.
	mayFlip bool
	// compared holds, by variable, the operands that it is compared with.
	compared map[string][]ast.Node
}

func newMerger(c *condition, releases argo.Releases) *merger {
	style := argoStyle
	style.Words = encodedTwice(c.site)
	return &merger{condition: c, releases: releases, style: style, compared: map[string][]ast.Node{}}
}

func (m *merger) source(n ast.Node) string { return n.Range().In(m.site.Scalar.Value) }

func (m *merger) giveUp(cause string, at ast.Node) {
	panic(&pass.Refusal{Cause: cause, Detail: m.source(at)})
}

func (m *merger) inexact(cause string, at ast.Node) {
	if m.doubt == nil {
		m.doubt = &pass.Refusal{Cause: cause, Detail: m.source(at)}
	}
}

// misleading is inexact for a form that can give the opposite answer.
func (m *merger) misleading(cause string, at ast.Node) {
	m.inexact(cause, at)
	m.mayFlip = true
}

// edits replaces each comparison where it stands, so that the author's brackets and line breaks stay.
func (m *merger) edits() (edits []source.Edit, refused *pass.Refusal) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *pass.Refusal:
			edits = nil
			refused = cause
		default:
			panic(cause)
		}
	}()
	if names := ast.All[*ast.Name](m.tree); m.site.Field == argo.CronCondition && len(names) > 0 {
		m.giveUp("a CronWorkflow's when fails on a bare word", names[0])
	}
	span := m.tree.Range()
	edits = pass.Replacing(ast.Span{Start: span.Start, End: span.Start}, "{{= ")
	edits = append(edits, m.logical(m.tree, 0)...)
	return append(edits, pass.Replacing(ast.Span{Start: span.End, End: span.End}, " }}")...), nil
}

// logical walks the && and || of a condition, which group alike in both languages.
func (m *merger) logical(n ast.Node, parent ast.Op) []source.Edit {
	switch n := n.(type) {
	case *ast.Paren:
		if !isTag(n) {
			return m.logical(n.X, 0)
		}
	case *ast.Unary:
		if _, bracketed := n.X.(*ast.Paren); n.Op == ast.Not && bracketed && !isTag(n.X) {
			return m.logical(n.X, 0)
		}
	case *ast.Binary:
		if n.Op == ast.And || n.Op == ast.Or {
			edits := append(m.logical(n.Left, n.Op), m.connective(n)...)
			return append(edits, m.logical(n.Right, n.Op)...)
		}
	}
	leaf := m.boolean(n)
	joined, isBinary := leaf.(*ast.Binary)
	if _, chooses := leaf.(*ast.Conditional); parent != 0 && chooses ||
		parent == ast.And && isBinary && joined.Op == ast.Or {
		leaf = &ast.Paren{X: leaf}
	}
	return pass.Replacing(n.Range(), toexpr.Print(leaf, m.style))
}

func (m *merger) connective(n *ast.Binary) []source.Edit {
	gap := ast.Span{Start: n.Left.Range().End, End: n.Right.Range().Start}
	written := gap.In(m.site.Scalar.Value)
	oneLine := m.style.Words || m.site.Field == argo.CronCondition
	if before, after, _ := strings.Cut(written, strings.TrimSpace(written)); before != "" && after != "" && !oneLine {
		return nil
	}
	blank := &ast.Name{}
	return pass.Replacing(gap, toexpr.Print(binary(n.Op, blank, blank), m.style))
}

func isTag(n ast.Node) bool {
	_, ok := ast.Unparen(n).(*ast.Tag)
	return ok
}

func binary(op ast.Op, left, right ast.Node) *ast.Binary {
	return &ast.Binary{Op: op, Left: left, Right: right}
}

func call(function string, args ...ast.Node) *ast.Call {
	return &ast.Call{Func: read(function), Args: args}
}
