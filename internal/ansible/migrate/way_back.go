package migrate

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
)

// refuseWayBack refuses an expression that would come back otherwise even by itself. The round trip of the whole
// project would find it too, at the cost of a second plan.
func (m *migration) refuseWayBack(t *tag, original, translated ast.Node) *Refusal {
	back, err := tojinja.Convert(translated, m.IsMacro)
	if err != nil {
		return refuse(err.Error())
	}
	readWhole := t.Keyword == "" && t.site.Form != ansible.Condition && t.site.Variable == ""
	switch {
	case m.equivalence.Same(original, back, readWhole):
		return nil
	case countLists(back) > countLists(original):
		return refuse("compile would add | list after map or select, which fails on an undefined element; add it yourself")
	}
	return &Refusal{"compile would give it back as another expression", tojinja.Print(back, tojinja.Style{})}
}

func countLists(n ast.Node) int {
	count := 0
	for _, filter := range ast.All[*ast.Filter](n) {
		if filter.Name == "list" {
			count++
		}
	}
	return count
}
