// Package govaluate turns the tree of a govaluate expression into one that means the same in expr,
// and holds the library that some of those need at run time.
//
// The types of the variables are not known. What is known is what each operator accepts: where govaluate
// would fail, the translation is free, so a + b is a sum in a + b > 1 but may join strings in a + b > c.
//
// Package rule reads translations back, so it must learn each new way of saying an operator.
package govaluate

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A Translation is a tree that expr can say.
type Translation struct {
	Tree    ast.Node
	Library bool // whether it needs [Library]
	Plain   bool // whether it comes from [Plain]
	// FindsInts is set if an in may find an int in a list, as only casbin's fork does.
	FindsInts bool
	Reads     []*Read
}

// Functions names the host's functions that the translation calls, in order.
func (t Translation) Functions() []string {
	var names []string
	for _, read := range t.Reads {
		if read.Called && len(read.Path) == 1 {
			names = append(names, read.Path[0])
		}
	}
	slices.Sort(names)
	return names
}

// An Untranslatable is a part of an expression that has no exact form in expr.
type Untranslatable struct {
	ast.Span
	Cause, Detail string
	// Fails is set if govaluate itself fails on the part.
	Fails bool
}

// Translate translates a tree from parse/legacy. casbin chooses the fork's meaning of in.
func Translate(tree ast.Node, casbin bool) (translation Translation, problem *Untranslatable) {
	defer func() {
		if cause := recover(); cause != nil {
			var ours bool
			problem, ours = cause.(*Untranslatable)
			if !ours {
				panic(cause)
			}
		}
	}()
	// The first pass learns what the variables must be, which lets the next write less.
	t := translator{casbin: casbin, names: map[string]bool{}, spellWidening: true}
	for _, name := range ast.All[*ast.Name](tree) {
		t.names[name.Name] = true
	}
	t.pass(tree)
	translation = t.pass(tree)
	if t.spelt > 1 || t.spelt == 1 && translation.Library {
		t.spellWidening = false
		translation = t.pass(tree)
	}
	return translation, nil
}

type translator struct {
	casbin bool
	names  map[string]bool // of variables and functions, which hide builtins
	// ruledOut has, for each variable, the kinds with which the expression is sure to fail. learnt is for the next pass.
	ruledOut, learnt map[string]Kinds
	// spellWidening writes out the library's widen, which is bearable once.
	spellWidening bool

	kinds   map[ast.Node]Kinds
	reads   map[string]*Read
	spelt   int
	outcome Translation
}

func (t *translator) pass(tree ast.Node) Translation {
	t.ruledOut = t.learnt
	t.learnt = map[string]Kinds{}
	t.kinds = map[ast.Node]Kinds{}
	t.reads = map[string]*Read{}
	t.spelt = 0
	t.outcome = Translation{}
	t.outcome.Tree = t.term(tree, use{need: Anything, float: true, certain: true}).node
	return t.outcome
}

// A use is what the surroundings ask of a value.
type use struct {
	need    Kinds // any other kind makes govaluate fail
	likely  Kinds // a hint for the executed check
	float   bool  // a number must be a float64
	signed  bool  // the sign of a zero matters, and an int has none
	base    bool  // it is the -a of -a ** 2, which is written as it stands
	certain bool  // it is evaluated on every run
}

// operand is the use that an operator in the place u makes of an operand.
func (u use) operand(need Kinds) use { return use{need: need, certain: u.certain} }

func (u use) perhaps() use {
	u.certain = false
	return u
}

func (u use) withSign(signed bool) use {
	u.signed = signed
	return u
}

func (u use) like(kinds Kinds) use {
	u.likely = kinds
	return u
}

// A term is a translated part.
type term struct {
	node  ast.Node
	kinds Kinds
	// bits is how large an int it may be, going by variables of ordinary size. It is 0 if it is never an int.
	bits int
	// whole is set if it is sure to be an int.
	whole bool
	// opaque is set if expr's checker cannot tell its type from the text.
	opaque bool
	// mistyped is set if expr's checker may take the type of one branch for that of all.
	mistyped bool
}

func (t *translator) term(n ast.Node, u use) term {
	switch kinds := t.kindsOf(n); {
	case kinds.may(u.need) || isRead(n):
	case kinds == 0:
		panic(alwaysFails(n, "+ takes two numbers, or a string"))
	default:
		panic(alwaysFails(n, fmt.Sprintf("it is %s where %s is needed", kinds, u.need)))
	}
	x := t.form(n, u)
	if u.float {
		x = t.toFloat(x)
	}
	return x
}

