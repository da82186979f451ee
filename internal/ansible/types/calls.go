package types

import (
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// arguments holds those of a call, without its subject.
type arguments struct {
	positional []ast.Node
	keywords   []ast.Pair
	// spread is set if there may be any others.
	spread bool
}

func split(args []ast.Node) (a arguments) {
	for _, arg := range args {
		name, inner := tree.Called(arg)
		switch arg := arg.(type) {
		case *ast.Keyword:
			a.keywords = append(a.keywords, ast.Pair{Key: &ast.String{Value: arg.Name}, Value: arg.Value})
		case *ast.Spread:
			a.spread = true
		default:
			if name != jinjanames.Named || len(inner) != 1 {
				a.positional = append(a.positional, arg)
			} else if given, ok := inner[0].(*ast.Map); ok {
				a.keywords = append(a.keywords, given.Pairs...)
			}
		}
	}
	return a
}

// get gives the argument at a position or of a name, or nil. The position is -1 for one that only has a name.
func (a arguments) get(position int, name string) ast.Node {
	if position >= 0 && position < len(a.positional) {
		return a.positional[position]
	}
	for _, pair := range a.keywords {
		if key, _ := tree.Text(pair.Key); key == name {
			return pair.Value
		}
	}
	return nil
}

// Option gives the argument of a name among those of a call, whether it is written in Jinja or in expr, or nil.
func Option(args []ast.Node, name string) ast.Node { return split(args).get(-1, name) }

func (a arguments) text(position int, name string) (string, bool) {
	return tree.Text(a.get(position, name))
}

func isTrue(n ast.Node) bool {
	flag, ok := n.(*ast.Bool)
	return ok && flag.Value
}

func (s *scope) ofCall(n ast.Node) Type {
	call, isCall := n.(*ast.Call)
	if isCall {
		switch callee := call.Func.(type) {
		case *ast.Member:
			return s.ofMethod(callee, split(call.Args))
		case *ast.Name:
			if result, ok := s.ofMacro(callee.Name); ok {
				return result
			}
		}
	}
	name, args, isTest := Applied(n)
	if isTest {
		return boolean
	}
	if isCall {
		if result, ok := s.ofGlobal(name, split(args)); ok {
			return result
		}
	}
	if len(args) == 0 {
		return unknown
	}
	return s.ofFilter(name, func() Type { return s.of(args[0]) }, split(args[1:]))
}

func (s *scope) ofGlobal(name string, args arguments) (Type, bool) {
	switch name {
	case "lookup", "query", "q":
		return s.ofLookup(name != "lookup", args), true
	case "range":
		return listOf(number), true
	case "dict":
		if len(args.positional) > 0 || args.spread {
			return just(Mapping), true
		}
		return s.ofPairs(args.keywords), true
	case jinjanames.Tuple:
		return tupleOf(args.positional, s.of), true
	case "undef":
		return undefined, true
	case "lipsum":
		return text, true
	}
	return Type{}, false
}

var methodResults = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Boolean: `startswith endswith isdigit isalpha isalnum isascii isdecimal isidentifier islower isnumeric isprintable
			isspace istitle isupper isdisjoint issubset issuperset is_integer`,
		Number: "find rfind count index rindex bit_length total_seconds timestamp weekday isoweekday",
		Text: `strip lstrip rstrip lower upper replace join format format_map capitalize casefold center expandtabs ljust
			rjust removeprefix removesuffix swapcase title translate zfill decode strftime isoformat`,
		Null: "append extend insert remove reverse sort clear update",
	}).add("split rsplit splitlines partition rpartition", listOf(text))
})

func (s *scope) ofMethod(method *ast.Member, args arguments) Type {
	switch method.Name {
	case "get":
		if len(args.positional) == 0 {
			return unknown
		}
		fallback := null
		if len(args.positional) > 1 {
			fallback = s.of(args.positional[1])
		}
		return orElse(s.ofIndex(s.of(method.X), args.positional[0]), fallback)
	case "keys":
		return listOf(text.with(Presumed))
	case "values":
		return listBy(func() Type { return s.of(method.X).Field(anyValue) })
	case "items":
		return listBy(func() Type { return tuple(text.with(Presumed), s.of(method.X).Field(anyValue)) })
	case "copy":
		return s.of(method.X)
	}
	return methodResults().get(method.Name)
}

// orElse gives a value, or a fallback where it is undefined.
func orElse(value, fallback Type) Type {
	if !value.seen.May(Undefined | Unknown) {
		fallback = fallback.unlikely()
	}
	return union(value.without(Undefined), fallback)
}
