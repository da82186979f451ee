package passes

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

const dependsOnValues = "govaluate compares these as numbers, words or dates, depending on the values"

func (m *merger) comparison(n *ast.Binary) ast.Node {
	switch n.Op {
	case ast.Equal, ast.NotEqual:
		return m.equality(n, n.Op, n.Left, n.Right)
	case ast.In:
		return m.membership(n)
	case ast.Matches, ast.NotMatches:
		for _, side := range []ast.Node{n.Left, n.Right} {
			if kind := m.kind(side); kind != textKind && kind != pastedKind {
				m.giveUp("govaluate needs text here, and fails", side)
			}
		}
		for _, tag := range ast.All[*ast.Tag](n) {
			if slices.ContainsFunc(m.byTag[tag].Shown(), func(value string) bool { return strings.Contains(value, `\`) }) {
				m.misleading("a value holds backslashes, which govaluate drops before it matches", tag)
			}
		}
		return binary(n.Op, m.text(n.Left), m.text(n.Right))
	default:
		return m.ordering(n)
	}
}

func (m *merger) noteCompared(left, right ast.Node) {
	for _, pair := range [][2]ast.Node{{left, right}, {right, left}} {
		for _, tag := range ast.All[*ast.Tag](pair[0]) {
			if name := m.byTag[tag].Name; m.standsAlone(pair[0]) && len(ast.All[*ast.Tag](pair[1])) == 0 {
				m.compared[name] = append(m.compared[name], pair[1])
			}
		}
	}
}

// standsAlone reports whether n is one tag, quoted or not.
func (*merger) standsAlone(n ast.Node) bool {
	template, quoted := ast.Unparen(n).(*ast.Template)
	return isTag(n) || quoted && len(template.Parts) == 1
}

// varies reports whether the type of n depends on a value: even a quoted one may turn out to be a date.
func (m *merger) varies(n ast.Node) bool {
	tags := ast.All[*ast.Tag](n)
	if m.standsAlone(n) {
		return m.byTag[tags[0]].Domain == argo.AnyText
	}
	return len(tags) > 0
}

func (m *merger) ordering(n *ast.Binary) ast.Node {
	m.noteCompared(n.Left, n.Right)
	left := m.kind(n.Left)
	right := m.kind(n.Right)
	if left != numberKind && right != numberKind && m.varies(n.Left) && m.varies(n.Right) {
		m.inexact(dependsOnValues, n)
	}
	if left == numberKind || right == numberKind || left != textKind && right != textKind {
		return binary(n.Op, m.number(n.Left), m.number(n.Right))
	}
	if left == booleanKind || right == booleanKind {
		m.giveUp("govaluate cannot order booleans, and fails", n)
	}
	// Two dates are in another order as text than as instants.
	m.mayFlip = m.mayFlip || m.varies(n.Left) && m.varies(n.Right)
	return binary(n.Op, m.text(n.Left), m.text(n.Right))
}

func (m *merger) equality(n ast.Node, op ast.Op, left, right ast.Node) ast.Node {
	m.noteCompared(left, right)
	leftKind := m.kind(left)
	rightKind := m.kind(right)
	asText := func() ast.Node { return binary(op, m.text(left), m.text(right)) }
	switch {
	case leftKind == pastedKind:
		return m.pastedEquality(n, op, left, right, asText)
	case rightKind == pastedKind:
		return m.pastedEquality(n, op, right, left, asText)
	case leftKind == mixedKind || rightKind == mixedKind:
		m.misleading(dependsOnValues, n)
		if leftKind == numberKind || rightKind == numberKind {
			return binary(op, m.number(left), m.number(right))
		}
	case leftKind != rightKind:
		m.misleading(neverEqual, n)
	case leftKind == booleanKind:
		return binary(op, bracketed(m.boolean(left)), bracketed(m.boolean(right)))
	case leftKind == numberKind && (!m.plainInteger(left) || !m.plainInteger(right)):
		return binary(op, m.number(left), m.number(right))
	case leftKind == textKind && m.varies(left) && m.varies(right):
		m.misleading(dependsOnValues, n)
	}
	return asText()
}

const neverEqual = "govaluate gives the two sides different types, " +
	"so today they are not equal even when they look alike"

func bracketed(n ast.Node) ast.Node {
	if _, ok := n.(*ast.Binary); ok {
		return &ast.Paren{X: n}
	}
	return n
}

// plainInteger reports whether n is an integer that has one spelling, and so can be compared as text.
func (m *merger) plainInteger(n ast.Node) bool {
	_, constant := constantNumber(n)
	return m.whole(n) && (constant || isTag(n))
}

// pastedEquality compares an unquoted tag, whose type follows from its value, with another operand.
func (m *merger) pastedEquality(n ast.Node, op ast.Op, pasted, other ast.Node, asText func() ast.Node) ast.Node {
	tag := ast.Unparen(pasted).(*ast.Tag)
	literal, constant := constantText(other)
	switch kind := m.kind(other); {
	case kind == numberKind && constant:
		return m.numberEquality(op, tag, other)
	case kind == numberKind:
		m.inexact(dependsOnValues, n)
		return binary(op, m.number(pasted), m.number(other))
	case kind == booleanKind && !constant:
		m.misleading(dependsOnValues, n)
		return binary(op, bracketed(m.boolean(pasted)), bracketed(m.boolean(other)))
	case kind == booleanKind:
		// In quotes, true is a string to govaluate, so the quotes must count.
		return binary(op, m.value(tag), &ast.String{Value: literal})
	case kind == textKind && constant && !argo.IsWord(literal):
		if _, date := ast.Unparen(other).(*ast.Time); !date {
			m.inexact("the unquoted tag equals this text only if its value brings quotes of its own; quote the tag", n)
			return m.spellingEquality(op, tag, other)
		}
	case !constant && (!isTag(other) || kind != textKind):
		m.misleading(dependsOnValues, n)
	}
	return asText()
}

// spellingEquality tests an unquoted tag against each way in which a value can spell a text that is no bare word.
func (m *merger) spellingEquality(op ast.Op, tag *ast.Tag, literal ast.Node) ast.Node {
	text, _ := constantText(literal)
	if strings.ContainsAny(text, `\'"`) {
		m.misleading("a value can escape this text in several ways", literal)
	}
	spellings := []string{`"` + text + `"`, "'" + text + "'"}
	// A bare number or boolean is not this text. Any other bare spelling fails today, and is what the author meant.
	if !oneToken().MatchString(text) {
		spellings = slices.Insert(spellings, 0, text)
	}
	// govaluate reads [text] as a string too, and so an empty JSON list as the empty string.
	if _, bracketed := ast.Unparen(literal).(*ast.Name); bracketed || text == "" {
		spellings = append(spellings, "["+text+"]")
	}
	list := &ast.List{}
	for _, spelling := range spellings {
		list.Items = append(list.Items, &ast.String{Value: spelling})
	}
	if op == ast.NotEqual {
		return binary(ast.NotIn, m.value(tag), list)
	}
	return binary(ast.In, m.value(tag), list)
}

func (m *merger) numberEquality(op ast.Op, tag *ast.Tag, number ast.Node) ast.Node {
	// asFloat would fail on a word, which govaluate only finds unequal. sprig.float64 gives 0 for one.
	if value, _ := constantNumber(number); value != 0 {
		return binary(op, call("sprig.float64", m.value(tag)), m.number(number))
	}
	matches := ast.Matches
	if op == ast.NotEqual {
		matches = ast.NotMatches
	}
	return binary(matches, m.value(tag), &ast.String{Value: "^-?[0.]+$"})
}

// membership tests each item in turn, and folds the tests into one list if they have the same subject.
func (m *merger) membership(n *ast.Binary) ast.Node {
	items, ok := ast.Unparen(n.Right).(*ast.Tuple)
	if !ok {
		m.giveUp("govaluate's in needs a list of two or more, which only a value with commas could supply here", n)
	}
	var tests []ast.Node
	var subjects []string
	list := &ast.List{}
	for _, item := range items.Items {
		test := m.equality(n, ast.Equal, n.Left, item)
		tests = append(tests, test)
		if equal, ok := test.(*ast.Binary); ok && equal.Op == ast.Equal {
			subjects = append(subjects, toexpr.Print(equal.Left, m.style))
			list.Items = append(list.Items, equal.Right)
		}
	}
	if len(subjects) == len(tests) && len(slices.Compact(subjects)) == 1 {
		return binary(ast.In, tests[0].(*ast.Binary).Left, list)
	}
	either := tests[0]
	for _, test := range tests[1:] {
		either = binary(ast.Or, either, test)
	}
	return either
}
