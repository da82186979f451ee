package migrate

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A move takes an item of vars_files or vars_prompt to the play's vars.
type move struct {
	keyword string
	item    *yaml.Node // nil for an entry that is new
	entry   func() string
}

func (m *migration) move(play *ansible.Play, what move) {
	m.moves[play] = append(m.moves[play], what)
	if len(m.moves[play]) == 1 {
		m.restructure(play.Book.File, func(e *source.Editor) { writeMoves(e, play, m.moves[play]) })
	}
}

// writeMoves puts the entries at the end of the play's vars, or in place of the first keyword that they empty. Comments
// go with them.
func writeMoves(e *source.Editor, play *ansible.Play, moves []move) {
	_, own := source.Key(play.Node, "vars")
	var lines []string
	var emptied []*yaml.Node
	for i, what := range moves {
		key, list := source.Key(play.Node, what.keyword)
		left := len(ansible.Listed(list))
		for _, other := range moves {
			if other.keyword == what.keyword {
				left--
			}
		}
		var above []string
		var beside string
		switch {
		case what.item == nil:
		case left > 0:
			above = e.Remove(what.item)
		default:
			above, beside = e.CommentsOf(what.item)
			if i == 0 || moves[i-1].keyword != what.keyword {
				emptied = append(emptied, key)
			}
		}
		lines = append(append(lines, above...), what.entry()+beside)
	}
	block := "vars:\n  " + strings.Join(lines, "\n  ")
	switch {
	case own != nil:
		e.Add(own, nil, strings.Join(lines, "\n"))
	case len(emptied) > 0:
		e.ReplaceEntry(emptied[0], block)
		emptied = emptied[1:]
	default:
		_, hosts := source.Key(play.Node, "hosts")
		e.Add(play.Node, hosts, block)
	}
	for _, key := range emptied {
		e.Remove(key)
	}
}
