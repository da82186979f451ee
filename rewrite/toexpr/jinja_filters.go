package toexpr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// A stage is one filter of a chain, as a call that still lacks its first argument.
type stage struct {
	ast.Span // of the chain up to here
	call     *ast.Call
	// flows is set for the stages that read best in a pipe.
	flows bool
	// lists is set if its result is a list already, so that a | list after it can go.
	lists bool
}

// pipeFrom is the length at which a chain is written as a pipe even if no stage asks for one.
const pipeFrom = 3

func (t *jinjaTranslator) filters(last *ast.Filter, alone bool) ast.Node {
	var chain []*ast.Filter
	var subject ast.Node = last
	for filter, ok := last, true; ok; filter, ok = subject.(*ast.Filter) {
		if filter.X == nil {
			t.refuse(filter, "the filters of a block have no form in expr")
		}
		chain = append(chain, filter)
		subject = filter.X
		t.noteIterated(filter)
	}
	var stages []stage
	slices.Reverse(chain)
	for i, filter := range chain {
		needless := isOneOf(filter.Name, "list") && len(filter.Args) == 0 && i > 0 && stages[len(stages)-1].lists
		if !needless || t.keepsList(filter) ||
			isOneOf(chain[i-1].Name, "map") && (t.guarded[filter] || overlooksUndefined(chain[i+1:])) {
			asPredicate := !t.needsArgumentsFirst(filter, chain[i+1:]) && !t.breaksArguments(filter)
			next := t.stage(filter.Name, filter.Args, asPredicate)
			written, _ := t.source.StageOf(filter, filter.X)
			next.call.Span = written.Span
			stages = append(stages, next)
		}
		stages[len(stages)-1].Span = filter.Span
	}
	if t.keepsLayout() {
		return t.pipeline(subject, stages, alone)
	}
	return t.joined(subject, stages, alone)
}

// overlooksUndefined reports whether the first of some filters may give a value for a list with an undefined element,
// where a list filter before it would give none.
func overlooksUndefined(following []*ast.Filter) bool {
	return len(following) > 0 &&
		isOneOf(following[0].Name, "first", "map", "select", "reject", "selectattr", "rejectattr")
}

// joined writes a chain as a pipe or as nested calls. Beside an operator the last stage is a call, which needs no
// brackets.
func (t *jinjaTranslator) joined(subject ast.Node, stages []stage, alone bool) ast.Node {
	if len(stages) == 0 {
		return t.argument(subject)
	}
	if alone && (len(stages) >= pipeFrom || slices.ContainsFunc(stages, func(s stage) bool { return s.flows })) {
		pipe := t.operand(subject)
		for _, s := range stages {
			pipe = &ast.Pipe{X: pipe, Call: s.call}
		}
		return pipe
	}
	last := len(stages) - 1
	return withSubject(t.joined(subject, stages[:last], true), stages[last].call)
}

func withSubject(subject ast.Node, call *ast.Call) *ast.Call {
	return &ast.Call{Func: call.Func, Args: append([]ast.Node{subject}, call.Args...)}
}

// In expr's builtins of these names a further argument means something else, so it is passed by name.
var parameterNames = map[string][]string{
	"split": {"", "maxsplit"},
	"min":   {"case_sensitive", "attribute"},
	"max":   {"case_sensitive", "attribute"},
	"sum":   {"attribute", "start"},
}

func (t *jinjaTranslator) stage(name string, args []ast.Node, asPredicate bool) stage {
	filter, known := jinjanames.Filter(name)
	if !known || filter.Hosted {
		t.needs = append(t.needs, "filter "+name)
	}
	if !known {
		return stage{
			call:  callNamed(jinjanames.Plugin, append([]ast.Node{&ast.String{Value: name}}, t.arguments(args)...)...),
			flows: true,
		}
	}
	var overElements *ast.Call
	switch {
	case !asPredicate:
	case filter.Name == "map":
		overElements = t.mapStage(args)
	case isOneOf(filter.Name, "select", "reject", "selectattr", "rejectattr"):
		overElements = t.selectStage(filter.Name, args)
	}
	if overElements != nil {
		return stage{call: overElements, flows: true, lists: true}
	}
	args = slices.Clone(args)
	for i, parameter := range parameterNames[filter.Name] {
		if i < len(args) && parameter != "" && !isKeyword(args[i]) {
			args[i] = &ast.Keyword{Name: parameter, Value: args[i]}
		}
	}
	return stage{call: callNamed(filter.Expr, t.arguments(args)...)}
}

// sameForEachElement reports whether arguments can move into a predicate, where they are evaluated once for each
// element or not at all.
func sameForEachElement(args []ast.Node) bool {
	return !slices.ContainsFunc(args, func(arg ast.Node) bool {
		return slices.ContainsFunc(ast.All[*ast.Filter](arg), mayVary) ||
			slices.ContainsFunc(ast.All[*ast.Call](arg), func(call *ast.Call) bool {
				method, ok := call.Func.(*ast.Member)
				return !ok ||
					!slices.Contains([]string{"get", "keys", "values", "items", "split", "lower", "upper"}, method.Name)
			})
	})
}

// mapStage handles map(attribute='a') and map('filter', ...). It returns nil for any other form.
func (t *jinjaTranslator) mapStage(args []ast.Node) *ast.Call {
	if len(args) == 0 || !sameForEachElement(args) {
		return nil
	}
	if name, ok := firstString(args); ok {
		return callNamed("map", withSubject(&ast.Element{}, t.stage(name, args[1:], false).call))
	}
	if keyword, ok := args[0].(*ast.Keyword); ok && len(args) == 1 && keyword.Name == "attribute" {
		if path, ok := firstString([]ast.Node{keyword.Value}); ok {
			return callNamed("map", elementPath(path))
		}
	}
	return nil
}

func (t *jinjaTranslator) selectStage(filter string, args []ast.Node) *ast.Call {
	if !sameForEachElement(args) {
		return nil
	}
	var subject ast.Node = &ast.Element{}
	if strings.HasSuffix(filter, "attr") {
		path, ok := firstString(args)
		if !ok {
			return nil
		}
		subject = elementPath(path)
		args = args[1:]
	}
	rejects := strings.HasPrefix(filter, "reject")
	switch test, named := firstString(args); {
	case named:
		return callNamed("filter", t.predicate(subject, test, args[1:], rejects))
	case len(args) > 0:
		return nil
	case rejects:
		return callNamed("filter", negation(subject))
	default:
		return callNamed("filter", subject)
	}
}

// elementPath reads an attribute such as "net.0.mtu" from the element.
func elementPath(path string) ast.Node {
	var n ast.Node = &ast.Element{}
	for part := range strings.SplitSeq(path, ".") {
		if index, err := strconv.ParseUint(part, 10, 63); err == nil {
			n = &ast.Index{X: n, Key: &ast.Int{Value: int64(index)}}
		} else {
			n = &ast.Member{X: n, Name: part}
		}
	}
	return n
}
