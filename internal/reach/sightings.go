package reach

import (
	"runtime"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A sighting is a list that a read has found.
type sighting struct {
	read *Read
	list *list
	from *plan.Load
	at   *vars.Context
}

// isNew reports whether a list is other than the last that the read has found.
func (f *follower) isNew(read *Read, found *list, from *plan.Load) bool {
	last := entry(&f.seen, read.Number)
	return last.list != found || last.from != from
}

func (f *follower) log(s sighting) { f.seen[s.read.Number], f.logged = s, append(f.logged, s) }

// noteViews gives each read a view of each list that it has found, in an order that does not depend on which follower was quickest.
func (a *Analysis) noteViews(followers []*follower) {
	all := lists{}
	for _, f := range followers {
		for _, s := range f.sightings {
			all.share(s.list)
		}
	}
	shares := make([]struct{}, runtime.GOMAXPROCS(0))
	parallel.Each(shares, func(share int, _ struct{}) {
		for _, f := range followers {
			for _, s := range f.sightings {
				if s.read.Number/64%len(shares) == share {
					s.read.addView(s.list.shared, s.from, s.at)
				}
			}
		}
	})
}

type viewKey struct {
	list *list
	from *yaml.Node
}

func (r *Read) addView(found *list, from *plan.Load, at *vars.Context) {
	key := viewKey{list: found}
	if from != nil {
		key.from = from.Node
	}
	if !r.seen.add(key) {
		return
	}
	// The list may be that of another run, which has a load of its own for the same text.
	if i := slices.IndexFunc(found.candidates, func(c *vars.Candidate) bool { return from != nil && c.Load != nil && c.Load.Node == key.from }); i >= 0 {
		from = found.candidates[i].Load
	}
	r.Views = append(r.Views, View{All: found.candidates, From: from, At: at})
}

// viewKeys is a set. Most hold a few keys, for which a list is quicker than a map.
type viewKeys struct {
	few  []viewKey
	many map[viewKey]bool
}

// add reports whether the key is new.
func (set *viewKeys) add(key viewKey) bool {
	const listed = 64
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