func alwaysFails(n ast.Node, detail string) *Untranslatable {
	return &Untranslatable{
		Span:   n.Range(),
		Cause:  "a part fails whenever it is reached, and expr would not compile it",
		Detail: detail,
		Fails:  true,
	}
}

func (t *translator) form(n ast.Node, u use) term {
	switch n := n.(type) {
	case *ast.Float:
		return literal(n.Value)
	case *ast.Time:
		return t.date(n)
	case *ast.Name, *ast.Member:
		return t.variable(n, u)
	case *ast.Call:
		return t.call(n, u)
	case *ast.Tuple:
		return t.tuple(n, use{need: Anything, float: true, signed: true, certain: u.certain})
	case *ast.Paren:
		x := t.term(n.X, u)
		x.node = bracketed(x.node)
		return x
	case *ast.Unary:
		return t.unary(n, u)
	case *ast.Binary:
		return t.binary(n, u)
	default:
		return term{node: n, kinds: t.kindsOf(n)}
	}
}

func (t *translator) unary(n *ast.Unary, u use) term {
	switch n.Op {
	case ast.Not:
		return term{node: &ast.Unary{Op: ast.Not, X: t.term(n.X, u.operand(Bool)).node}, kinds: Bool}
	case ast.BitNot:
		return t.bitwise("bitnot", u, n.X)
	default:
		return t.negate(n, u)
	}
}

var bitFunctions = map[ast.Op]string{ast.BitAnd: "bitand", ast.BitOr: "bitor", ast.BitXor: "bitxor"}

func (t *translator) binary(n *ast.Binary, u use) term {
	switch n.Op {
	case ast.And, ast.Or:
		return boolean(n.Op, t.term(n.Left, u.operand(Bool)).node, t.term(n.Right, u.operand(Bool).perhaps()).node)
	case ast.Equal, ast.NotEqual:
		return t.equal(n, u)
	case ast.Less, ast.LessEqual, ast.Greater, ast.GreaterEqual:
		return t.order(n, u)
	case ast.Matches, ast.NotMatches:
		return t.match(n, u)
	case ast.In:
		return t.in(n, u)
	case ast.Then:
		return t.choose(n, &ast.Nil{}, u)
	case ast.Otherwise, ast.Coalesce:
		return t.coalesce(n, u)
	case ast.Add:
		return t.add(n, u)
	case ast.Subtract, ast.Multiply:
		return t.arithmetic(n, u)
	case ast.Divide, ast.Power:
		return t.fractional(n, u)
	case ast.Remainder:
		return t.remainder(n, u)
	case ast.ShiftLeft, ast.ShiftRight:
		return t.shift(n, u)
	default:
		return t.bitwise(bitFunctions[n.Op], u, n.Left, n.Right)
	}
}

func boolean(op ast.Op, left, right ast.Node) term {
	return term{node: tree.Infix(left, op, right), kinds: Bool}
}

func listOf(items ...ast.Node) *ast.List { return &ast.List{Items: bare(items)} }

func text(value string) ast.Node { return &ast.String{Value: value} }

// bracketed keeps the author's brackets, where they still hold an operator.
func bracketed(n ast.Node) ast.Node {
	switch n.(type) {
	case *ast.Binary, *ast.Unary, *ast.Conditional:
		return &ast.Paren{X: n}
	default:
		return n
	}
}

// bare drops the brackets that a list or a call makes needless.
func bare(nodes []ast.Node) []ast.Node {
	for i, n := range nodes {
		nodes[i] = ast.Unparen(n)
	}
	return nodes
}

// A host may well have one of these variables, even if the expression does not read it.
var likelyVariables = []string{"date", "filter", "type"}

// builtin calls one of expr's functions, as ::name where a variable could hide it.
func (t *translator) builtin(name string, args ...ast.Node) *ast.Call {
	return &ast.Call{
		Func:    &ast.Name{Name: name},
		Args:    bare(args),
		Builtin: t.names[name] || slices.Contains(likelyVariables, name),
	}
}

func (t *translator) library(name string, args ...ast.Node) ast.Node {
	if t.names[name] {
		panic(&Untranslatable{Cause: "a name hides a function of the library", Detail: name})
	}
	t.outcome.Library = true
	return &ast.Call{Func: &ast.Name{Name: name}, Args: bare(args)}
}
