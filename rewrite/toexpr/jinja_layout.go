package toexpr

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
)

// This file holds the choices that a translation makes only if it has the original's text.

func (t *jinjaTranslator) keepsLayout() bool { return t.source != "" }

// placed gives a translation the span of its original.
func (t *jinjaTranslator) placed(translated, original ast.Node) ast.Node {
	if !t.keepsLayout() {
		return translated
	}
	return layout.Place(translated, original.Range())
}

// branch translates what stands between brackets or is a part of a conditional.
func (t *jinjaTranslator) branch(n ast.Node) ast.Node {
	if t.keepsLayout() {
		return t.alone(n)
	}
	return t.operand(n)
}

// unbracketed drops the brackets around what becomes an argument, unless they hold line breaks or spaces.
func (t *jinjaTranslator) unbracketed(n ast.Node) ast.Node {
	if paren, ok := n.(*ast.Paren); ok && t.keepsLayout() {
		if _, isTuple := paren.X.(*ast.Tuple); isTuple || !t.source.IsTight(paren, paren.X) {
			return n
		}
	}
	return ast.Unparen(n)
}

// noteLeading finds the filter that an expression with operators starts with. Only there can a pipe do without
// brackets. A lone filter still becomes a call if a later one must, since bool(a) && bool(b) reads better than a mix.
func (t *jinjaTranslator) noteLeading(n ast.Node) {
	operands := operandsOf(n)
	filter, ok := operands[0].(*ast.Filter)
	if !ok {
		return
	}
	stage, _ := t.source.StageOf(filter, filter.X)
	hasOthers := slices.ContainsFunc(operands[1:], func(operand ast.Node) bool {
		for unary, ok := operand.(*ast.Unary); ok; unary, ok = operand.(*ast.Unary) {
			operand = unary.X
		}
		_, isFilter := operand.(*ast.Filter)
		return isFilter
	})
	if !hasOthers || !stage.IsUsual() || filter.Name == jinjanames.ShortDefault {
		t.leading = filter
	}
}

// operandsOf lists what the operators of n join, where those stay operators in expr.
func operandsOf(n ast.Node) []ast.Node {
	if pair, ok := n.(*ast.Binary); ok && pair.Op != ast.Concat && operatorFunctions[pair.Op] == "" {
		return append(operandsOf(pair.Left), operandsOf(pair.Right)...)
	}
	return []ast.Node{n}
}

// pipeline writes a chain in the author's order. Beside an operator, where a pipe needs brackets, one filter on one
// line becomes a call.
func (t *jinjaTranslator) pipeline(subject ast.Node, stages []stage, alone bool) ast.Node {
	if only := stages[0]; len(stages) == 1 && !alone {
		if upToName := (ast.Span{Start: only.Start, End: only.call.Start}); !layout.Breaks(t.source.Of(upToName)) {
			call := withSubject(t.argument(subject), only.call)
			call.Span = only.Span
			return call
		}
	}
	pipe := t.subject(subject)
	for _, s := range stages {
		pipe = &ast.Pipe{Span: s.Span, X: pipe, Call: s.call}
	}
	return pipe
}

// subject translates what a pipe starts from. The brackets of (a // b) | int go, as the operator becomes a call.
func (t *jinjaTranslator) subject(n ast.Node) ast.Node {
	translated := t.operand(n)
	if negated, ok := translated.(*ast.Unary); ok {
		if _, ofPipe := negated.X.(*ast.Pipe); ofPipe { // !(a | defined()) | int() could be misread
			return &ast.Paren{Span: negated.Span, X: negated}
		}
	}
	if paren, ok := n.(*ast.Paren); ok && t.source.IsTight(paren, paren.X) {
		if _, wasOperator := paren.X.(*ast.Binary); wasOperator {
			if call, ok := ast.Unparen(translated).(*ast.Call); ok {
				call.Span = paren.Span
				return call
			}
		}
	}
	return translated
}

// keepsList reports whether a list filter after a map or a selection stays, although expr has no need of it. It stays
// where compile would not write one by itself, and where it has a layout of its own.
func (t *jinjaTranslator) keepsList(list *ast.Filter) bool {
	if !t.keepsLayout() {
		return false
	}
	stage, _ := t.source.StageOf(list, list.X)
	return t.guarded[list] || t.iterated[list] || !stage.IsUsual()
}

// breaksArguments reports whether a line ends within a filter's brackets. A predicate would have no place for that.
func (t *jinjaTranslator) breaksArguments(filter *ast.Filter) bool {
	stage, _ := t.source.StageOf(filter, filter.X)
	return layout.Breaks(t.source.Of(stage))
}

// noteIterated notes the filter whose result goes to another that takes no list before it.
func (t *jinjaTranslator) noteIterated(consumer *ast.Filter) {
	if inner, ok := ast.Unparen(consumer.X).(*ast.Filter); ok && t.keepsLayout() && jinjanames.Iterates(consumer.Name) {
		if t.iterated == nil {
			t.iterated = map[*ast.Filter]bool{}
		}
		t.iterated[inner] = true
	}
}

// tested translates x is name. A test that starts a line becomes a stage of a pipe, which can start one too.
func (t *jinjaTranslator) tested(n *ast.Test) ast.Node {
	if !t.keepsLayout() {
		return t.test(ast.Unparen(t.operand(n.X)), n.Name, n.Args, n.Negated)
	}
	var test ast.Node
	if layout.Breaks(t.source.Trailing(n, n.X)) {
		call := t.test(t.branch(n.X), n.Name, n.Args, false).(*ast.Call)
		stage := &ast.Call{Span: ast.Span{Start: n.X.Range().End, End: n.End}, Func: call.Func, Args: call.Args[1:]}
		test = &ast.Pipe{Span: n.Span, X: call.Args[0], Call: stage}
	} else {
		test = t.placed(t.test(t.argument(n.X), n.Name, n.Args, false), n)
	}
	if n.Negated {
		return negation(test)
	}
	return test
}

// converted translates an operand of ~ that is no string. The brackets of str stand for the author's, so a lone filter
// that had none becomes a call.
func (t *jinjaTranslator) converted(n ast.Node) ast.Node {
	if _, isFilter := n.(*ast.Filter); isFilter && t.keepsLayout() {
		return t.placed(callNamed("str", t.operand(n)), n)
	}
	return t.placed(callNamed("str", t.alone(ast.Unparen(n))), n)
}
