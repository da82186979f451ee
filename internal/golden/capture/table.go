package capture

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// A table collects where each cell holds, and stores it once.
type table struct {
	*store.Target
	// answers holds the cells that come together, which are far fewer than the cells.
	answers map[string]*answered
}

type answered struct {
	cells []store.Cell
	where coverage
}

// coverage holds hosts by the index of a play.
type coverage map[int]store.Set

func newTable(target *store.Target) *table { return &table{target, map[string]*answered{}} }

func keyOf(cells []store.Cell) string {
	var key strings.Builder
	for _, cell := range cells {
		for _, part := range []string{cell.Name, string(cell.Kind), cell.Text, cell.From} {
			key.WriteString(part)
			key.WriteByte(0)
		}
	}
	return key.String()
}

func (t *table) answer(cells []store.Cell) *answered {
	key := keyOf(cells)
	if t.answers[key] == nil {
		t.answers[key] = &answered{cells, coverage{}}
	}
	return t.answers[key]
}

func (t *table) add(cells []store.Cell, play int, hosts store.Set) {
	where := t.answer(cells).where
	where[play] = where[play].Or(hosts)
}

// finish fills in the target's values.
func (t *table) finish() *store.Target {
	byCell := map[store.Cell]coverage{}
	for _, answer := range t.answers {
		for _, cell := range answer.cells {
			if byCell[cell] == nil {
				byCell[cell] = coverage{}
			}
			for play, hosts := range answer.where {
				byCell[cell][play] = byCell[cell][play].Or(hosts)
			}
		}
	}
	for cell, where := range byCell {
		t.addRows(cell, where)
	}
	slices.SortFunc(t.Values, func(a, b store.Value) int {
		return cmp.Or(
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Text, b.Text),
			cmp.Compare(a.From, b.From),
			cmp.Compare(a.Plays.Key(), b.Plays.Key()),
		)
	})
	return t.Target
}

// addRows stores a coverage as few rows: usually one, since a play narrows a row's hosts to its own.
func (t *table) addRows(cell store.Cell, where coverage) {
	for len(where) > 0 {
		var all store.Set
		first := len(t.Plays)
		for play, hosts := range where {
			all = all.Or(hosts)
			first = min(first, play)
		}
		for _, hosts := range []store.Set{all, where[first]} {
			var plays []int
			for play, covered := range where {
				if covered.Equal(hosts.And(t.Plays[play].Hosts)) {
					plays = append(plays, play)
					delete(where, play)
				}
			}
			if plays != nil {
				t.Values = append(t.Values, store.Value{Cell: cell, Plays: store.SetOf(plays...), Hosts: hosts})
				break
			}
		}
	}
}

// joined makes one cell of those that share a name, as when a play uses a role twice. Their order does not count.
// It reuses the slice.
func joined(cells []store.Cell) []store.Cell {
	slices.SortFunc(cells, func(a, b store.Cell) int {
		return cmp.Or(
			cmp.Compare(a.Name, b.Name),
			doubtLast(a)-doubtLast(b),
			cmp.Compare(a.Text, b.Text),
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.From, b.From),
		)
	})
	cells = slices.CompactFunc(cells, func(a, b store.Cell) bool {
		return a.Name == b.Name && doubtLast(a) == doubtLast(b) && a.Text == b.Text
	})
	all := cells[:0]
	for _, cell := range cells {
		last := len(all) - 1
		switch {
		case last < 0 || all[last].Name != cell.Name || doubtLast(all[last]) != doubtLast(cell):
			all = append(all, cell)
		case cell.Kind == store.Doubt:
			all[last].Text = spellReads(strings.Split(all[last].Text+"\t"+cell.Text, "\t"))
		default:
			all[last].Text += " or " + cell.Text
		}
	}
	return all
}

func spellReads(names []string) string {
	return strings.TrimPrefix(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "\t"), "\t")
}

func doubtLast(cell store.Cell) int {
	if cell.Kind == store.Doubt {
		return 1
	}
	return 0
}
