package reach

import (
	"iter"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A crowd is the values of a name's distant loads. Where n roles each may load a template for one name, all the earlier
// ones may be evaluated in each role, and following each there would take time in n². But reads in Jinja of one name
// find the same, so the first stands in for the rest. A migration leaves them all as they are.
type crowd struct {
	// counted is how many of the loads have been looked at.
	counted  int
	standIns map[readName]*Read
	// followed holds the stand-ins, and the sites that can have none, in the order of their loads.
	followed []crowdMember
	replaced []*Read
}

// A firstLoad tells the crowds of a walker apart.
type firstLoad struct {
	load       *plan.Load
	definition *varfile.Var
}

type readName struct {
	name    *name
	guessed bool
}

// A crowdMember has a site or a stand-in, and the place of its load.
type crowdMember struct {
	site    *site
	standIn *Read
	place   int
}

// distantValues is [visit.values] for the loads that a list leaves out, if there are any.
func (v *visit) distantValues(loads *vars.EarlierLoads) (until int) {
	until = forever
	if loads == nil {
		return until
	}
	for _, member := range v.crowdOf(loads).followed {
		if member.place >= loads.Len() {
			break
		}
		if member.standIn != nil {
			until = min(until, v.read(member.standIn, nil))
		} else {
			from, _ := loads.At(member.place)
			until = min(until, v.site(member.site, from))
		}
	}
	return until
}

func (f *walker) crowdOf(loads *vars.EarlierLoads) *crowd {
	var key firstLoad
	key.load, key.definition = loads.At(0)
	c := f.crowds[key]
	if c == nil {
		c = &crowd{standIns: map[readName]*Read{}}
		f.crowds[key] = c
	}
	for ; c.counted < loads.Len(); c.counted++ {
		_, definition := loads.At(c.counted)
		if definition.Value == nil {
			continue
		}
		for _, s := range f.sitesOfValue(definition.File, definition.Value) {
			if f.mayHaveStandIns(s) {
				c.addReads(s)
			} else {
				c.followed = append(c.followed, crowdMember{site: s, place: c.counted})
			}
		}
	}
	return c
}

// mayHaveStandIns is false for a site that compile may have to change, or that leads to more than its names do.
func (a *Analysis) mayHaveStandIns(s *site) bool {
	mayBeReturned := func(read *Read) bool { return a.Levels[read.Name].Has(vars.Register) }
	return !s.HasExpr() && !s.renders && len(s.inHostvars) == 0 && !slices.ContainsFunc(s.reads, mayBeReturned)
}

func (c *crowd) addReads(s *site) {
	s.visited.Store(true)
	for _, read := range s.reads {
		key := readName{read.name, read.Guessed}
		if c.standIns[key] == nil {
			c.standIns[key] = read
			c.followed = append(c.followed, crowdMember{standIn: read, place: c.counted})
		} else if c.standIns[key] != read {
			c.replaced = append(c.replaced, read)
		}
	}
}

func noteStandIns(walkers []*walker) {
	note := func(read, standIn *Read) {
		if !slices.Contains(read.StandIns, standIn) {
			read.StandIns = append(read.StandIns, standIn)
		}
	}
	for _, f := range walkers {
		for _, c := range f.crowds {
			for _, read := range c.replaced {
				standIn := c.standIns[readName{read.name, read.Guessed}]
				note(read, standIn)
				note(standIn, standIn)
			}
		}
	}
}

// MayFind yields the definitions that may win for a read, each with its level. Of the loads that its views leave out,
// it has those whose values may be templates.
func (r *Read) MayFind() iter.Seq2[vars.Level, *varfile.Var] {
	return func(yield func(vars.Level, *varfile.Var) bool) {
		for _, read := range append([]*Read{r}, r.StandIns...) {
			for _, view := range read.Views {
				if !read.yieldWinners(view, yield) {
					return
				}
			}
		}
	}
}

func (r *Read) yieldWinners(view View, yield func(vars.Level, *varfile.Var) bool) bool {
	for _, winner := range view.Under(r.Name, r.Chain) {
		if !yield(winner.Level, winner.Var) {
			return false
		}
	}
	if earlier := view.Earlier(); earlier != nil && earlier.Distant != nil {
		for i := range earlier.Distant.Len() {
			if _, definition := earlier.Distant.At(i); !yield(vars.IncludeVars, definition) {
				return false
			}
		}
	}
	return true
}
