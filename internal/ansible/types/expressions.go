package types

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

func table(rows map[Kind]string) map[string]Kind {
	byName := map[string]Kind{}
	for kind, names := range rows {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}

var (
	ofFilter = table(map[Kind]string{
		Boolean: "bool",
		Number:  "length count int float abs round wordcount",
		List: `list select reject selectattr rejectattr map sort unique flatten difference intersect union symmetric_difference
			regex_findall split dict2items zip product`,
		Mapping:     "combine items2dict",
		Text | Null: "regex_search",
	})
	ofMethod = table(map[Kind]string{
		Boolean: "startswith endswith isdigit isalpha isalnum",
		Number:  "find rfind count index",
		Text:    "strip lstrip rstrip lower upper replace join format",
		List:    "split splitlines keys values",
	})
	ofResult = table(map[Kind]string{
		Boolean: "changed failed skipped",
		Number:  "rc",
		Text:    "stdout stderr",
		List:    "stdout_lines stderr_lines results files",
	})
	ofLookup = table(map[Kind]string{Text: "env file pipe password"})

	speltBooleans = strings.Fields("yes on true 1 no off false 0")
)

// of gives the kind of an expression. ofRead knows that of each node which reads a variable.
func (in *Inferrer) of(n ast.Node, ofRead func(ast.Node) (Kind, bool)) Kind {
	n = ast.Unparen(n)
	if kind, ok := ofRead(n); ok {
		return kind
	}
	of := func(n ast.Node) Kind { return in.of(n, ofRead) }
	switch n := n.(type) {
	case *ast.Nil:
		return Null
	case *ast.Bool, *ast.Chain, *ast.Test:
		return Boolean
	case *ast.Int, *ast.Float:
		return Number
	case *ast.String:
		return ofString(n.Value)
	case *ast.List, *ast.Tuple:
		return List
	case *ast.Map:
		return Mapping
	case *ast.Unary:
		if n.Op == ast.Not {
			return Boolean
		}
		return Number
	case *ast.Binary:
		return ofOperator(n, of)
	case *ast.Conditional:
		if n.Then != nil && n.Else != nil {
			return of(n.Then) | of(n.Else)
		}
	case *ast.Member, *ast.Index:
		if owner, key, ok := tree.Keyed(n); ok && of(owner) == Result {
			return cmp.Or(ofResult[key], Unknown)
		}
	case *ast.Filter, *ast.Call, *ast.Pipe:
		return ofCall(n, of)
	}
	return Unknown
}

func ofString(text string) Kind {
	switch {
	case text == "":
		return Empty
	case slices.Contains(speltBooleans, strings.ToLower(text)):
		return Spelt
	}
	return Text
}

func ofOperator(n *ast.Binary, of func(ast.Node) Kind) Kind {
	switch op := n.Op; {
	case op == ast.Or:
		return of(n.Left)&^(Null|Empty) | of(n.Right)
	case op == ast.And || op == ast.Coalesce:
		return of(n.Left) | of(n.Right)
	case ast.Equal <= op && op <= ast.NotEndsWith:
		return Boolean
	case op == ast.Concat:
		return Text
	case op == ast.Add || op == ast.Multiply || op == ast.Modulo:
		switch both := of(n.Left) | of(n.Right); {
		case both.May(AnyText):
			return Text
		case both.May(List):
			return List
		case both == Number || op == ast.Add && both.May(Number):
			return Number
		}
		return Unknown
	}
	return Number
}

func ofCall(n ast.Node, of func(ast.Node) Kind) Kind {
	if call, ok := n.(*ast.Call); ok {
		if method, ok := call.Func.(*ast.Member); ok {
			return cmp.Or(ofMethod[method.Name], Unknown)
		}
	}
	name, args, isTest := Applied(n)
	filter, _ := jinjanames.Filter(name)
	switch {
	case isTest:
		return Boolean
	case filter.Text:
		return Text
	case (name == "default" || name == "d") && len(args) == 2:
		return of(args[0]) | of(args[1])
	case (name == "default" || name == "d") && len(args) == 3:
		return of(args[0])&^(Null|Empty) | of(args[1])
	case name == "ternary" && len(args) == 3:
		return of(args[1]) | of(args[2])
	case name == "query" || name == "q":
		return List
	case name == "lookup" && len(args) == 2:
		plugin, _ := tree.Text(args[0])
		return cmp.Or(ofLookup[jinjanames.Short(plugin)], Unknown)
	}
	return cmp.Or(ofFilter[name], Unknown)
}

// Applied gives a filter, test or function under its short name in Jinja, whether it is written in Jinja or in expr.
// The subject is the first argument. The name is empty for anything else.
func Applied(n ast.Node) (name string, args []ast.Node, isTest bool) {
	switch n := n.(type) {
	case *ast.Filter:
		if n.X == nil {
			return "", nil, false
		}
		return jinjanames.Short(n.Name), append([]ast.Node{n.X}, n.Args...), false
	case *ast.Test:
		return jinjanames.Short(n.Name), append([]ast.Node{n.X}, n.Args...), true
	}
	name, args = tree.Called(n)
	if (name == jinjanames.Is || name == jinjanames.Plugin) && len(args) > 1 {
		inner, _ := tree.Text(args[1])
		return inner, slices.Delete(slices.Clone(args), 1, 2), name == jinjanames.Is
	}
	if f, isTest, ok := jinjanames.FromExpr(name); ok && len(args) > 0 {
		return f.Name, args, isTest
	}
	return name, args, false
}
