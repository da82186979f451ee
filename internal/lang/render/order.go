package render

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// The set filters give the order of a Python set, which changes from run to run. We keep the order of the input, so
// that results can be compared, and give one of these doubts. A reader that ignores the order drops the first.
const (
	unorderedDoubt = "union, intersect and difference give their items in no fixed order; add | sort"
	orderUsedDoubt = "it depends on the order of a list from union, intersect or difference, which is not fixed; add | sort"
)

// An orderUse says what an expression does with the order of a list.
type orderUse int

const (
	orderIgnored orderUse = iota
	// orderKept is for a list whose order shows only as the order of the result.
	orderKept
	orderUsed
)

var (
	setFilters   = []string{"union", "intersect", "difference", "symmetric_difference"}
	keepingOrder = []string{
		"list", "unique", "select", "reject", "selectattr", "rejectattr", "map", "flatten", "reverse", "default", "d",
	}
	ignoringOrder = []string{"sort", "length", "count", "len", "min", "max"}
	// These put the first of two strings that differ only in case before the other.
	ignoringCase       = []string{"sort", "min", "max", "unique"}
	testsIgnoringOrder = []string{
		"defined", "undefined", "none", "string", "mapping", "iterable", "sequence", "truthy", "falsy", "any", "all",
		"contains", "subset", "issubset", "superset", "issuperset",
	}
)

// orderUses holds the most that an expression does with the order of each variable, and of its own set filters.
// What it lacks is [orderUsed].
type orderUses struct {
	ofNames map[string]orderUse
	ofSets  orderUse
}

func findOrderUses(root ast.Node, references []scoped.Reference) orderUses {
	harmless := map[ast.Node]orderUse{}
	markOrder(root, harmless)
	uses := orderUses{ofNames: map[string]orderUse{}}
	useOf := func(n ast.Node) orderUse {
		if use, ok := harmless[n]; ok {
			return use
		}
		return orderUsed
	}
	for _, reference := range references {
		uses.ofNames[reference.Name] = max(uses.ofNames[reference.Name], useOf(reference.Node))
	}
	piped := map[ast.Node]bool{}
	ast.Walk(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Pipe:
			piped[n.Call] = true
		case *ast.Name:
			uses.ofNames[n.Name] = max(uses.ofNames[n.Name], useOf(n))
		case *ast.String: // as in map('union', other)
			if slices.Contains(setFilters, jinjanames.Short(n.Value)) {
				uses.ofSets = orderUsed
			}
		}
		if name, _ := tree.Applied(n); slices.Contains(setFilters, name) && !piped[n] {
			uses.ofSets = max(uses.ofSets, useOf(n))
		}
		return true
	})
	return uses
}

// markOrder notes the nodes whose order is ignored or only kept.
func markOrder(root ast.Node, marks map[ast.Node]orderUse) {
	marks[root] = orderKept
	// A node is visited before its operands, so its own mark is there by then.
	ast.Walk(root, func(n ast.Node) bool {
		own, marked := marks[n]
		ignored, kept := orderOfOperands(n)
		for _, operand := range ignored {
			marks[operand] = orderIgnored
		}
		for _, operand := range kept {
			if marked {
				marks[operand] = own
			}
		}
		return true
	})
}

