package scoped

import (
	"github.com/varmigrate/varmigrate/ast"
)

// bindings holds the names that a block of a template has set for itself. nil holds none.
type bindings struct {
	own   map[string]binding
	outer *bindings
}

func (b *bindings) of(name string) binding {
	for ; b != nil; b = b.outer {
		if how := b.own[name]; how != 0 {
			return how
		}
	}
	return 0
}

func (b *bindings) set(name string, how binding) {
	if b.own == nil {
		b.own = map[string]binding{}
	}
	b.own[name] = how
}

type binding int

const (
	local binding = iota + 1
	maybeLocal
)

func (b *bindings) bind(how binding, targets ...ast.Node) {
	for _, target := range targets {
		switch target := target.(type) {
		case *ast.Keyword:
			b.set(target.Name, how)
		case *ast.Member: // an attribute of a namespace object
		default:
			for _, name := range ast.All[*ast.Name](target) {
				b.set(name.Name, how)
			}
		}
	}
}

func (b *bindings) with(how binding, targets ...ast.Node) *bindings {
	inner := &bindings{outer: b}
	inner.bind(how, targets...)
	return inner
}

// AllInTemplate lists the references of a template in order. Names that it sets itself are left out.
func (r Reader) AllInTemplate(template *ast.Template) []Reference {
	w := templateWalker{Reader: r, found: make([]Reference, 0, len(template.Parts)/2)}
	w.body(template.Parts, &bindings{})
	return w.found
}

// InTemplate gives the references of a template by the expression that holds them.
func (r Reader) InTemplate(template *ast.Template) map[ast.Node][]Reference {
	byRoot := map[ast.Node][]Reference{}
	for _, reference := range r.AllInTemplate(template) {
		byRoot[reference.Root] = append(byRoot[reference.Root], reference)
	}
	return byRoot
}

type templateWalker struct {
	Reader
	found []Reference
}

func (w *templateWalker) read(isExpr bool, bound *bindings, expressions ...ast.Node) {
	for _, n := range expressions {
		w.found = w.expression(w.found, n, isExpr, bound)
	}
}

func (w *templateWalker) body(parts []ast.Node, bound *bindings) {
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Output:
			w.read(part.Expr, bound, part.X)
		case *ast.Statement:
			w.read(part.Expr, bound, part.Exprs...)
			bound.bind(local, part.Binds...)
		case *ast.Block:
			w.block(part, bound)
		}
	}
}

func (w *templateWalker) block(block *ast.Block, bound *bindings) {
	first := block.Clauses[0].Tag
	if first.Keyword == "if" {
		w.branches(block, bound)
		return
	}
	inner := bound.with(local, first.Binds...)
	switch first.Keyword {
	case "for":
		inner.set("loop", local)
		w.read(first.Expr, bound, first.Exprs[0])
		w.read(first.Expr, inner, first.Exprs[1:]...)
	case "macro", "call":
		for _, name := range []string{"caller", "varargs", "kwargs"} {
			inner.set(name, local)
		}
		bound.set(first.Name, local)
		w.read(first.Expr, inner, first.Exprs...)
	default:
		w.read(first.Expr, bound, first.Exprs...)
	}
	w.body(block.Clauses[0].Body, inner)
	for _, otherwise := range block.Clauses[1:] {
		w.body(otherwise.Body, &bindings{outer: bound})
	}
	if first.Keyword != "for" && first.Keyword != "with" && first.Keyword != "macro" && first.Keyword != "call" {
		bound.bind(local, first.Binds...)
	}
}

// branches walks an if. It opens no scope, so what some of its branches set may be set after it.
func (w *templateWalker) branches(block *ast.Block, bound *bindings) {
	setIn := map[string]int{}
	for _, clause := range block.Clauses {
		w.read(clause.Tag.Expr, bound, clause.Tag.Exprs...)
		inner := &bindings{outer: bound}
		w.body(clause.Body, inner)
		for name, how := range inner.own {
			sure := setIn[name]
			if how == local {
				sure++
			}
			setIn[name] = sure
		}
	}
	for name, sure := range setIn {
		if sure == len(block.Clauses) && block.Clauses[sure-1].Tag.Keyword == "else" {
			bound.set(name, local)
		} else if bound.of(name) == 0 {
			bound.set(name, maybeLocal)
		}
	}
}
