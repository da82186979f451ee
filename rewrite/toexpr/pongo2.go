package toexpr

import (
	"errors"
	"go/token"
	"slices"
	"unicode/utf8"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

// A Pongo2Result is a pongo2 expression as a tree that [Print] can write.
type Pongo2Result struct {
	Tree    ast.Node
	Library bool     // stock expr is not enough
	Needs   []string // the filters and functions that the host must supply
}

// Pongo2 translates a pongo2 expression. An error is the reason why it has no exact translation.
func Pongo2(root ast.Node) (Pongo2Result, error) {
	t := pongoTranslator{names: map[string]bool{}}
	for _, name := range ast.All[*ast.Name](root) {
		t.names[name.Name] = true
	}
	tree := ast.Unparen(t.resolved(t.translate(root)).node)
	slices.Sort(t.needs)
	return Pongo2Result{Tree: pongoPipeline(tree), Library: t.library, Needs: slices.Compact(t.needs)}, t.obstacle
}

// pongoKinds is the set of types that a value may have.
type pongoKinds uint16

const (
	pongoNil pongoKinds = 1 << iota
	pongoBool
	pongoInt
	pongoFloat
	pongoString
	pongoComposite // a list, a map, a struct or a time
	pongoByte      // what a position in a string holds; an integer that expr cannot negate
	pongoMethod    // not called yet

	pongoWhole  = pongoInt | pongoByte
	pongoNumber = pongoWhole | pongoFloat
	pongoAny    = pongoNil | pongoBool | pongoInt | pongoFloat | pongoString | pongoComposite
)

type pongoValue struct {
	node  ast.Node
	kinds pongoKinds
}

func (v pongoValue) is(kinds pongoKinds) bool    { return v.kinds&^kinds == 0 }
func (v pongoValue) mayBe(kinds pongoKinds) bool { return v.kinds&kinds != 0 }

type pongoTranslator struct {
	names    map[string]bool
	library  bool
	needs    []string
	obstacle error
}

func (t *pongoTranslator) stockIf(exact bool) { t.library = t.library || !exact }

func (t *pongoTranslator) translate(n ast.Node) pongoValue {
	switch n := n.(type) {
	case *ast.Bool:
		return pongoValue{n, pongoBool}
	case *ast.Int:
		return pongoValue{n, pongoInt}
	case *ast.Float:
		return pongoValue{n, pongoFloat}
	case *ast.String:
		if !utf8.ValidString(n.Value) {
			t.obstacle = errors.New("a string is not UTF-8, and expr cannot spell it")
		}
		return pongoValue{n, pongoString}
	case *ast.Name:
		return pongoValue{t.variable(n.Name), pongoAny}
	case *ast.Paren:
		return pongoBracketed(t.translate(n.X))
	case *ast.Member:
		return t.member(n)
	case *ast.Index:
		return t.index(n)
	case *ast.Call:
		return t.hostCall(n)
	case *ast.Filter:
		return t.filter(n)
	case *ast.Unary:
		return t.unary(n)
	default:
		return t.binary(n.(*ast.Binary))
	}
}

// pongoBracketed keeps the author's brackets, unless what they held has become a call.
func pongoBracketed(x pongoValue) pongoValue {
	if _, call := x.node.(*ast.Call); !call {
		x.node = &ast.Paren{X: x.node}
	}
	return x
}

func (t *pongoTranslator) variable(name string) ast.Node {
	if name == "pongo2" {
		t.obstacle = errors.New("the variable pongo2 describes the engine, and expr has no such thing")
	}
	if _, taken := builtin.Index[name]; IsName(name) && !taken {
		return &ast.Name{Name: name}
	}
	return &ast.Index{X: &ast.Name{Name: "$env"}, Key: &ast.String{Value: name}}
}

func (t *pongoTranslator) member(n *ast.Member) pongoValue {
	t.library = true
	member := pongoValue{&ast.Member{X: t.translate(n.X).node, Name: n.Name}, pongoAny}
	if token.IsExported(n.Name) {
		member.kinds |= pongoMethod
	}
	return member
}

// resolved calls what may be a method, where stock expr would go on with the method itself.
func (t *pongoTranslator) resolved(x pongoValue) pongoValue {
	if x.mayBe(pongoMethod) {
		return t.call("resolve", x.kinds&^pongoMethod, x)
	}
	return x
}

func (t *pongoTranslator) index(n *ast.Index) pongoValue {
	x := t.translate(n.X)
	key := t.translate(n.Key)
	if _, literal := key.node.(*ast.Int); key.mayBe(pongoNumber) && !literal {
		return t.call("item", pongoAny|pongoByte, x, key) // expr counts a negative position from the end
	}
	t.library = true
	return pongoValue{&ast.Index{X: x.node, Key: key.node}, pongoAny | pongoByte}
}

func (t *pongoTranslator) hostCall(n *ast.Call) pongoValue {
	t.library = true
	call := &ast.Call{Func: t.translate(n.Func).node}
	if name, ok := n.Func.(*ast.Name); ok {
		t.needs = append(t.needs, "function "+name.Name)
		if _, plain := call.Func.(*ast.Name); !plain || pongo2.Defines(name.Name) {
			call.Func = &ast.Member{X: &ast.Name{Name: "$env"}, Name: name.Name}
		}
	}
	if member, ok := call.Func.(*ast.Member); ok && !isIdentifier(member.Name) {
		t.obstacle = errors.New("expr cannot call " + member.Name + ", whose name starts with a digit")
	} else if _, indexed := call.Func.(*ast.Index); indexed {
		t.obstacle = errors.New("expr cannot call an item of a list")
	}
	for _, arg := range n.Args {
		call.Args = append(call.Args, t.resolved(t.translate(arg)).node)
	}
	return pongoValue{call, pongoAny | pongoByte}
}

// call applies one of the library's functions or of expr's builtins.
func (t *pongoTranslator) call(name string, result pongoKinds, args ...pongoValue) pongoValue {
	_, stock := builtin.Index[name]
	t.stockIf(stock)
	call := &ast.Call{Func: &ast.Name{Name: name}, Builtin: stock && t.names[name]}
	for _, arg := range args {
		call.Args = append(call.Args, ast.Unparen(arg.node))
	}
	return pongoValue{call, result}
}
