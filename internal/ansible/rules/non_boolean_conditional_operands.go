package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An operand is a part of a condition that and and or join to the others.
type operand struct {
	site *ansibleSite
	node ast.Node
	// whenTrue and whenFalse say whether it becomes the condition's value if it is true, and if it is false.
	whenTrue, whenFalse bool
	// guard is the last of the expressions that are true where it is evaluated.
	guard *conditionGuard
}

type conditionGuard struct {
	node    ast.Node
	earlier *conditionGuard
}

// A conditionFault says why an operand is taken to be no boolean.
type conditionFault struct {
	of      types.Type
	kind    types.Kind
	reason  string
	related []check.Related
}

const notBoolean = types.AnyText | types.Number | types.List | types.Mapping | types.Null | types.Result

func operandsOf(site *ansibleSite, root ast.Node) []operand {
	return operand{site: site, node: root, whenTrue: true, whenFalse: true}.appendTo(nil)
}

func (o operand) appendTo(all []operand) []operand {
	pair, ok := ast.Unparen(o.node).(*ast.Binary)
	if !ok || !tree.IsLogical(pair.Op) {
		return append(all, o)
	}
	left := o
	left.node = pair.Left
	right := o
	right.node = pair.Right
	if pair.Op == ast.And {
		left.whenTrue = false
		right.guard = &conditionGuard{pair.Left, o.guard}
	} else {
		left.whenFalse = false
	}
	return right.appendTo(left.appendTo(all))
}

// subject is the operand without its fallbacks.
func (o operand) subject() ast.Node {
	n := ast.Unparen(o.node)
	for {
		name, args, _ := types.Applied(n)
		if !jinjanames.IsDefault(name) || len(args) == 0 {
			return n
		}
		n = ast.Unparen(args[0])
	}
}

func (o operand) use() types.Use { return o.site.project.kinds.UseOf(o.site.Site, o.subject()) }

func (o operand) fault() (conditionFault, bool) {
	site := o.site
	t := site.project.kinds.TypeOf(site.Site, o.node)
	if t.Kind() == types.Boolean {
		return conditionFault{}, false
	}
	subject := o.subject()
	own := t
	if subject != ast.Unparen(o.node) {
		own = site.project.kinds.TypeOf(site.Site, subject)
	}
	seen := o.guarded(t.Seen(), own.Seen())
	fault := conditionFault{of: t, kind: o.surfacing(seen)}
	brief := site.Brief(ast.Unparen(o.node))
	switch {
	case fault.kind.May(own.Seen()):
		fault.kind &= own.Seen()
		verb := "may be"
		if !seen.May(types.Boolean | types.Unknown) {
			verb = "is"
		}
		fault.reason = fmt.Sprintf("`%s` %s %s", brief, verb, fault.kind)
		fault.related = site.definitionsOf(subject, fault.kind)
		return fault, true
	case fault.kind != 0:
		fault.reason = fmt.Sprintf("`%s` is %s where `%s` is not set", brief, fault.kind, site.Brief(subject))
		return fault, true
	case own.Seen().May(types.Boolean) || !seen.May(types.Unknown) && !own.Has(types.Overridable):
		return fault, false
	}
	use := o.use()
	if fault.kind = o.surfacing(use.Kind | seen&types.Boolean); fault.kind != 0 {
		fault.reason = fmt.Sprintf("`%s` is used elsewhere as %s", site.Brief(subject), fault.kind)
		if other := site.project.siteOf[use.Site]; other != nil {
			fault.related = []check.Related{other.At(use.Node.Range()).Labeled("it is used here")}
		}
		return fault, true
	}
	// Before or, an empty fallback never becomes the result. It still shows what the value is expected to be.
	if !use.AsFlag && !o.whenFalse && seen.May(types.Empty) {
		fault.kind = types.Text
		fault.reason = fmt.Sprintf("`%s` has a string as its fallback, so it is probably no boolean", brief)
		return fault, true
	}
	return fault, false
}

// surfacing narrows some kinds to those that are no boolean and may become the condition's value.
func (o operand) surfacing(seen types.Kind) types.Kind {
	if seen.May(types.Boolean) {
		seen &^= types.Result // a result that set_fact replaces by a flag of the same name
	}
	switch {
	case o.whenFalse && !o.whenTrue:
		seen = types.WhenFalse(seen)
	case o.whenTrue && !o.whenFalse:
		if seen.May(types.Boolean | types.Unknown) {
			seen &^= types.Empty
		}
		seen &^= types.Null
	}
	return seen & notBoolean
}

// guarded takes out the kinds that an earlier test of the same value excludes. own holds those without its fallbacks.
func (o operand) guarded(seen, own types.Kind) types.Kind {
	if !seen.May(notBoolean) {
		return seen
	}
	subject := o.subject().Range().In(o.site.Text)
	apply := func(guard ast.Node, text string) {
		switch test, holds := testOf(guard, text, subject); {
		case test == "boolean" && holds:
			seen = types.Boolean
		case test == "defined" && holds, test == "undefined" && !holds:
			seen &= own
		case test == "none" && !holds:
			seen &^= types.Null
		case test == "string" && !holds:
			seen &^= types.AnyText
		}
	}
	for guard := o.guard; guard != nil; guard = guard.earlier {
		eachConjunct(guard.node, func(n ast.Node) { apply(n, o.site.Text) })
	}
	for _, text := range o.site.earlierConditions() {
		if root := o.site.project.conditionIn(text); root != nil {
			eachConjunct(root, func(n ast.Node) { apply(n, text) })
		}
	}
	return seen
}

func eachConjunct(n ast.Node, visit func(ast.Node)) {
	if pair, ok := ast.Unparen(n).(*ast.Binary); ok && pair.Op == ast.And {
		eachConjunct(pair.Left, visit)
		eachConjunct(pair.Right, visit)
		return
	}
	visit(ast.Unparen(n))
}

// testOf names the test that a node of some text makes of a subject, and says whether the node is true if it holds.
func testOf(n ast.Node, text, subject string) (test string, holds bool) {
	switch n := asJinja(ast.Unparen(n)).(type) {
	case *ast.Unary:
		test, holds = testOf(n.X, text, subject)
		return test, !holds
	case *ast.Test:
		if n.X.Range().In(text) == subject {
			return n.Name, !n.Negated
		}
	case *ast.Binary:
		_, withNull := n.Right.(*ast.Nil)
		if withNull && n.Left.Range().In(text) == subject && (n.Op == ast.Equal || n.Op == ast.NotEqual) {
			return "none", n.Op == ast.Equal
		}
	}
	return "", false
}

// earlierConditions lists the items that come before the site in a list of conditions.
func (site *ansibleSite) earlierConditions() (texts []string) {
	if site.Task == nil {
		return nil
	}
	for _, conditional := range site.Task.Conditionals() {
		items := source.Items(conditional.Value)
		for _, item := range items[:max(0, slices.Index(items, site.Site.Scalar))] {
			texts = append(texts, item.Value)
		}
	}
	return texts
}
