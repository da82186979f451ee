package rule

import (
	"reflect"
	"strings"
	"time"

	exprast "github.com/expr-lang/expr/ast"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// idiom recognises the longer ways in which a translation says a short thing. Users have stored those, so none of
// these may be dropped. It gives nil for any other node.
func (r reader) idiom(n exprast.Node) ast.Node {
	switch n := n.(type) {
	case *exprast.ConditionalNode:
		return widening(n)
	case *exprast.BinaryNode:
		return r.divisibility(n)
	case *exprast.BuiltinNode:
		return r.anyEqual(n)
	case *exprast.CallNode:
		return date(n)
	default:
		return nil
	}
}

// onlyArgument gives the x of name(x), or nil.
func onlyArgument(n exprast.Node, name string) exprast.Node {
	if called, args := callOf(n); called == name && len(args) == 1 {
		return args[0]
	}
	return nil
}

// operandsOf gives both sides of an operator, or nil twice.
func operandsOf(n exprast.Node, operator string) (left, right exprast.Node) {
	if binary, ok := n.(*exprast.BinaryNode); ok && binary.Operator == operator {
		return binary.Left, binary.Right
	}
	return nil, nil
}

// textsOf gives the values of nodes that are all strings, or nil.
func textsOf(nodes []exprast.Node) (texts []string) {
	for _, n := range nodes {
		text, ok := n.(*exprast.StringNode)
		if !ok {
			return nil
		}
		texts = append(texts, text.Value)
	}
	return texts
}

func isPath(n exprast.Node, path ast.Node) bool {
	return path != nil && reflect.DeepEqual(readPath(n), path)
}

func isElement(n exprast.Node) bool {
	element, ok := n.(*exprast.PointerNode)
	return ok && element.Name == ""
}

// testedForInt gives the x of ::type(x) in ["int", "uint"], or nil.
func testedForInt(n exprast.Node) exprast.Node {
	left, right := operandsOf(n, "in")
	_, isBuiltin := left.(*exprast.BuiltinNode)
	list, isList := right.(*exprast.ArrayNode)
	if !isBuiltin || !isList || !reflect.DeepEqual(textsOf(list.Nodes), []string{"int", "uint"}) {
		return nil
	}
	return onlyArgument(left, "type")
}

// widening reads ::type(x) in ["int", "uint"] ? float(x) : x as x.
func widening(n *exprast.ConditionalNode) ast.Node {
	x := readPath(testedForInt(n.Cond))
	if !isPath(onlyArgument(n.Exp1, "float"), x) || !isPath(n.Exp2, x) {
		return nil
	}
	return x
}

// divisibility reads x == 3 * int(x / 3) as x % 3 == 0.
func (r reader) divisibility(n *exprast.BinaryNode) ast.Node {
	if n.Operator != "==" && n.Operator != "!=" {
		return nil
	}
	x := readPath(n.Left)
	factor, quotient := operandsOf(n.Right, "*")
	dividend, divisor := operandsOf(onlyArgument(quotient, "int"), "/")
	first, firstIsWhole := factor.(*exprast.IntegerNode)
	second, secondIsWhole := divisor.(*exprast.IntegerNode)
	if !firstIsWhole || !secondIsWhole || first.Value != second.Value || !isPath(dividend, x) || !r.isOwn(quotient) {
		return nil
	}
	remainder := tree.Infix(x, ast.Remainder, &ast.Float{Value: float64(first.Value)})
	return tree.Infix(remainder, valueOps[n.Operator].op, &ast.Float{})
}

// predicateOf takes apart name(list, predicate), or gives nil twice.
func predicateOf(n exprast.Node, name string) (list, predicate exprast.Node) {
	if called, args := callOf(n); called == name && len(args) == 2 {
		if body, ok := args[1].(*exprast.PredicateNode); ok {
			return args[0], body.Node
		}
	}
	return nil, nil
}

// anyEqual reads any(["a", "b", "c"], # == x) as x in ["a", "b", "c"].
func (r reader) anyEqual(n *exprast.BuiltinNode) ast.Node {
	items, predicate := predicateOf(n, "any")
	element, needle := operandsOf(predicate, "==")
	x := readPath(needle)
	list, isList := items.(*exprast.ArrayNode)
	if !isList || textsOf(list.Nodes) == nil || !isElement(element) || x == nil {
		return nil
	}
	return tree.Infix(x, ast.In, r.list(list))
}

// searchedList gives the list after in without what stock expr needs around it: ["a", "b"][:], and
// ::filter(list, ::type(#) not in ["int", "uint"]).
func (r reader) searchedList(n exprast.Node) exprast.Node {
	if slice, ok := n.(*exprast.SliceNode); ok && slice.From == nil && slice.To == nil {
		return slice.Node
	}
	list, predicate := predicateOf(n, "filter")
	negation, ok := predicate.(*exprast.UnaryNode)
	if ok && negation.Operator == "not" && isElement(testedForInt(negation.Node)) && !r.Casbin {
		return list
	}
	return n
}

// date reads date("2024-01-02").Unix(), also with a layout and "Local", as seconds in the host's zone.
// govaluate has no dot after a call, so this date is never the host's.
func date(n *exprast.CallNode) ast.Node {
	method, ok := n.Callee.(*exprast.MemberNode)
	if !ok || len(n.Arguments) > 0 {
		return nil
	}
	name, args := callOf(method.Node)
	if name != "date" || !reflect.DeepEqual(textsOf([]exprast.Node{method.Property}), []string{"Unix"}) {
		return nil
	}
	var layouts []string
	texts := textsOf(args)
	switch {
	case len(texts) == 1:
		layouts = govaluate.UsualDateLayouts
	case len(texts) == 2 && strings.Contains(texts[1], "07"), len(texts) == 3 && texts[2] == "Local":
		layouts = texts[1:2]
	}
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, texts[0], time.Local); err == nil {
			return &ast.Float{Value: float64(moment.Unix())}
		}
	}
	return nil
}
