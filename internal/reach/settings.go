package reach

import (
	"cmp"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A setting is a play, or a role as a play calls it. Most names find the same definitions at all of its steps, in every run, and are looked up once.
type setting struct {
	*follower
	at    *vars.Context
	table *table
	// play is the setting outside any role, which answers for the names that the role leaves alone. It is nil for that setting itself.
	play     *setting
	affected nameSet
	depth    int

	touched     map[*varfile.File]bool
	lastTouched *varfile.File
	inner       map[call]*setting
	hostvars    *setting
	templates   map[*site][]*varfile.File
}

type call struct {
	task *ansible.Task
	role *ansible.Role
}

// A table holds what settings have worked out, by the numbers of sites and names. The roles at one depth of a play share one,
// and each writes over the entries of the one before it. A map for each setting would take most of the time.
type table struct {
	ofSite []*remainder
	// ofName holds the answer for each name, which for one that varies is the last.
	ofName []*answer
}

// tables is the room that a follower works in, and then leaves to the next.
type tables struct {
	byDepth []*table
	// seen holds the last sighting of each read, and logged all of them.
	seen, logged []sighting
}

// The depths of the settings that are no roles.
const (
	hostvarsDepth = iota
	loadingDepth
	playDepth
)

// entry returns the place of a number in a list, which grows as needed.
func entry[T any](list *[]T, number int) *T {
	if number >= len(*list) {
		*list = append(*list, make([]T, number+1-len(*list))...)
	}
	return &(*list)[number]
}

func (f *follower) newSetting(at *vars.Context, depth int) *setting {
	shared := entry(&f.byDepth, depth)
	if *shared == nil {
		*shared = &table{ofSite: make([]*remainder, len(f.Analysis.sites)), ofName: make([]*answer, len(f.names))}
	}
	return &setting{follower: f, at: at, table: *shared, depth: depth, touched: f.Touched[at.Step.Play.Play]}
}

func (s *setting) touch(f *varfile.File) {
	if f != s.lastTouched && s.touched != nil {
		s.touched[f], s.lastTouched = true, f
	}
}

func (f *follower) settingOf(play *plan.Play, use *plan.Use) *setting {
	if use == nil {
		if f.settings[play.Play] == nil {
			f.settings[play.Play] = f.newSetting(f.world(play.Run).Anywhere(play.End), playDepth)
		}
		return f.settings[play.Play]
	}
	outer, key := f.settingOf(play, use.Parent), call{use.Call.Task, use.Role}
	if s := outer.inner[key]; s != nil {
		return s
	}
	world, inside := f.world(play.Run), *use.Call
	inside.Parent, inside.Use, inside.Task = use.Call, use, nil
	s := f.newSetting(world.Anywhere(&inside), outer.depth+1)
	s.play, s.affected = cmp.Or(outer.play, outer), slices.Clone(f.ofAnyRole)
	for _, set := range world.RoleSets(use) {
		s.affected = s.affected.with(f.Analysis.affected[set])
	}
	if outer.inner == nil {
		outer.inner = map[call]*setting{}
	}
	outer.inner[key] = s
	return s
}

// answering returns the setting that looks a name up for this one.
func (s *setting) answering(n *name) *setting {
	if s.play == nil || n.ofRole || s.affected.has(n) {
		return s
	}
	return s.play
}

// A remainder is what evaluating a site, or the values of a name, depends on the step for.
type remainder struct {
	// site is set if it reads a name that varies, reads hostvars or renders templates. from is the load of its file.
	site *site
	from *plan.Load
	// below holds the remainders of the values that it reads.
	below []*remainder
	// open is set while it is being put together.
	open bool
	// done says how long it need not be gone through again.
	done stretch

	owner *setting
	// next is that of the same site and owner with another load.
	next *remainder
}

func (r *remainder) empty() bool { return r == nil || r.site == nil && len(r.below) == 0 }

func (r *remainder) include(other *remainder) {
	if other != nil && (other.open || !other.empty()) && (len(r.below) == 0 || r.below[len(r.below)-1] != other) {
		r.below = append(r.below, other)
	}
}

// An answer is what a name finds, and what its values then leave to do.
type answer struct {
	remainder
	list *list
	// holds is for a name that varies.
	holds stretch
}

func (s *setting) remainderOf(at *site, from *plan.Load) *remainder {
	first := *entry(&s.table.ofSite, at.number)
	if first != nil && first.owner != s {
		first = nil
	}
	for rest := first; rest != nil; rest = rest.next {
		if rest.from == from {
			return rest
		}
	}
	rest := &remainder{from: from, open: true, owner: s, next: first}
	s.table.ofSite[at.number] = rest
	if s.touch(at.File); !at.visited.Load() {
		at.visited.Store(true)
	}
	if at.renders || len(at.inHostvars)+len(at.varying) > 0 {
		rest.site = at
	}
	for _, read := range at.steady {
		owner := s.answering(read.name)
		known := owner.lookUp(read.name)
		if s.isNew(read, known.list, from) {
			s.log(sighting{read, known.list, from, s.at})
		}
		rest.include(&known.remainder)
		if read.Chain != nil {
			rest.include(owner.selected(known.list, read, from, owner.at))
		}
	}
	rest.open = false
	return rest
}

// lastAnswer returns what the setting last found for a name, or nil.
func (s *setting) lastAnswer(n *name) *answer {
	if known := *entry(&s.table.ofName, n.number); known != nil && known.owner == s {
		return known
	}
	return nil
}

// lookUp answers for a name that does not vary.
func (s *setting) lookUp(n *name) *answer {
	if known := s.lastAnswer(n); known != nil {
		return known
	}
	return s.newAnswer(n, s.candidates(s.at, n))
}

func (s *setting) newAnswer(n *name, found *list) *answer {
	known := &answer{list: found, remainder: remainder{open: true, owner: s}}
	s.table.ofName[n.number] = known
	s.values(&known.remainder, found.candidates)
	return known
}

func (f *follower) candidates(at *vars.Context, n *name) *list {
	f.scratch = at.AppendCandidates(f.scratch[:0], n.text)
	return f.lists.intern(f.scratch)
}

// selected goes through the values that a name in expr may have, where they are not those of the name in Jinja.
func (s *setting) selected(found *list, read *Read, from *plan.Load, at *vars.Context) *remainder {
	chosen := at.Select(found.candidates, read.Name, read.Chain, from)
	if slices.Equal(chosen, found.candidates) {
		return nil
	}
	rest := &remainder{}
	s.values(rest, chosen)
	return rest
}

// values goes through the values that a name may have, as far as they are evaluated where it is read.
func (s *setting) values(rest *remainder, candidates []*vars.Candidate) {
	merging := false
	for _, c := range candidates {
		if c.Never() || c.Guess {
			continue
		}
		s.touch(c.File)
		eager := c.Level == vars.SetFact || c.Level == vars.Prompt || c.Level == vars.Fact || c.Value == nil || c.Value.Tag == "!static" ||
			c.Level == vars.BlockVars && c.Step.Task.Module == "include_role" || c.Load == nil && s.Reader.IsNamespace(c.Name)
		if !eager {
			for _, at := range s.sitesOfValue(c.File, c.Value) {
				rest.include(s.remainderOf(at, c.Load))
			}
		}
		if merging = merging || s.at.Merges(*c); c.Always() && c.Level != vars.ExtraVars && !merging {
			break
		}
	}
	rest.open = false
}
