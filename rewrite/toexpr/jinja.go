package toexpr

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
)

// A JinjaError says which part of a Jinja expression has no exact form in expr, and why.
type JinjaError struct {
	At     ast.Span
	Reason string
}

// Error gives the reason.
func (e *JinjaError) Error() string { return e.Reason }

// FromJinja translates a Jinja expression to a tree that [Print] accepts, and that runs with exprlib.Jinja.
// It also lists the filters, tests, lookups and functions that the host must supply. An error is a [*JinjaError].
//
//	x is defined and x | length > 0                        defined(x) && len(x) > 0
//	'on' if n > 1 else 'off'                               n > 1 ? "on" : "off"
//	host ~ ':' ~ port                                      str(host) + ":" + str(port)
//	users | selectattr('admin') | map(attribute='name')    users | filter(.admin) | map(.name)
//
// A name, and a member or index that is spelt as before, keeps its span.
func FromJinja(n ast.Node) (translated ast.Node, needs []string, err error) { return fromJinja(n, "") }

func fromJinja(n ast.Node, source layout.Text) (translated ast.Node, needs []string, err error) {
	defer catchRefusal(&err)
	markupIn(n)
	t := &jinjaTranslator{source: source, guarded: guardedFilters(n), dumped: dumpedFilters(n)}
	translated = t.alone(n)
	slices.Sort(t.needs)
	return translated, slices.Compact(t.needs), nil
}

func catchRefusal(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *JinjaError:
		*err = cause
	default:
		panic(cause)
	}
}

type jinjaTranslator struct {
	needs           []string
	guarded, dumped map[*ast.Filter]bool

	// source is the original's text, if its layout is to be kept. The other two are set only then.
	source   layout.Text
	iterated map[*ast.Filter]bool
	leading  *ast.Filter
}

func (*jinjaTranslator) refuse(at ast.Node, format string, args ...any) ast.Node {
	panic(&JinjaError{At: at.Range(), Reason: fmt.Sprintf(format, args...)})
}

func callNamed(name string, args ...ast.Node) *ast.Call {
	return &ast.Call{Func: &ast.Name{Name: name}, Args: args}
}

// alone translates what stands by itself, as a whole expression or an argument does. Only there does a pipe read well.
func (t *jinjaTranslator) alone(n ast.Node) ast.Node {
	if filter, ok := n.(*ast.Filter); ok {
		return t.filters(filter, true)
	}
	if _, ok := n.(*ast.Binary); ok && t.keepsLayout() {
		t.noteLeading(n)
	}
	return t.operand(n)
}

// argument is alone where the call's own brackets make the author's needless.
func (t *jinjaTranslator) argument(n ast.Node) ast.Node { return t.alone(t.unbracketed(n)) }

func (t *jinjaTranslator) each(nodes []ast.Node) []ast.Node {
	var translated []ast.Node
	for _, n := range nodes {
		translated = append(translated, t.alone(n))
	}
	return translated
}

func (t *jinjaTranslator) operand(n ast.Node) ast.Node { return t.placed(t.translate(n), n) }

func (t *jinjaTranslator) translate(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Nil, *ast.Bool, *ast.Int:
		return n
	case *ast.String:
		if !utf8.ValidString(n.Value) {
			t.refuse(n, "a string is not UTF-8, and expr cannot spell it")
		}
		return n
	case *ast.Float:
		if math.IsInf(n.Value, 0) {
			t.refuse(n, "expr has no literal for an infinite number")
		}
		return n
	case *ast.BigInt:
		return t.refuse(n, "expr has no integers beyond 64 bits")
	case *ast.Name:
		if !IsName(n.Name) {
			return &ast.Index{Span: n.Span, X: &ast.Name{Name: "$env"}, Key: &ast.String{Value: n.Name}}
		}
		return &ast.Name{Span: n.Span, Name: n.Name}
	case *ast.Paren:
		return t.bracketed(n)
	case *ast.List:
		return &ast.List{Items: t.each(n.Items)}
	case *ast.Tuple:
		return callNamed(jinjanames.Tuple, t.each(n.Items)...)
	case *ast.Map:
		mapping := &ast.Map{}
		for _, pair := range n.Pairs {
			mapping.Pairs = append(mapping.Pairs, ast.Pair{Key: t.key(pair.Key), Value: t.alone(pair.Value)})
		}
		return mapping
	case *ast.Member:
		if jinjanames.IsDictMethod(n.Name) {
			return callNamed(jinjanames.Attribute, t.argument(n.X), &ast.String{Value: n.Name})
		}
		return &ast.Member{Span: n.Span, X: t.operand(n.X), Name: n.Name}
	case *ast.Index:
		return &ast.Index{Span: n.Span, X: t.operand(n.X), Key: t.alone(n.Key)}
	case *ast.Slice:
		return t.slice(n)
	case *ast.Call:
		return t.call(n)
	case *ast.Filter:
		return t.filters(n, n == t.leading)
	case *ast.Test:
		return t.tested(n)
	case *ast.Unary:
		if n.Op == ast.Not {
			return negation(t.operand(n.X))
		}
		return &ast.Unary{Op: n.Op, X: t.operand(n.X)}
	case *ast.Binary:
		return t.binary(n)
	case *ast.Chain:
		return t.chain(n)
	case *ast.Conditional:
		return t.conditional(n)
	default:
		return t.refuse(n, "expr cannot spread a list or a mapping into arguments")
	}
}

