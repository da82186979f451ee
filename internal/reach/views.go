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
	next       map[candidateKey]*listTree
	candidates []vars.Candidate
	at         *vars.Context
}

type candidateKey struct {
	v           *varfile.Var
	name        string
	level       vars.Level
	holds, sure bool
	via, load   *yaml.Node
}

func (t *listTree) intern(candidates []vars.Candidate, at *vars.Context) *listTree {
	for i, c := range candidates {
		key := candidateKey{v: c.Var, level: c.Level, holds: !c.Never(), sure: c.Sure}
		switch {
		case i > 0 && c.Level.OfInventory() && candidates[i-1].Level.OfInventory(): // these are the same in every context
			continue
		case c.Value == nil || c.Guess:
			key.v, key.name = nil, c.Name+"\x00"+c.File.Path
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
	if t.at == nil {
		t.candidates, t.at = candidates, at
	}
	return t
}

// addView notes that a read may find a list.
func (r *Read) addView(list *listTree, from *plan.Load, at *vars.Context) {
	key := viewKey{list: list}
	if from != nil {
		key.from = from.Node
	}
	if r.seen[key] {
		return
	}
	// The list may be that of another run, which has a load of its own for the same text.
	if i := slices.IndexFunc(list.candidates, func(c vars.Candidate) bool { return c.Load != nil && c.Load.Node == key.from }); i >= 0 {
		from = list.candidates[i].Load
	}
	if r.seen == nil {
		r.seen = map[viewKey]bool{}
	}
	r.seen[key], r.Views = true, append(r.Views, View{All: list.candidates, From: from, At: at})
}
