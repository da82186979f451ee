// Package tojinja turns expr, as exprlib.Jinja runs it, into Jinja.
package tojinja

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// An Error says which part of an expression Jinja cannot express.
type Error struct {
	At     ast.Span
	Reason string
}

// Error gives the reason.
func (e *Error) Error() string { return e.Reason }

// Convert translates an expression that has no scopes in it. isMacro tells which other functions exist.
// It undoes toexpr.FromJinja, but for spellings that mean the same.
func Convert(n ast.Node, isMacro func(name string) bool) (ast.Node, error) {
	return ConvertAsWritten(n, isMacro, "")
}

// ConvertAsWritten is [Convert] for a tree that was parsed from source. It keeps the author's choices, and its result
// is only for [Print].
func ConvertAsWritten(n ast.Node, isMacro func(string) bool, source layout.Text) (converted ast.Node, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	return converter{isMacro: isMacro, source: source}.node(n), nil
}

type converter struct {
	isMacro func(string) bool
	source  layout.Text
	// guarded is set in the subject of a default, where a list filter would turn an undefined element into an undefined
	// whole.
	guarded bool
}

func refuse(at ast.Node, format string, args ...any) ast.Node {
	panic(&Error{At: at.Range(), Reason: fmt.Sprintf(format, args...)})
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

func variable(name string) ast.Node {
	if !isIdentifier(name) || slices.Contains([]string{"true", "false", "none", "True", "False", "None", "not"}, name) {
		return tree.Call("lookup", text("vars"), text(name))
	}
	return &ast.Name{Name: name}
}

func text(value string) ast.Node { return &ast.String{Value: value} }

func filter(x ast.Node, name string, args ...ast.Node) *ast.Filter {
	return &ast.Filter{X: x, Name: name, Args: args}
}

func method(x ast.Node, name string, args ...ast.Node) ast.Node {
	return &ast.Call{Func: &ast.Member{X: x, Name: name}, Args: args}
}

func not(x ast.Node) ast.Node {
	if test, ok := x.(*ast.Test); ok && !test.Negated {
		return &ast.Test{X: test.X, Name: test.Name, Args: test.Args, Negated: true}
	}
	return &ast.Unary{Op: ast.Not, X: x}
}

func (c converter) each(nodes []ast.Node) []ast.Node {
	var converted []ast.Node
	for _, n := range nodes {
		converted = append(converted, c.node(n))
	}
	return converted
}

func (c converter) node(n ast.Node) ast.Node { return c.placed(c.convert(n), n) }

func (c converter) convert(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Nil, *ast.Bool, *ast.Int, *ast.Float, *ast.String:
		return n
	case *ast.Name:
		if n.Name == "$env" {
			refuse(n, "Jinja has no $env; read one variable as $env[name]")
		}
		return variable(n.Name)
	case *ast.Member, *ast.Index:
		return c.access(n)
	case *ast.Call, *ast.Pipe:
		return c.call(n, "")
	case *ast.Unary:
		// The word stays before a test, as in not x is defined.
		if n.Op == ast.Not && c.source.FirstWord(n) != "not" {
			return not(c.node(n.X))
		}
	case *ast.Binary:
		return c.binary(n)
	case *ast.Conditional:
		if n.Then == nil {
			return tree.Infix(c.node(n.Cond), ast.Or, c.node(n.Else))
		}
		if name, args := tree.Called(n.Else); name == jinjanames.Nothing && len(args) == 0 {
			return &ast.Conditional{Cond: c.node(n.Cond), Then: c.node(n.Then)}
		}
		if inner, ok := n.Then.(*ast.Paren); ok && !c.source.Has(inner) {
			return &ast.Conditional{Cond: c.node(n.Cond), Then: c.node(inner.X), Else: c.node(n.Else)}
		}
	case *ast.Paren:
		return c.bracketed(n, "")
	case *ast.Map:
		return c.mapping(n)
	case *ast.Let:
		return c.node(substituted(n))
	case *ast.Slice:
		if n.Optional {
			refuse(n, "Jinja has no ?. before a slice")
		}
	case *ast.Element:
		refuse(n, "Jinja's select and map take only an attribute, a filter or a test of the element")
	case *ast.Sequence, *ast.Bytes:
		refuse(n, "Jinja has no such expression")
	}
	return tree.Rebuild(n, c.node)
}

// substituted returns the body of a let with the value in place of the name.
func substituted(let *ast.Let) ast.Node {
	once(let.Value)
	return tree.Replace(let.Body, func(n ast.Node) ast.Node {
		if name, ok := n.(*ast.Name); ok && name.Name == let.Name {
			return &ast.Paren{X: let.Value}
		}
		return nil
	})
}

// once refuses an expression that may not be evaluated twice.
func once(n ast.Node) {
	for _, call := range ast.All[*ast.Call](n) {
		name, _ := tree.Called(call)
		function, _, _ := jinjanames.FromExpr(name)
		_, hosted := jinjanames.IsGlobal(name)
		if hosted && !isVarnames(call) || function.Hosted || name == jinjanames.Plugin {
			refuse(call, "Jinja would call %s more than once here; put its result in a variable with set", name)
		}
	}
}

func isVarnames(call *ast.Call) bool {
	if len(call.Args) == 0 {
		return false
	}
	plugin, _ := tree.Text(call.Args[0])
	return jinjanames.Short(plugin) == "varnames"
}

func (c converter) access(n ast.Node) ast.Node {
	var owner, key ast.Node
	member, dotted := n.(*ast.Member)
	if dotted {
		owner = member.X
		key = text(member.Name)
	} else {
		owner = n.(*ast.Index).X
		key = n.(*ast.Index).Key
	}
	if root, ok := owner.(*ast.Name); ok && root.Name == "$env" {
		if name, ok := tree.Text(key); ok {
			return variable(name)
		}
		return tree.Call("lookup", text("vars"), c.node(key))
	}
	var access ast.Node
	if dotted && isIdentifier(member.Name) && !jinjanames.IsDictMethod(member.Name) {
		access = &ast.Member{X: c.node(owner), Name: member.Name}
	} else {
		access = &ast.Index{X: c.node(owner), Key: c.node(key)}
	}
	if isOptional(n) {
		return filter(access, "default", &ast.Nil{})
	}
	return access
}

func isOptional(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Member:
		return n.Optional || isOptional(n.X)
	case *ast.Index:
		return n.Optional || isOptional(n.X)
	}
	return false
}
