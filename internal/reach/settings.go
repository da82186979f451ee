package reach

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/facts"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A setting is a play, or a role as a play calls it. Most names find the same definitions at all of its steps, in every run, and are looked up once.
type setting struct {
	*Analysis
	at      *vars.Context
	touched map[*varfile.File]bool
	// play is the setting outside any role, which answers for the names that the role leaves alone. It is nil for that setting itself.
	play     *setting
	affected []nameSet

	// ofSite and ofName hold what is left to do at each step.
	ofSite map[siteKey]*remainder
	ofName map[*name]*answer
	// current holds the last answers for the names that vary, and done how long a remainder need not be gone through again.
	current map[*name]*answer
	done    map[*remainder]stretch

	inner    map[call]*setting
	hostvars *setting
}

type call struct {
	task *ansible.Task
	role *ansible.Role
}

type siteKey struct {
	site *ansible.Site
	from *plan.Load
}

// A name is what is known of a variable's name everywhere.
type name struct {
	text   string
	number int
	varies bool
	// ofRole is set for a magic variable that depends on the role, and readers holds the names whose values may read it.
	ofRole  bool
	readers []*name
}

// A nameSet has a bit for the number of each name.
type nameSet []uint64

func (set nameSet) has(n *name) bool {
	return n.number/64 < len(set) && set[n.number/64]&(1<<(n.number%64)) != 0
}

func (a *Analysis) name(text string) *name {
	n := a.names[text]
	if n == nil {
		n = &name{text: text, number: len(a.names), ofRole: facts.IsMagic(text) && strings.Contains(text, "role")}
		n.varies = slices.ContainsFunc(a.Runs, func(run *plan.Run) bool { return a.worlds[run].Varies(text) })
		a.names[text] = n
	}
	return n
}

// linkNames notes, by their names alone, which values read which.
func (a *Analysis) linkNames() {
	magic := &varfile.Set{}
	for _, text := range slices.Sorted(maps.Keys(a.Definitions)) {
		reader := a.name(text)
		for _, v := range a.Definitions[text] {
			for _, read := range a.ReadsInValue(v.File, v.Value) {
				if readers := read.name.readers; len(readers) == 0 || readers[len(readers)-1] != reader {
					read.name.readers = append(readers, reader)
				}
			}
		}
	}
	for text, n := range a.names {
		if n.ofRole {
			magic.Add(&varfile.Var{Name: text})
		}
	}
	a.ofAnyRole = a.affectedBy(magic)
}

// affectedBy gives the names of a set, and all whose values may come to read one of them.
func (a *Analysis) affectedBy(set *varfile.Set) nameSet {
	affected, ok := a.affected[set]
	if ok {
		return affected
	}
	var queue []*name
	for _, v := range set.All() {
		queue = append(queue, a.name(v.Name))
	}
	for affected = make(nameSet, len(a.names)/64+1); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !affected.has(n) {
			affected[n.number/64] |= 1 << (n.number % 64)
			queue = append(queue, n.readers...)
		}
	}
	a.affected[set] = affected
	return affected
}

func (a *Analysis) newSetting(at *vars.Context) *setting {
	touched := a.Touched[at.Step.Play.Play]
	if touched == nil {
		touched = map[*varfile.File]bool{}
	}
	return &setting{
		Analysis: a, at: at, touched: touched, ofSite: map[siteKey]*remainder{}, ofName: map[*name]*answer{},
		current: map[*name]*answer{}, done: map[*remainder]stretch{}, inner: map[call]*setting{},
	}
}

