package reach

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

type viewKey struct {
	list *listTree
	from *yaml.Node
}

// A listTree holds each list of candidates once, as the path to it.
type listTree struct {
	next map[candidateKey]*listTree
	// pointers is nil at a list that has only been a part of longer ones.
	pointers []*vars.Candidate
}

type candidateKey struct {
	v           *varfile.Var
	name        string
	file        *varfile.File
	level       vars.Level
	holds, sure bool
	via, load   *yaml.Node
}

func (t *listTree) intern(candidates []vars.Candidate) *listTree {
	for i, c := range candidates {
		key := candidateKey{v: c.Var, level: c.Level, holds: !c.Never(), sure: c.Sure}
		switch {
		case i > 0 && c.Level.OfInventory() && candidates[i-1].Level.OfInventory(): // these are the same in every context
			continue
		case c.Value == nil || c.Guess:
			key.v, key.name, key.file = nil, c.Name, c.File
		}
		if c.Via != nil {
			key.via = c.Via.Call.Task.Node
		}
		if c.Load != nil {
			key.load = c.Load.Node
		}
		if t.next[key] == nil {
			if t.next == nil {
				t.next = map[candidateKey]*listTree{}
			}
			t.next[key] = &listTree{}
		}
		t = t.next[key]
	}
	if t.pointers == nil {
		candidates = slices.Clone(candidates)
		t.pointers = make([]*vars.Candidate, len(candidates))
		for i := range candidates {
			t.pointers[i] = &candidates[i]
		}
	}
	return t
}

// addView notes that a read may find a list.
func (r *Read) addView(list *listTree, from *plan.Load, at *vars.Context) {
	key := viewKey{list: list}
	if from != nil {
		key.from = from.Node
	}
	if !r.seen.add(key) {
		return
	}
	// The list may be that of another run, which has a load of its own for the same text.
	if i := slices.IndexFunc(list.pointers, func(c *vars.Candidate) bool { return from != nil && c.Load != nil && c.Load.Node == key.from }); i >= 0 {
		from = list.pointers[i].Load
	}
	r.Views = append(r.Views, View{All: list.pointers, From: from, At: at})
}

// viewKeys is a set. Most hold a few keys, for which a list is quicker than a map.
type viewKeys struct {
	few  []viewKey
	many map[viewKey]bool
}

// add reports whether the key is new.
func (set *viewKeys) add(key viewKey) bool {
	const listed = 24
	switch {
	case slices.Contains(set.few, key) || set.many[key]:
		return false
	case len(set.few) < listed:
		set.few = append(set.few, key)
	case set.many == nil:
		set.many = map[viewKey]bool{key: true}
	default:
		set.many[key] = true
	}
	return true
}
