package toexpr

import (
	"errors"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

// pongoResults holds what the filters give, where that is not always a string. With input, it may also be the operand
// itself.
var pongoResults = map[string]struct {
	kinds pongoKinds
	input bool
}{
	"add":             {kinds: pongoInt | pongoFloat | pongoString},
	"center":          {pongoString, true},
	"default":         {input: true},
	"default_if_none": {input: true},
	"divisibleby":     {kinds: pongoBool},
	"first":           {kinds: pongoAny},
	"float":           {kinds: pongoFloat},
	"floatformat":     {kinds: pongoInt | pongoString},
	"get_digit":       {pongoByte, true},
	"integer":         {kinds: pongoInt},
	"join":            {pongoString, true},
	"last":            {kinds: pongoAny},
	"length":          {kinds: pongoInt},
	"length_is":       {kinds: pongoBool},
	"linebreaks":      {pongoString, true},
	"make_list":       {kinds: pongoComposite},
	"safe":            {input: true},
	"slice":           {input: true},
	"split":           {kinds: pongoComposite},
	"wordcount":       {kinds: pongoInt},
	"wordwrap":        {pongoString, true},
}

func (t *pongoTranslator) filter(n *ast.Filter) pongoValue {
	operands := []pongoValue{t.translate(n.X)}
	argument := pongoValue{&ast.Nil{}, pongoNil}
	if len(n.Args) > 0 {
		argument = t.translate(n.Args[0])
		operands = append(operands, argument)
	}
	if n.Name == "random" {
		t.obstacle = errors.New("the filter random has no fixed result, so a translation cannot be checked")
	}
	function, known := pongo2.Filters[n.Name]
	if !known {
		t.needs = append(t.needs, "filter "+n.Name)
		name := pongoValue{&ast.String{Value: n.Name}, pongoString}
		plugin := t.call("plugin", pongoAny, append([]pongoValue{name}, operands[1:]...)...)
		return pongoValue{&ast.Pipe{X: operands[0].node, Call: plugin.node.(*ast.Call)}, pongoAny}
	}
	result := pongoResult(n.Name, operands[0], argument)
	if plain, ok := t.plainFilter(n, operands[0], argument, result); ok {
		return plain
	}
	return t.call(function, result, operands...)
}

func pongoResult(filter string, x, argument pongoValue) pongoKinds {
	result, listed := pongoResults[filter]
	switch {
	case !listed:
		return pongoString
	case filter == "default" || filter == "default_if_none":
		return (x.kinds&^pongoNil | argument.kinds) &^ pongoMethod
	case (filter == "join" || filter == "first" || filter == "last") && (pongoIsSplit(x) || x.is(pongoString)):
		return pongoString
	case result.input:
		return result.kinds | x.kinds&^pongoMethod
	default:
		return result.kinds
	}
}

// plainFilter says a filter with expr's operators and builtins, where they agree with it.
func (t *pongoTranslator) plainFilter(n *ast.Filter, x, argument pongoValue, result pongoKinds) (pongoValue, bool) {
	texts := x.is(pongoString) && argument.is(pongoString)
	separator := argument
	if len(n.Args) == 0 {
		separator = pongoEmptyString
	}
	switch name := n.Name; {
	case name == "upper" || name == "lower" || name == "length":
		t.stockIf(x.is(pongoString))
		return t.call(pongo2.Filters[name], result, x), true
	case name == "float":
		t.stockIf(x.is(pongoNumber))
		return t.call("float", result, x), true
	case name == "integer" && x.is(pongoNumber):
		return t.call("int", result, x), true
	case name == "split" || name == "join":
		t.stockIf(texts && name == "split")
		return t.call(name, result, x, separator), true
	case name == "cut":
		t.stockIf(texts)
		return t.call("replace", result, x, separator, pongoEmptyString), true
	case (name == "first" || name == "last") && pongoIsSplit(x):
		return t.call(name, result, x), true
	case name == "length_is" && argument.is(pongoInt):
		t.stockIf(x.is(pongoString))
		return pongoInfix(ast.Equal, t.call("len", pongoInt, x), argument, pongoBool), true
	case name == "divisibleby" && pongoIsPositive(argument):
		return pongoInfix(ast.Equal, t.arithmetic(ast.Remainder, x, argument), pongoInteger(0), pongoBool), true
	case name == "add" &&
		(x.is(pongoString) || argument.is(pongoString) || x.is(pongoNumber) && argument.is(pongoNumber)):
		return t.arithmetic(ast.Add, x, argument), true
	case name == "default_if_none" && x.mayBe(pongoNil) && len(n.Args) > 0 && len(ast.All[*ast.Filter](n.Args[0])) == 0:
		return pongoInfix(ast.Coalesce, t.resolved(x), t.resolved(argument), result), true
	default:
		return pongoValue{}, false
	}
}

// pongoIsSplit reports whether x is sure to be a list of one or more strings.
func pongoIsSplit(x pongoValue) bool {
	call, ok := x.node.(*ast.Call)
	if !ok || pongoCallee(call) != "split" {
		return false
	}
	separator, literal := call.Args[1].(*ast.String)
	return literal && separator.Value != ""
}

func pongoCallee(call *ast.Call) string {
	if name, ok := call.Func.(*ast.Name); ok {
		return name.Name
	}
	return ""
}

// pongoPipeline keeps the order of a chain of filters that is the whole expression.
//
//	lower(replace(title, " ", ""))     title | replace(" ", "") | lower()
func pongoPipeline(n ast.Node) ast.Node {
	var stages []*ast.Call
	head := n
	for {
		if pipe, ok := head.(*ast.Pipe); ok {
			stages = append(stages, pipe.Call)
			head = pipe.X
		} else if call, ok := head.(*ast.Call); ok && !call.Builtin && pongoIsFilter(pongoCallee(call)) {
			stages = append(stages, &ast.Call{Func: call.Func, Args: call.Args[1:]})
			head = call.Args[0]
		} else {
			break
		}
	}
	if len(stages) < 2 {
		return n
	}
	for _, stage := range slices.Backward(stages) {
		head = &ast.Pipe{X: head, Call: stage}
	}
	return head
}

func pongoIsFilter(function string) bool {
	for _, name := range pongo2.Filters {
		if name == function {
			return true
		}
	}
	return slices.Contains([]string{"first", "last", "int", "replace"}, function)
}
