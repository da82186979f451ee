package jinja

import "github.com/varmigrate/varmigrate/ast"

// A Tag is an output or a statement that has expressions.
type Tag struct {
	ast.Span
	Marks   ast.Marks
	Keyword string // empty for an output
	Exprs   []ast.Node
}

// Tags lists the tags of a template that have expressions, in order.
func Tags(template *ast.Template) []Tag {
	count := 0
	eachTag(template, func(ast.Node) { count++ })
	tags := make([]Tag, 0, count)
	eachTag(template, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Output:
			tags = append(tags, Tag{Span: n.Span, Marks: n.Marks, Exprs: []ast.Node{n.X}})
		case *ast.Statement:
			tags = append(tags, Tag{Span: n.Span, Marks: n.Marks, Keyword: n.Keyword, Exprs: n.Exprs})
		}
	})
	return tags
}

func eachTag(template *ast.Template, visit func(ast.Node)) {
	ast.Walk(template, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Output:
			visit(n)
			return false
		case *ast.Statement:
			if len(n.Exprs) > 0 {
				visit(n)
			}
			return false
		}
		return true
	})
}

// SignAt returns the span of the tag's = sign, which is empty if it has none yet.
func (t Tag) SignAt() ast.Span {
	at := t.Start + len("{{")
	if t.Marks.Left != 0 {
		at++
	}
	if t.Marks.Expr {
		return ast.Span{Start: at, End: at + 1}
	}
	return ast.Span{Start: at, End: at}
}

// FiltersBlock reports whether the tag's expression is filters for its body, as in {% filter upper %}.
func (t Tag) FiltersBlock() bool {
	n := t.Exprs[0]
	for filter, ok := n.(*ast.Filter); ok; filter, ok = n.(*ast.Filter) {
		n = filter.X
	}
	return n == nil
}
