package toexpr

import (
	"fmt"
	"strings"
	"testing"

	exprast "github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/expr"
)

func anyTree(t *rapid.T, depth int, inPredicate bool) ast.Node {
	sub := func() ast.Node { return anyTree(t, depth-1, inPredicate) }
	maybe := func() ast.Node {
		if rapid.Bool().Draw(t, "present") {
			return sub()
		}
		return nil
	}
	word := func() string {
		return rapid.SampledFrom([]string{"a", "b", "in", "not", "a-b", "1x", ""}).Draw(t, "word")
	}
	if depth == 0 {
		leaves := []ast.Node{
			&ast.Name{Name: "a"}, &ast.Name{Name: "b"}, &ast.Nil{}, &ast.Bool{Value: true}, &ast.Bytes{Value: "\xff\"a"},
			&ast.Int{Value: rapid.Int64Range(-1<<62, 1<<62).Draw(t, "int")},
			&ast.Float{Value: rapid.Float64().Draw(t, "float")},
			&ast.String{Value: rapid.String().Draw(t, "string")},
		}
		if inPredicate {
			leaves = append(leaves, &ast.Element{}, &ast.Element{Name: "index"})
		}
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	forms := []func() ast.Node{
		func() ast.Node { return &ast.Paren{X: sub()} },
		func() ast.Node { return &ast.Conditional{Cond: sub(), Then: maybe(), Else: sub()} },
		func() ast.Node {
			return &ast.Chain{Operands: []ast.Node{sub(), sub(), sub()}, Ops: []ast.Op{ast.Less, ast.GreaterEqual}}
		},
		func() ast.Node {
			return &ast.Member{X: sub(), Name: word(), Optional: rapid.Bool().Draw(t, "optional")}
		},
		func() ast.Node { return &ast.Index{X: sub(), Key: sub()} },
		func() ast.Node { return &ast.Slice{X: sub(), From: maybe(), To: maybe()} },
		func() ast.Node {
			return &ast.Call{Func: &ast.Name{Name: "len"}, Args: []ast.Node{sub()}, Builtin: true}
		},
		func() ast.Node {
			return &ast.Call{Func: &ast.Member{X: sub(), Name: "m"}, Args: []ast.Node{sub(), sub()}}
		},
		func() ast.Node { return &ast.Pipe{X: sub(), Call: &ast.Call{Func: &ast.Name{Name: "f"}}} },
		func() ast.Node {
			return &ast.Pipe{
				X:    sub(),
				Call: &ast.Call{Func: &ast.Name{Name: "map"}, Args: []ast.Node{anyTree(t, depth-1, true)}},
			}
		},
		func() ast.Node { return &ast.List{Items: []ast.Node{sub(), sub()}} },
		func() ast.Node {
			return &ast.Map{Pairs: []ast.Pair{{Key: sub(), Value: sub()}, {Key: &ast.String{Value: word()}, Value: sub()}}}
		},
		func() ast.Node { return &ast.Let{Name: "v", Value: sub(), Body: sub()} },
		func() ast.Node { return &ast.Sequence{Items: []ast.Node{sub(), sub()}} },
	}
	if rapid.Bool().Draw(t, "form") {
		return rapid.SampledFrom(forms).Draw(t, "form")()
	}
	return anyOperation(t, sub)
}

func group[T any](head string, shape func(T) string, parts ...T) string {
	for _, part := range parts {
		head += " " + shape(part)
	}
	return "(" + head + ")"
}

// shape writes our tree the way expr's parser represents it: without brackets, pipes, chains or negative literals.
func shape(n ast.Node) string {
	switch n := n.(type) {
	case nil:
		return "_"
	case *ast.Paren:
		return shape(n.X)
	case *ast.Nil:
		return "nil"
	case *ast.Bool:
		return fmt.Sprint(n.Value)
	case *ast.Int:
		return signed(fmt.Sprintf("%di", n.Value))
	case *ast.Float:
		return signed(fmt.Sprintf("%gf", n.Value))
	case *ast.String:
		return fmt.Sprintf("%q", n.Value)
	case *ast.Bytes:
		return fmt.Sprintf("b%q", n.Value)
	case *ast.Name:
		return n.Name
	case *ast.Element:
		return "#" + n.Name
	case *ast.Unary:
		return group(row(n.Op).Token, shape, n.X)
	case *ast.Binary:
		if positive, negated := strings.CutPrefix(row(n.Op).Token, "not "); negated {
			return "(! " + group(positive, shape, n.Left, n.Right) + ")"
		}
		return group(row(n.Op).Token, shape, n.Left, n.Right)
	case *ast.Chain:
		return group[ast.Node](
			"&&",
			shape,
			&ast.Binary{
				Op:    n.Ops[0],
				Left:  n.Operands[0],
				Right: n.Operands[1],
			},
			&ast.Binary{Op: n.Ops[1], Left: n.Operands[1], Right: n.Operands[2]},
		)
	case *ast.Conditional:
		if n.Then == nil {
			return group("?", shape, n.Cond, n.Cond, n.Else)
		}
		return group("?", shape, n.Cond, n.Then, n.Else)
	case *ast.Member:
		return group[ast.Node](fmt.Sprint("member ", n.Optional), shape, n.X, &ast.String{Value: n.Name})
	case *ast.Index:
		return group(fmt.Sprint("member ", n.Optional), shape, n.X, n.Key)
	case *ast.Slice:
		return group("slice", shape, n.X, n.From, n.To)
	case *ast.Call:
		return group(shape(n.Func), shape, n.Args...)
	case *ast.Pipe:
		return group(shape(n.Call.Func), shape, append([]ast.Node{n.X}, n.Call.Args...)...)
	case *ast.List:
		return group("list", shape, n.Items...)
	case *ast.Map:
		return group("map", func(pair ast.Pair) string { return group("pair", shape, pair.Key, pair.Value) }, n.Pairs...)
	case *ast.Let:
		return group("let "+n.Name, shape, n.Value, n.Body)
	default:
		return group(";", shape, n.(*ast.Sequence).Items...)
	}
}

func signed(number string) string {
	if size, negative := strings.CutPrefix(number, "-"); negative {
		return "(- " + size + ")"
	}
	return number
}

func exprShape(n exprast.Node) string {
	symbol := strings.NewReplacer("and", "&&", "or", "||", "not", "!").Replace
	switch n := n.(type) {
	case nil:
		return "_"
	case *exprast.ChainNode:
		return exprShape(n.Node)
	case *exprast.PredicateNode:
		return exprShape(n.Node)
	case *exprast.IntegerNode:
		return fmt.Sprintf("%di", n.Value)
	case *exprast.FloatNode:
		return fmt.Sprintf("%gf", n.Value)
	case *exprast.BytesNode:
		return fmt.Sprintf("b%q", n.Value)
	case *exprast.UnaryNode:
		return group(symbol(n.Operator), exprShape, n.Node)
	case *exprast.BinaryNode:
		return group(symbol(n.Operator), exprShape, n.Left, n.Right)
	case *exprast.ConditionalNode:
		return group("?", exprShape, n.Cond, n.Exp1, n.Exp2)
	case *exprast.MemberNode:
		return group(fmt.Sprint("member ", n.Optional), exprShape, n.Node, n.Property)
	case *exprast.SliceNode:
		return group("slice", exprShape, n.Node, n.From, n.To)
	case *exprast.CallNode:
		return group(exprShape(n.Callee), exprShape, n.Arguments...)
	case *exprast.BuiltinNode:
		return group(n.Name, exprShape, n.Arguments...)
	case *exprast.ArrayNode:
		return group("list", exprShape, n.Nodes...)
	case *exprast.MapNode:
		return group("map", exprShape, n.Pairs...)
	case *exprast.PairNode:
		return group("pair", exprShape, n.Key, n.Value)
	case *exprast.VariableDeclaratorNode:
		return group("let "+n.Name, exprShape, n.Value, n.Expr)
	case *exprast.SequenceNode:
		return group(";", exprShape, n.Nodes...)
	default:
		return n.String()
	}
}

func TestExprReadsBackTheTreeThatWasPrinted(t *testing.T) {
	seeded.Check(t, 10_000, func(t *rapid.T) {
		tree := anyTree(t, rapid.IntRange(0, 4).Draw(t, "depth"), false)
		style := Style{SingleQuotes: rapid.Bool().Draw(t, "single"), Words: rapid.Bool().Draw(t, "words")}
		text := Print(tree, style)
		parsed, err := parser.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if got, want := exprShape(parsed.Node), shape(tree); got != want {
			t.Fatalf("%s\n got %s\nwant %s", text, got, want)
		}

		ours, err := expr.Parse(text)
		if err != nil || shape(ours) != shape(tree) || Print(ours, style) != text {
			t.Fatalf("%s: our parser gives %s, %v", text, shape(ours), err)
		}
		if span := ours.Range(); span != (ast.Span{End: len(text)}) {
			t.Fatalf("%s: the root covers %v", text, span)
		}
	})
}

func operatorTree(t *rapid.T, depth int) ast.Node {
	if depth == 0 {
		return &ast.Name{Name: rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "name")}
	}
	return anyOperation(t, func() ast.Node { return operatorTree(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) })
}

