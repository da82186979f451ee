package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var leadingWord = lazy.Regexp(`^\s*(\w+)`)

// filterAsTest turns x | name into x is name, which binds as tightly.
func filterAsTest(e check.Expression, filter *ast.Filter) []source.Edit {
	if filter.X == nil {
		return nil
	}
	start := filter.X.Range().End
	between, _, _ := strings.Cut(e.Value[start:filter.End], filter.Name)
	if _, followsTest := filter.X.(*ast.Test); followsTest || strings.TrimSpace(between) != "|" {
		return nil
	}
	edit := source.Edit{Start: start, End: start + len(between), Text: " is "}
	// A test without brackets takes the next word for its argument, even an if or an in.
	next := leadingWord().FindStringSubmatch(e.Value[filter.End:])
	if next == nil || e.Value[filter.End-1] == ')' || slices.Contains([]string{"and", "or", "else"}, next[1]) {
		return []source.Edit{edit}
	}
	brackets := check.Wrap(filter, "(", ")")
	return []source.Edit{brackets[0], edit, brackets[1]}
}
