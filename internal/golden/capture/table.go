package capture

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// A table collects where each cell holds, and stores it once. It may be filled from several goroutines.
type table struct {
	*store.Target
	*answerPool
	mu      sync.Mutex
	extents []*extent
	// repeats holds, by play, the others that have the same hosts and values.
	repeats map[int][]int
}

// An extent is some hosts in the play with an index, and the answers that hold for them.
type extent struct {
	play    int
	hosts   store.Set
	answers []*answered
}

// coverage holds hosts by the index of a play.
type coverage map[int]store.Set

func newTable(target *store.Target) *table { return newTableWith(target, newAnswerPool()) }

func newTableWith(target *store.Target, answers *answerPool) *table {
	return &table{Target: target, answerPool: answers, repeats: map[int][]int{}}
}

// cover records that some answers hold for some hosts in a play. It keeps the slice.
func (t *table) cover(play int, hosts store.Set, answers ...*answered) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.extents = append(t.extents, &extent{play, hosts, answers})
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
	for _, rows := range parallel.Map(t.cellGroups(), t.rowsOf) {
		t.Values = append(t.Values, rows...)
	}
	slices.SortFunc(t.Values, func(a, b store.Value) int {
		switch {
		case a.Name != b.Name:
			return cmp.Compare(a.Name, b.Name)
		case a.Cell != b.Cell:
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Text, b.Text), cmp.Compare(a.From, b.From))
		}
		return cmp.Compare(a.Plays.Key(), b.Plays.Key())
	})
	return t.Target
}

// A cellGroup is some cells that are in the same answers, and so hold in the same places.
type cellGroup struct {
	cells []store.Cell
	// extents holds those of one of the answers, and wider is the group of the others, or nil.
	extents []*extent
	wider   *cellGroup
}

func (t *table) cellGroups() (groups []*cellGroup) {
	extents := map[*answered][]*extent{}
	for _, where := range t.extents {
		for _, answer := range where.answers {
			if answer != noCells {
				extents[answer] = append(extents[answer], where)
			}
		}
	}
	groupOf := map[store.Cell]*cellGroup{}
	for answer, where := range extents {
		// The cells of one group that are in this answer too go on together.
		next := map[*cellGroup]*cellGroup{}
		for _, cell := range answer.cells {
			old := groupOf[cell]
			if next[old] == nil {
				next[old] = &cellGroup{extents: where, wider: old}
			}
			groupOf[cell] = next[old]
		}
	}
	for cell, group := range groupOf {
		if len(group.cells) == 0 {
			groups = append(groups, group)
		}
		group.cells = append(group.cells, cell)
	}
	return groups
}

// rowsOf stores each cell of a group as few rows: usually one, since a play narrows a row's hosts to its own.
func (t *table) rowsOf(group *cellGroup) (rows []store.Value) {
	where := coverage{}
	for at := group; at != nil; at = at.wider {
		for _, part := range at.extents {
			where[part.play] = where[part.play].Or(part.hosts)
		}
	}
	for len(where) > 0 {
		var all store.Set
		first := len(t.Plays)
		for play, hosts := range where {
			all = all.Or(hosts)
			first = min(first, play)
		}
		for _, hosts := range []store.Set{all, where[first]} {
			if plays := t.takePlays(where, hosts); !plays.Empty() {
				for _, cell := range group.cells {
					rows = append(rows, store.Value{Cell: cell, Plays: plays, Hosts: hosts})
				}
				break
			}
		}
	}
	return rows
}

// takePlays removes from a coverage the plays in which it is just those of some hosts that the play has.
func (t *table) takePlays(where coverage, hosts store.Set) store.Set {
	var plays []int
	for play, covered := range where {
		if covered.Equal(hosts.And(t.Plays[play].Hosts)) {
			plays = append(append(plays, play), t.repeats[play]...)
			delete(where, play)
		}
	}
	return store.SetOf(plays...)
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