func anyOperation(t *rapid.T, sub func() ast.Node) ast.Node {
	operator := rapid.SampledFrom(operators).Draw(t, "operator")
	if operator.Prefix {
		return &ast.Unary{Op: operator.Op, X: sub()}
	}
	return &ast.Binary{Op: operator.Op, Left: sub(), Right: sub()}
}

func TestEveryAddedBracketIsNeeded(t *testing.T) {
	seeded.Check(t, 5_000, func(t *rapid.T) {
		tree := operatorTree(t, 3)
		text := Print(tree, Style{})
		printed, _ := expr.Parse(text)
		for _, paren := range ast.All[*ast.Paren](printed) {
			without := text[:paren.Start] + paren.X.Range().In(text) + text[paren.End:]
			if parsed, err := parser.Parse(without); err == nil && exprShape(parsed.Node) == shape(tree) {
				t.Fatalf("%s means the same as %s", text, without)
			}
		}
	})
}

func TestPrintsWhatTheAuthorWrote(t *testing.T) {
	for text, want := range map[string]string{
		"(a * b) + ((c))":                 "(a * b) + ((c))",
		"xs|filter({#.é>0x10})|map(#.n)":  "xs | filter(.é > 16) | map(.n)",
		"if a {1} else if b {2} else {3}": "a ? 1 : b ? 2 : 3",
		"{a: {'b c': 1.0}} // note":       `{a: {"b c": 1.0} }`,
		"a not in b and not c":            "a not in b && !c",
	} {
		tree, err := expr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Print(tree, Style{}); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