func (t *jinjaTranslator) key(n ast.Node) ast.Node {
	if t.keepsLayout() {
		return t.alone(n)
	}
	return t.argument(n)
}

// bracketed drops the brackets that only Jinja needed, around what is now a call, unless the layout is kept.
func (t *jinjaTranslator) bracketed(n *ast.Paren) ast.Node {
	if tuple, ok := n.X.(*ast.Tuple); ok {
		return t.translate(tuple)
	}
	inner := t.branch(n.X)
	_, wasCall := n.X.(*ast.Call)
	if _, isCall := inner.(*ast.Call); isCall && !wasCall && !t.keepsLayout() {
		return inner
	}
	return &ast.Paren{X: inner}
}

// negation brackets any operator, since !a * b would be right but misread.
func negation(x ast.Node) ast.Node {
	if _, ok := x.(*ast.Binary); ok {
		x = &ast.Paren{Span: x.Range(), X: x}
	}
	return &ast.Unary{Op: ast.Not, X: x}
}

func (t *jinjaTranslator) conditional(n *ast.Conditional) ast.Node {
	choice := &ast.Conditional{Cond: t.branch(n.Cond), Then: t.branch(n.Then), Else: callNamed(jinjanames.Nothing)}
	if n.Else != nil {
		choice.Else = t.branch(n.Else)
	}
	if _, nested := choice.Then.(*ast.Conditional); nested {
		choice.Then = &ast.Paren{Span: choice.Then.Range(), X: choice.Then}
	}
	return choice
}

func (t *jinjaTranslator) slice(n *ast.Slice) ast.Node {
	if n.X == nil {
		t.refuse(n, "expr has no slice among several indexes")
	}
	bounds := []ast.Node{n.From, n.To, n.Step}
	for len(bounds) > 0 && bounds[len(bounds)-1] == nil {
		bounds = bounds[:len(bounds)-1]
	}
	call := callNamed(jinjanames.SliceOf, t.argument(n.X))
	for _, bound := range bounds {
		if bound == nil {
			bound = &ast.Nil{}
		}
		call.Args = append(call.Args, t.argument(bound))
	}
	return call
}

func (t *jinjaTranslator) call(n *ast.Call) ast.Node {
	switch callee := n.Func.(type) {
	case *ast.Member:
		method := t.placed(&ast.Member{X: t.operand(callee.X), Name: callee.Name}, callee)
		return &ast.Call{Func: method, Args: t.arguments(n.Args)}
	case *ast.Name:
		global, hosted := jinjanames.IsGlobal(callee.Name)
		_, _, inLibrary := jinjanames.FromExpr(callee.Name)
		_, inExpr := builtin.Index[callee.Name]
		if !global && (inLibrary || inExpr || jinjanames.IsSyntax(callee.Name) || !IsName(callee.Name)) {
			t.refuse(callee, "in expr the name %s is taken by a function; rename the macro", callee.Name)
		}
		if plugin, ok := firstString(n.Args); ok && jinjanames.IsLookup(callee.Name) {
			t.needs = append(t.needs, "lookup "+plugin)
		} else if hosted || !global {
			t.needs = append(t.needs, "function "+callee.Name)
		}
		return callNamed(callee.Name, t.arguments(n.Args)...)
	default:
		if function, ok := saltFunction(callee); ok {
			t.needs = append(t.needs, "function salt['"+function+"']")
		}
		return callNamed(jinjanames.Invoke, append([]ast.Node{t.argument(callee)}, t.arguments(n.Args)...)...)
	}
}

func saltFunction(callee ast.Node) (string, bool) {
	if index, ok := callee.(*ast.Index); ok {
		if owner, ok := index.X.(*ast.Name); ok && owner.Name == "salt" {
			return firstString([]ast.Node{index.Key})
		}
	}
	return "", false
}

func firstString(args []ast.Node) (string, bool) {
	if len(args) > 0 {
		if text, ok := args[0].(*ast.String); ok {
			return text.Value, true
		}
	}
	return "", false
}

// arguments gathers the keyword arguments into a last one, named({...}).
func (t *jinjaTranslator) arguments(args []ast.Node) []ast.Node {
	var translated []ast.Node
	named := &ast.Map{}
	for _, arg := range args {
		if keyword, ok := arg.(*ast.Keyword); ok {
			key := &ast.String{Value: keyword.Name}
			if t.source.Has(keyword) {
				key.Span = ast.Span{Start: keyword.Start, End: keyword.Start + len(keyword.Name)}
			}
			named.Pairs = append(named.Pairs, ast.Pair{Key: key, Value: t.alone(keyword.Value)})
		} else {
			translated = append(translated, t.alone(arg))
		}
	}
	if len(named.Pairs) > 0 {
		all := layout.Joining(named.Pairs[0].Key, args[len(args)-1])
		translated = append(translated, t.placed(callNamed(jinjanames.Named, named), all))
	}
	return translated
}
