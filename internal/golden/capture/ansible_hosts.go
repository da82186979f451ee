package capture

import (
	"context"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// fewHosts is the most like hosts whose values are stored as they are, and not with placeholders.
const fewHosts = 4

// A resolver works out the values of one run. It asks one host for all that are like it, and each only what is
// personal.
type resolver struct {
	*ansibleProject
	values  *table
	world   *vars.World
	reads   map[*varfile.File]map[*ansible.Task][]scoped.Reference
	tainted map[*vars.Trace]bool
	// personal is shared by the runs of an inventory.
	personal map[personalKey][]hostGroup
}

type personalQuestion struct {
	question
	play   int
	makeup makeup
}

type personalKey struct {
	hosts  string
	makeup makeup
}

type hostGroup struct {
	*answered
	hosts store.Set
}

func (r *resolver) resolve(ctx context.Context, world *vars.World) error {
	r.world = world
	r.reads = map[*varfile.File]map[*ansible.Task][]scoped.Reference{}
	r.tainted = map[*vars.Trace]bool{}
	target := r.values.Target
	indexes := map[*plan.Play]int{}
	inner := map[*plan.Play][]question{}
	var everyone store.Set
	for _, play := range r.world.Plays {
		named := r.playName(target, play)
		named.Hosts = target.SetOf(r.world.HostsOf(play))
		if !named.Hosts.Empty() {
			indexes[play] = len(target.Plays)
			inner[play] = r.innerQuestions(play)
			everyone = everyone.Or(named.Hosts)
			target.Plays = append(target.Plays, named)
		}
	}
	alike := map[string][]int{}
	for host := range everyone.All() {
		likeness := r.world.Likeness(target.Hosts[host])
		alike[likeness] = append(alike[likeness], host)
	}
	for _, likeness := range slices.Sorted(maps.Keys(alike)) {
		hosts := alike[likeness]
		first := target.Hosts[hosts[0]]
		all := store.SetOf(hosts...)
		var personal []personalQuestion
		parts := &makeups{r, first, map[makeupKey]makeup{}}
		for _, play := range r.world.Plays {
			index, runs := indexes[play]
			if ctx.Err() != nil || !runs || !target.Plays[index].Hosts.Has(hosts[0]) {
				continue
			}
			r.values.add(r.sealedFiles(first, play), index, all)
			for _, q := range append(r.playQuestions(first, play), inner[play]...) {
				var cells []store.Cell
				if r.world.Personal(func() { cells = r.answer(first, q) }) && len(hosts) > 1 {
					personal = append(personal, personalQuestion{q, index, parts.ofQuestion(q)})
				} else {
					r.values.add(cells, index, all)
				}
			}
		}
		if err := r.askEach(ctx, hosts, personal); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// askEach answers personal questions host by host, unless one with the same makeup has been.
func (r *resolver) askEach(ctx context.Context, hosts []int, questions []personalQuestion) error {
	hostsKey := store.SetOf(hosts...).Key()
	keyOf := func(q personalQuestion) personalKey { return personalKey{hostsKey, q.makeup} }
	var fresh []personalQuestion
	for _, q := range questions {
		if _, asked := r.personal[keyOf(q)]; !asked && q.makeup != 0 {
			r.personal[keyOf(q)] = nil
			fresh = append(fresh, q)
		}
	}
	answers := make([][][]store.Cell, len(fresh))
	own := make([][]ownValue, len(hosts))
	for i := 0; i < len(hosts) && len(fresh) > 0; i++ {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		name := r.values.Hosts[hosts[i]]
		for j, q := range fresh {
			answers[j] = append(answers[j], r.answer(name, q.question))
		}
		own[i] = r.ownValues(name)
		r.world.Forget(name)
		clear(r.tainted)
	}
	for j, q := range fresh {
		r.personal[keyOf(q)] = r.grouped(hosts, answers[j], own)
	}
	for _, q := range questions {
		for _, group := range r.personal[keyOf(q)] {
			group.where[q.play] = group.where[q.play].Or(group.hosts)
		}
	}
	return nil
}

// grouped puts the hosts with the same answer together. A text that one host alone has is first given placeholders for
// what is that host's own.
func (r *resolver) grouped(hosts []int, answers [][]store.Cell, own [][]ownValue) (groups []hostGroup) {
	holders := map[store.Cell]int{}
	for _, cells := range answers {
		for _, cell := range cells {
			holders[cell]++
		}
	}
	members := map[*answered][]int{}
	for i, cells := range answers {
		for j, cell := range cells {
			if holders[cell] == 1 && len(hosts) > fewHosts {
				cells[j] = r.withPlaceholders(cell, hosts[i], own[i])
			}
		}
		answer := r.values.answer(cells)
		members[answer] = append(members[answer], hosts[i])
	}
	for answer, hosts := range members {
		groups = append(groups, hostGroup{answer, store.SetOf(hosts...)})
	}
	return groups
}
