package layout

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// Separator returns what comes before one of the items in a node's brackets: white space, with a comma for all but the
// first. An item that has changed its place, as the 1 does from x | f(1) to f(x, 1), keeps only a line break.
func (t Text) Separator(n ast.Node, items []ast.Node, i int) string {
	if i == 0 {
		gap := t.Leading(n, items[0])
		if gap != "" && !endsIn(t.Preceding(items[0]), "([{") {
			return BreakOr(gap, "")
		}
		return gap
	}
	preceding := t.Preceding(items[i])
	switch {
	case preceding == "":
		return t.usualSeparator(items)
	case endsIn(preceding, ","):
		return t.Before(len(preceding)-1) + "," + t.Before(items[i].Range().Start)
	}
	return "," + BreakOr(t.Before(items[i].Range().Start), " ")
}

// usualSeparator follows the last item, so that one list does not mix two styles.
func (t Text) usualSeparator(items []ast.Node) string {
	last := items[len(items)-1]
	if preceding := t.Preceding(last); endsIn(preceding, ",") && len(preceding) == last.Range().Start {
		return ","
	}
	return ", "
}

// Closing returns what comes between the last item and the closing bracket: white space, and a last comma.
func (t Text) Closing(n ast.Node, items []ast.Node) string {
	text := t.Of(n)
	if !endsIn(text, ")]}") {
		return ""
	}
	bracket := n.Range().End - 1
	gap := t.Before(bracket)
	if len(items) == 0 {
		return gap
	}
	if !t.endsInside(n, items[len(items)-1]) || !Breaks(gap) && n.Range().Start == items[0].Range().Start {
		return ""
	}
	// The comma of (a,) is no choice of the author's.
	makesTuple := len(items) == 1 && endsIn(text, ")") && !Breaks(gap)
	if comma := bracket - len(gap) - 1; comma >= items[len(items)-1].Range().End && t[comma] == ',' && !makesTuple {
		return t.Before(comma) + "," + gap
	}
	return gap
}

// BeforeArguments returns the white space between the name of a function and its bracket.
func (t Text) BeforeArguments(call ast.Node, args []ast.Node) string {
	if len(args) == 0 || !t.startsInside(call, args[0]) {
		return ""
	}
	preceding := t.Preceding(args[0])
	if bracket := len(preceding) - 1; endsIn(preceding, "(") && bracket > call.Range().Start {
		return t.Before(bracket)
	}
	return ""
}

// Entries returns a span for each entry of a mapping, as the items of [Text.Separator] and [Text.Closing].
func Entries(mapping *ast.Map) []ast.Node {
	entries := make([]ast.Node, len(mapping.Pairs))
	for i, pair := range mapping.Pairs {
		entries[i] = Joining(pair.Key, pair.Value)
	}
	return entries
}

func endsIn(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[len(text)-1]) >= 0
}
