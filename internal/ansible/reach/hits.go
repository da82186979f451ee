package reach

import (
	"runtime"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// A hit is a list that a read has found.
type hit struct {
	read *Read
	list *list
	from *plan.Load
	at   *vars.Context
}

// log leaves out most of the hits that it has already. Bits for all the reads of a name such as item would cost
// more than they save.
func (f *walker) log(s hit) {
	const marked = 512
	if s.from == nil && s.read.ordinal < marked {
		word := entry(&s.list.foundBy, s.read.ordinal/64)
		bit := uint64(1) << (s.read.ordinal % 64)
		if *word&bit != 0 {
			return
		}
		*word |= bit
	}
	const pageSize = 128
	if len(f.hits) == 0 || len(f.hits[len(f.hits)-1]) == pageSize {
		f.hits = append(f.hits, make([]hit, 0, pageSize))
	}
	page := &f.hits[len(f.hits)-1]
	*page = append(*page, s)
}

// noteViews gives each read a view of each list that it has found, in an order that does not depend on which walker
// was quickest.
func (a *Analysis) noteViews(walkers []*walker) {
	shares := make([]lists, runtime.GOMAXPROCS(0))
	parallel.Each(shares, func(share int, _ lists) {
		all := lists{}
		for _, f := range walkers {
			for _, page := range f.hits {
				for _, s := range page {
					if s.read.name.number%len(shares) == share {
						s.read.addView(all.share(s.list), s.from, s.at)
					}
				}
			}
		}
	})
}

type viewKey struct {
	list *list
	from *yaml.Node
}

func keyOfView(found *list, from *plan.Load) viewKey {
	if from == nil {
		return viewKey{list: found}
	}
	return viewKey{found, from.Node}
}

func (r *Read) addView(found *list, from *plan.Load, at *vars.Context) {
	const few = 64
	key := keyOfView(found, from)
	for i := range min(few, len(r.Views)) {
		if r.Views[i].list == found && keyOfView(found, r.Views[i].From) == key {
			return
		}
	}
	if len(r.Views) >= few {
		if r.seen == nil {
			r.seen = map[viewKey]bool{}
		}
		if r.seen[key] {
			return
		}
		r.seen[key] = true
	}
	// The list may be that of another run, which has a load of its own for the same text.
	for i := 0; from != nil && i < len(found.candidates); i++ {
		if load := found.candidates[i].Load; load != nil && load.Node == key.from {
			from = load
			break
		}
	}
	r.Views = append(r.Views, View{All: found.candidates, From: from, At: at, list: found})
}
