package capture

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// A table collects where each cell holds, and stores it once. It may be filled from several goroutines.
type table struct {
	*store.Target
	mu sync.Mutex
	// answers holds the cells that come together, which are far fewer than the cells.
	answers map[string]*answered
	none    *answered
	// repeats holds, by play, the others that have the same hosts and values.
	repeats map[int][]int
}

// An answered is some cells, which nobody may change, and where they hold.
type answered struct {
	cells []store.Cell
	where []*extent
}

// An extent is some hosts in the play with an index.
type extent struct {
	play  int
	hosts store.Set
}

// coverage holds hosts by the index of a play.
type coverage map[int]store.Set

func newTable(target *store.Target) *table {
	return &table{Target: target, answers: map[string]*answered{}, none: &answered{}, repeats: map[int][]int{}}
}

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

// intern returns the one answer that has these cells.
func (t *table) intern(cells []store.Cell) *answered {
	if len(cells) == 0 {
		return t.none
	}
	key := keyOf(cells)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answers[key] == nil {
		t.answers[key] = &answered{cells: cells}
	}
	return t.answers[key]
}

// cover records that some answers hold for some hosts in a play.
func (t *table) cover(play int, hosts store.Set, answers ...*answered) {
	where := &extent{play, hosts}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, answer := range answers {
		if answer != t.none {
			answer.where = append(answer.where, where)
		}
	}
}

func (t *table) add(cells []store.Cell, play int, hosts store.Set) {
	t.cover(play, hosts, t.intern(cells))
}

// repeat records that a play has the hosts and values of another.
func (t *table) repeat(original, play int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.repeats[original] = append(t.repeats[original], play)
}

// setOwn records what a placeholder stands for on a host.
func (t *table) setOwn(host int, name, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Own[host] == nil {
		t.Own[host] = map[string]string{}
	}
	t.Own[host][name] = text
}

// finish fills in the target's values.
func (t *table) finish() *store.Target {
	byCell := map[store.Cell][]*answered{}
	for _, answer := range t.answers {
		for _, cell := range answer.cells {
			byCell[cell] = append(byCell[cell], answer)
		}
	}
	for cell, answers := range byCell {
		where := coverage{}
		for _, answer := range answers {
			for _, part := range answer.where {
				if hosts, ok := where[part.play]; ok {
					where[part.play] = hosts.Or(part.hosts)
				} else {
					where[part.play] = part.hosts
				}
			}
		}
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
					plays = append(append(plays, play), t.repeats[play]...)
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
