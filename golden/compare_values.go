package golden

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

const notSet = "(not set)"

// sides holds the rows of one name, before and after.
type sides [2][]store.Value

func (p *pair) compareValues() {
	byName := map[string]*sides{}
	certain := map[[2]string]bool{}
	doubted := map[string]bool{}
	before := p.renumbered()
	now := p.now.Values
	maskAsToday(before, now)
	if p.now.HasTasks && !p.before.HasTasks {
		before, now = withoutNewlyKnown(before, now)
	}
	for side, values := range [][]store.Value{before, now} {
		for _, v := range values {
			switch {
			case v.Kind == store.Doubt:
				if side == 1 {
					doubted[v.Name] = true
				}
				continue
			case side == 1 && v.Kind == store.Certain:
				certain[[2]string{v.Name, v.Text}] = true
			}
			if byName[v.Name] == nil {
				byName[v.Name] = &sides{}
			}
			byName[v.Name][side] = append(byName[v.Name][side], v)
		}
	}
	if len(p.shared) == 0 {
		return
	}
	p.Compared = p.Compared + len(certain)
	p.NotKnown = p.NotKnown + len(doubted)
	sameOwn := true
	for host, old := range p.oldHost {
		sameOwn = sameOwn && maps.Equal(p.now.Own[host], p.before.Own[old])
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if rows := byName[name]; !rows.identical(sameOwn) {
			p.compareName(name, rows)
		}
	}
}

func (s *sides) identical(sameOwn bool) bool {
	gone, added := pairOff(
		s[0],
		s[1],
		func(v store.Value) [3]string { return [3]string{v.Text, v.Plays.Key(), v.Hosts.Key()} },
		nil,
	)
	return len(gone)+len(added) == 0 &&
		(sameOwn || !slices.ContainsFunc(s[1], func(v store.Value) bool { return store.HasPlaceholder(v.Text) }))
}

// A step is a change without its place.
type step struct {
	before, after, file string
	certain             bool
}

// playGroups puts the plays together that have the same rows and hosts, so that each host is looked at once for them.
func (p *pair) playGroups(rows *sides) map[string][]int {
	groups := map[string][]int{}
	for _, play := range slices.Sorted(maps.Keys(p.shared)) {
		var key []byte
		for i, v := range slices.Concat(rows[0], rows[1]) {
			if v.Plays.Has(play) {
				key = append(strconv.AppendInt(key, int64(i), 10), ' ')
			}
		}
		if key != nil {
			groups[string(key)+":"+p.shared[play].Key()] = append(groups[string(key)+":"+p.shared[play].Key()], play)
		}
	}
	return groups
}

func (p *pair) compareName(name string, rows *sides) {
	hostsOf := map[step]store.Set{}
	playsOf := map[step]store.Set{}
	var kept store.Set // the hosts that keep their value in some play
	for _, plays := range p.playGroups(rows) {
		var byHost [2][]*store.Value
		for side := range rows {
			byHost[side] = make([]*store.Value, len(p.now.Hosts))
			for i, v := range rows[side] {
				if v.Plays.Has(plays[0]) {
					for host := range v.Hosts.All() {
						byHost[side][host] = &rows[side][i]
					}
				}
			}
		}
		steps := map[step][]int{}
		same := []int(nil)
		for host := range p.shared[plays[0]].All() {
			if s, differs := p.stepOf(name, host, byHost[0][host], byHost[1][host]); differs {
				steps[s] = append(steps[s], host)
			} else if byHost[1][host] != nil {
				same = append(same, host)
			}
		}
		for s, hosts := range steps {
			hostsOf[s] = hostsOf[s].Or(store.SetOf(hosts...))
			playsOf[s] = playsOf[s].Or(store.SetOf(plays...))
		}
		if slices.ContainsFunc(plays, func(play int) bool { return p.now.Plays[play].Book != "" }) {
			kept = kept.Or(store.SetOf(same...))
		}
	}
	first := len(p.Values)
	for s, hosts := range hostsOf {
		change := ValueChange{
			Name:    name,
			Before:  s.before,
			After:   s.after,
			Certain: s.certain,
			File:    p.show(s.file),
			Where:   p.where(hosts),
		}
		if !kept.And(hosts).Empty() {
			for _, play := range store.Pick(p.now.Plays, playsOf[s]) {
				change.Plays = append(change.Plays, playLabel(play))
			}
		}
		p.Values = append(p.Values, change)
		p.changed[store.Variable(name)] = p.changed[store.Variable(name)].Or(hosts)
	}
	slices.SortFunc(p.Values[first:], func(a, b ValueChange) int {
		return cmp.Or(
			slices.CompareFunc(a.Hosts, b.Hosts, store.CompareNames),
			cmp.Compare(a.Before, b.Before),
			cmp.Compare(a.After, b.After),
			cmp.Compare(a.File, b.File),
			slices.Compare(a.Plays, b.Plays),
		)
	})
}

func (p *pair) stepOf(name string, host int, before, now *store.Value) (s step, differs bool) {
	absent := &store.Value{Cell: store.Cell{Kind: store.Certain, Text: notSet}}
	before = cmp.Or(before, absent)
	now = cmp.Or(now, absent)
	old := p.before.Fill(before.Text, p.oldHost[host])
	current := p.now.Fill(now.Text, host)
	if old == current || noValue(old) && noValue(current) ||
		store.IsMasked(old) != store.IsMasked(current) && store.Masked(name, old) == store.Masked(name, current) {
		return s, false
	}
	s.file = cmp.Or(now.From, before.From)
	s.certain = before.Kind == store.Certain && now.Kind == store.Certain
	if before.Text != now.Text &&
		(store.HasPlaceholder(before.Text) || before == absent) == (store.HasPlaceholder(now.Text) || now == absent) {
		old = before.Text
		current = now.Text // one line then tells the change for all the hosts
	} else {
		s.file = p.now.Fill(s.file, host)
	}
	s.before, s.after = shown(old, current)
	return s, true
}

func noValue(text string) bool {
	return text == store.Unknown || text == store.Undefined || text == store.Fails || text == store.Private
}