func (a *Analysis) settingOf(play *plan.Play, use *plan.Use) *setting {
	world := a.worlds[play.Run]
	if use == nil {
		if a.settings[play.Play] == nil {
			a.settings[play.Play] = a.newSetting(world.Anywhere(play.End))
		}
		return a.settings[play.Play]
	}
	outer, key := a.settingOf(play, use.Parent), call{use.Call.Task, use.Role}
	if outer.inner[key] == nil {
		inside := *use.Call
		inside.Parent, inside.Use, inside.Task = use.Call, use, nil
		s := a.newSetting(world.Anywhere(&inside))
		s.play, s.affected = a.settingOf(play, nil), []nameSet{a.ofAnyRole}
		for _, set := range world.RoleSets(use) {
			s.affected = append(s.affected, a.affectedBy(set))
		}
		outer.inner[key] = s
	}
	return outer.inner[key]
}

// answering returns the setting that looks a name up for this one.
func (s *setting) answering(n *name) *setting {
	if s.play == nil || n.ofRole || slices.ContainsFunc(s.affected, func(set nameSet) bool { return set.has(n) }) {
		return s
	}
	return s.play
}

// A remainder is what evaluating something depends on the step for.
type remainder struct {
	// reads holds those of names that vary, and sites those that render templates or read hostvars.
	reads []*pending
	sites []*ansible.Site
	// below holds the remainders of the values that it reads.
	below []*remainder
	// open is set while it is being put together.
	open bool
}

type pending struct {
	*Read
	from *plan.Load
	last *listTree
}

func (r *remainder) include(other *remainder) {
	if other != nil && (other.open || len(other.reads)+len(other.sites)+len(other.below) > 0) && !slices.Contains(r.below, other) {
		r.below = append(r.below, other)
	}
}

// An answer is what a name finds, and what its values then leave to do.
type answer struct {
	list *listTree
	rest *remainder
	stretch
}

func (s *setting) site(site *ansible.Site, from *plan.Load) *remainder {
	rest := s.ofSite[siteKey{site, from}]
	if rest != nil {
		return rest
	}
	rest = &remainder{open: true}
	found := s.readsIn(site)
	s.ofSite[siteKey{site, from}], s.touched[site.File], found.visited = rest, true, true
	if found.renders || len(found.inHostvars) > 0 {
		rest.sites = append(rest.sites, site)
	}
	for _, read := range found.reads {
		switch {
		case read.Own:
		case read.name.varies:
			rest.reads = append(rest.reads, &pending{Read: read, from: from})
		default:
			owner := s.answering(read.name)
			known := owner.lookUp(read.name)
			read.addView(known.list, from, s.at)
			rest.include(known.rest)
			if read.Chain != nil {
				rest.include(owner.selected(known.list, read, from, owner.at))
			}
		}
	}
	rest.open = false
	return rest
}

func (s *setting) lookUp(n *name) *answer {
	known := s.ofName[n]
	if known == nil {
		known = &answer{list: s.candidates(s.at, n), rest: &remainder{open: true}}
		s.ofName[n] = known
		s.values(known.rest, known.list.pointers)
	}
	return known
}

func (a *Analysis) candidates(at *vars.Context, n *name) *listTree {
	a.scratch = slices.AppendSeq(a.scratch[:0], at.Candidates(n.text))
	return a.lists.intern(a.scratch)
}

// selected goes through the values that a name in expr may have, where they are not those of the name in Jinja.
func (s *setting) selected(list *listTree, read *Read, from *plan.Load, at *vars.Context) *remainder {
	chosen := at.Select(list.pointers, read.Name, read.Chain, from)
	if slices.Equal(chosen, list.pointers) {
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
		s.touched[c.File] = true
		eager := c.Level == vars.SetFact || c.Level == vars.Prompt || c.Level == vars.Fact || c.Value == nil || c.Value.Tag == "!static" ||
			c.Level == vars.BlockVars && c.Step.Task.Module == "include_role" || c.Load == nil && s.Reader.IsNamespace(c.Name)
		if !eager {
			for _, site := range s.sitesIn(c.File, c.Value) {
				rest.include(s.site(site, c.Load))
			}
		}
		if merging = merging || s.at.Merges(*c); c.Always() && c.Level != vars.ExtraVars && !merging {
			break
		}
	}
	rest.open = false
}
