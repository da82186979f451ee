package layout

import (
	"cmp"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// Infix returns an operator with the white space that stood around the one between two operands. A word always gets
// some.
func (t Text) Infix(left ast.Node, operator string, right ast.Node) string {
	before, after := t.around(left, right)
	if IsWordPart(operator[0]) || operator == "?" || operator == ":" {
		return cmp.Or(before, " ") + operator + cmp.Or(after, " ")
	}
	return before + operator + after
}

func (t Text) around(left, right ast.Node) (before, after string) {
	if !t.Has(left) || !t.Has(right) {
		return " ", " "
	}
	start := left.Range().End
	end := right.Range().Start
	before = t.After(start)
	after = t.Before(end)
	switch {
	case start+len(before) >= end:
		return " ", " "
	case strings.ContainsAny(string(t[start:end]), "()[]{},"): // no operator stood here, as in mod(a, b)
		return BreakOr(before, " "), BreakOr(after, " ")
	}
	return before, after
}

// Choice returns the two operators of a conditional with their white space. Jinja and expr put the condition and the
// first value in opposite orders, and the gaps stay where they were.
func (t Text) Choice(n *ast.Conditional, first, second string) (afterFirst, afterSecond string) {
	earlier := n.Cond
	later := n.Then
	if later.Range().Start < earlier.Range().Start {
		earlier, later = later, earlier
	}
	return t.Infix(earlier, first, later), t.Infix(later, second, n.Else)
}

// A Stage is the bar of a pipe, and what follows it.
type Stage struct {
	ast.Span      // from the function's name on
	Before, After string
}

// StageOf returns the stage that makes a node of its subject. It reports false if the text has no bar there.
func (t Text) StageOf(n, subject ast.Node) (Stage, bool) {
	if !t.endsInside(n, subject) {
		return Stage{}, false
	}
	before := t.After(subject.Range().End)
	bar := subject.Range().End + len(before)
	if bar >= n.Range().End || t[bar] != '|' {
		return Stage{}, false
	}
	after := t.After(bar + 1)
	return Stage{Span: ast.Span{Start: bar + 1 + len(after), End: n.Range().End}, Before: before, After: after}, true
}

// IsUsual reports whether the bar has one space on each side.
func (s Stage) IsUsual() bool { return s.Before == " " && s.After == " " }

func (t Text) startsInside(n, part ast.Node) bool {
	return t.Has(n) && t.Has(part) && n.Range().Start < part.Range().Start
}

func (t Text) endsInside(n, part ast.Node) bool {
	return t.Has(n) && t.Has(part) && part.Range().End < n.Range().End
}

// Leading returns the white space before a part of a node, if the node does not start with that part.
func (t Text) Leading(n, part ast.Node) string {
	if !t.startsInside(n, part) {
		return ""
	}
	return t.Before(part.Range().Start)
}

// Trailing returns the white space after a part of a node, if the node does not end with that part.
func (t Text) Trailing(n, part ast.Node) string {
	if !t.endsInside(n, part) {
		return ""
	}
	return t.After(part.Range().End)
}

// IsTight reports whether no white space lies between a node's brackets and what they hold.
func (t Text) IsTight(n, inner ast.Node) bool { return t.Leading(n, inner)+t.Trailing(n, inner) == "" }

// Binding returns the sign between a key or keyword and its value, with its white space. k=v and k: v stand for each
// other.
func (t Text) Binding(sign, usualAfter string, value ast.Node) string {
	preceding := t.Preceding(value)
	if !strings.HasSuffix(preceding, ":") && !strings.HasSuffix(preceding, "=") {
		return sign + usualAfter
	}
	before := t.Before(len(preceding) - 1)
	after := t.Before(value.Range().Start)
	if before == "" && !strings.HasSuffix(preceding, sign) {
		after = BreakOr(after, usualAfter)
	}
	return before + sign + after
}
