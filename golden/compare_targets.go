package golden

import (
	"cmp"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// A pair is one target before and after. Sets of hosts and of plays are those of the later one.
type pair struct {
	*Report
	before, now *store.Target
	show        func(string) string
	// oldHost and oldPlay give the earlier indexes of the hosts and plays that both have.
	oldHost, oldPlay map[int]int
	// shared holds, for each of those plays, the hosts that it runs on both times.
	shared map[int]store.Set
	// changed holds the hosts on which each variable has another value.
	changed map[string]store.Set
	respelt *respellings
	seen    *evidence
}

func (r *Report) compareTargets(before, now *store.State, seen *evidence, show func(string) string) {
	respelt := findRespellings(before.Expressions, now.Expressions)
	var names []string
	for _, t := range slices.Concat(before.Targets, now.Targets) {
		names = append(names, t.Name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		old := before.Target(name)
		current := now.Target(name)
		either := cmp.Or(old, current)
		empty := &store.Target{Name: name}
		if either.IsManifest() {
			empty = store.NewManifest(name)
		}
		p := &pair{
			Report:  r,
			before:  cmp.Or(old, empty),
			now:     cmp.Or(current, empty),
			show:    show,
			respelt: respelt,
			seen:    seen,
			changed: map[string]store.Set{},
		}
		p.match()
		p.compareValues()
		p.followInputs()
		p.compareTasks()
	}
}

func playLabel(play store.Play) string {
	if play.Book == "" {
		return "no play"
	}
	return play.Book + ": " + play.Name
}

// match finds the hosts and plays that both sides have, and reports the others.
func (p *pair) match() {
	p.oldHost = map[int]int{}
	p.oldPlay = map[int]int{}
	p.shared = map[int]store.Set{}
	for i, host := range p.now.Hosts {
		if old, ok := slices.BinarySearchFunc(p.before.Hosts, host, store.CompareNames); ok {
			p.oldHost[i] = old
		}
	}
	type numbered struct {
		store.Play
		index int
	}
	var sides [2][]numbered
	for side, target := range []*store.Target{p.before, p.now} {
		for i, play := range target.Plays {
			sides[side] = append(sides[side], numbered{play, i})
		}
	}
	// What is left after the plays that keep their book and name are those that were moved, and then those that were
	// renamed.
	gone := sides[0]
	added := sides[1]
	for _, key := range []func(numbered) string{
		func(n numbered) string { return playLabel(n.Play) }, func(n numbered) string { return n.Name }, func(n numbered) string { return n.Book },
	} {
		gone, added = pairOff(gone, added, key, func(before, now numbered) { p.oldPlay[now.index] = before.index })
	}
	hosts := newHostChanges(p.show(p.now.Name), p.before.Hosts, p.now.Hosts)
	for i, play := range p.now.Plays {
		var old []string
		if was, ok := p.oldPlay[i]; ok {
			old = store.Pick(p.before.Hosts, p.before.Plays[was].Hosts)
			p.shared[i] = play.Hosts.And(p.now.SetOf(old))
		}
		if !slices.Equal(old, store.Pick(p.now.Hosts, play.Hosts)) {
			p.seen.plays[playName(play)] = true
		}
		hosts.add(play, old, store.Pick(p.now.Hosts, play.Hosts))
	}
	for _, play := range gone {
		p.seen.plays[playName(play.Play)] = true
		hosts.add(play.Play, store.Pick(p.before.Hosts, play.Hosts), nil)
	}
	p.Hosts = append(p.Hosts, hosts.all...)
}

// hostChanges says once that a host is new to a target, and then only what changes for the others.
type hostChanges struct {
	target string
	common map[string]bool
	all    []HostsChange
}

func difference(before, now []string) (gone, added []string) {
	return pairOff(before, now, func(host string) string { return host }, nil)
}

func newHostChanges(target string, before, now []string) *hostChanges {
	h := &hostChanges{target: target, common: map[string]bool{}}
	gone, added := pairOff(
		before,
		now,
		func(host string) string { return host },
		func(host, _ string) { h.common[host] = true },
	)
	if len(gone)+len(added) > 0 {
		h.all = []HostsChange{{Target: target, Added: added, Removed: gone}}
	}
	return h
}

func (h *hostChanges) add(play store.Play, before, now []string) {
	isNew := func(host string) bool { return !h.common[host] }
	gone, added := difference(slices.DeleteFunc(before, isNew), slices.DeleteFunc(now, isNew))
	if len(gone)+len(added) == 0 {
		return
	}
	i := slices.IndexFunc(
		h.all,
		func(c HostsChange) bool { return slices.Equal(c.Added, added) && slices.Equal(c.Removed, gone) },
	)
	if i < 0 {
		i = len(h.all)
		h.all = append(h.all, HostsChange{Target: h.target, Added: added, Removed: gone})
	}
	h.all[i].Plays = append(h.all[i].Plays, playLabel(play))
}

// renumbering turns sets of earlier indexes into those of later ones. old gives the earlier index of each later one.
func renumbering(old map[int]int) func(store.Set) store.Set {
	done := map[string]store.Set{}
	indexes := slices.Collect(maps.Keys(old))
	return func(set store.Set) store.Set {
		key := set.Key()
		if _, ok := done[key]; !ok {
			done[key] = store.SetOf(slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return !set.Has(old[i]) })...)
		}
		return done[key]
	}
}

// renumbered gives the earlier values in the later indexes, without what the later side lacks.
func (p *pair) renumbered() []store.Value {
	hosts := renumbering(p.oldHost)
	plays := renumbering(p.oldPlay)
	values := slices.Clone(p.before.Values)
	for i, v := range values {
		values[i].Hosts, values[i].Plays = hosts(v.Hosts), plays(v.Plays)
	}
	return values
}

func (p *pair) where(hosts store.Set) Where {
	where := Where{Target: p.show(p.now.Name)}
	if !p.now.IsManifest() {
		where.Hosts = store.Pick(p.now.Hosts, hosts)
	}
	return where
}