// orderOfOperands returns the operands whose order means nothing to a node, and those whose order it hands on.
func orderOfOperands(n ast.Node) (ignored, kept []ast.Node) {
	switch n := n.(type) {
	case *ast.Paren:
		return nil, []ast.Node{n.X}
	case *ast.Conditional:
		return []ast.Node{n.Cond}, []ast.Node{n.Then, n.Else}
	case *ast.Unary:
		return []ast.Node{n.X}, nil
	case *ast.Binary:
		switch n.Op {
		case ast.In, ast.NotIn:
			return []ast.Node{n.Right}, nil
		case ast.Add, ast.And, ast.Or:
			return nil, []ast.Node{n.Left, n.Right}
		}
	case *ast.Test:
		if name := jinjanames.Short(n.Name); name == "in" {
			return n.Args, nil
		} else if slices.Contains(testsIgnoringOrder, name) {
			return []ast.Node{n.X}, nil
		}
	}
	switch name, args := tree.Applied(n); {
	case len(args) == 0:
	case slices.Contains(setFilters, name):
		return nil, args
	case slices.Contains(keepingOrder, name) && (name != "unique" || !mayGoByAttribute(args)):
		return nil, args[:1]
	case slices.Contains(ignoringOrder, name) && !mayGoByAttribute(args):
		return args[:1], nil
	}
	return nil, nil
}

// mayGoByAttribute reports whether the arguments of a filter such as sort may make it take different items for equal.
func mayGoByAttribute(args []ast.Node) bool {
	return slices.ContainsFunc(args[1:], func(arg ast.Node) bool {
		keyword, ok := arg.(*ast.Keyword)
		return !ok || keyword.Name == "attribute"
	})
}

// read reads a variable, and keeps the doubt about its order only if the expression needs that.
func (v *variables) read(name string, chain []scoped.Source) (value any, ok bool) {
	doubted := v.env.Withhold(unorderedDoubt, func() { value, ok = v.readInRelease(name, chain) })
	if !v.noteRead(name, value) && doubted {
		v.order = orderUsed
	}
	return value, ok
}

// noteRead reports whether a variable's value is a list in no fixed order, and notes what becomes of that.
func (v *variables) noteRead(name string, value any) bool {
	list, ok := value.(*jinja.List)
	if !ok || !list.Unordered {
		return false
	}
	use, known := v.program.orderUses().ofNames[name]
	if !known {
		use = orderUsed
	}
	v.metUnordered = true
	v.order = max(v.order, use)
	return true
}

// Intercept makes the variables a [jinja.Interceptor].
func (v *variables) Intercept(kind, name string, c *jinja.Call, apply func() any) any {
	result := v.applyInRelease(kind, name, c, apply)
	if v.metUnordered && slices.Contains(ignoringCase, name) && differsOnlyInCase(c) {
		v.order = orderUsed
	}
	if list, ok := result.(*jinja.List); ok && len(list.Items) > 1 && slices.Contains(setFilters, name) &&
		v.rules.Has(release.UnorderedSets) && jinja.Hashable(list.Items) {
		v.metUnordered = true
		v.order = max(v.order, v.program.orderUses().ofSets)
	}
	return result
}

// differsOnlyInCase reports whether a filter that ignores case is given two strings that it cannot tell apart.
func differsOnlyInCase(c *jinja.Call) bool {
	list, ok := c.Value.(*jinja.List)
	if sensitive, _ := c.Named.Get("case_sensitive"); !ok || sensitive == true {
		return false
	}
	spellings := map[string]string{}
	for _, item := range list.Items {
		if text, isText := item.(string); isText {
			if other, seen := spellings[strings.ToLower(text)]; seen && other != text {
				return true
			}
			spellings[strings.ToLower(text)] = text
		}
	}
	return false
}

// withOrder gives an expression's result the doubt, and the mark, that its use of unordered lists calls for.
func (v *variables) withOrder(value any) any {
	list, isList := value.(*jinja.List)
	switch {
	case v.order == orderUsed:
		v.env.Doubt(orderUsedDoubt)
	case v.order == orderKept && isList && len(list.Items) > 1:
		v.env.Doubt(unorderedDoubt)
		if !list.Unordered {
			return &jinja.List{Items: slices.Clone(list.Items), Unordered: true}
		}
	}
	return value
}

// noteOrderShown is for a value whose items a template goes through.
func (r *rendering) noteOrderShown(value any) any {
	if list, ok := value.(*jinja.List); ok && list.Unordered {
		r.env.Doubt(orderUsedDoubt)
	}
	return value
}
