package reach

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A setting is a role as a play calls it. Most names find the same definitions at all of its steps, in every run, and are looked up once.
type setting struct {
	*Analysis
	at      *vars.Context
	touched map[*varfile.File]bool
	lists   map[string]*listTree
	// ofSite and ofName hold what is left to do at each step.
	ofSite map[siteKey]*remainder
	ofName map[string]*remainder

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

// A remainder is what evaluating something depends on the step for.
type remainder struct {
	// reads holds those of names that vary, and sites those that render templates or read hostvars.
	reads []*pending
	sites []*ansible.Site
	// below holds the remainders of the values that it reads.
	below []*remainder
}

type pending struct {
	*Read
	from *plan.Load
	last *listTree
}

func (r *remainder) include(other *remainder) {
	if other != nil && len(other.reads)+len(other.sites)+len(other.below) > 0 && !slices.Contains(r.below, other) {
		r.below = append(r.below, other)
	}
}

func (a *Analysis) newSetting(at *vars.Context) *setting {
	touched := a.Touched[at.Step.Play.Play]
	if touched == nil {
		touched = map[*varfile.File]bool{}
	}
	return &setting{
		Analysis: a, at: at, touched: touched, lists: map[string]*listTree{},
		ofSite: map[siteKey]*remainder{}, ofName: map[string]*remainder{}, inner: map[call]*setting{},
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
		outer.inner[key] = a.newSetting(world.Anywhere(&inside))
	}
	return outer.inner[key]
}

func (s *setting) site(site *ansible.Site, from *plan.Load) *remainder {
	rest := s.ofSite[siteKey{site, from}]
	if rest != nil {
		return rest
	}
	rest = &remainder{}
	found := s.readsIn(site)
	s.ofSite[siteKey{site, from}], s.touched[site.File], found.visited = rest, true, true
	if found.renders || len(found.inHostvars) > 0 {
		rest.sites = append(rest.sites, site)
	}
	for _, read := range found.reads {
		if read.Own {
			continue
		}
		if s.varying[read.Name] {
			rest.reads = append(rest.reads, &pending{Read: read, from: from})
			continue
		}
		if s.lists[read.Name] == nil {
			all := slices.Collect(s.at.Candidates(read.Name))
			s.lists[read.Name] = s.Analysis.lists.intern(all, s.at)
			s.ofName[read.Name] = s.values(all)
		}
		read.addView(s.lists[read.Name], from, s.at)
		rest.include(s.ofName[read.Name])
		if read.Chain != nil {
			rest.include(s.values(s.at.Select(s.lists[read.Name].candidates, read.Name, read.Chain, from)))
		}
	}
	return rest
}

// values goes through the values that a name may have, as far as they are evaluated where it is read.
func (s *setting) values(candidates []vars.Candidate) *remainder {
	rest, merging := &remainder{}, false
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
		if merging = merging || s.at.Merges(c); c.Always() && c.Level != vars.ExtraVars && !merging {
			break
		}
	}
	return rest
}

// A visit is the evaluation of sites at one step.
type visit struct {
	*setting
	at       *vars.Context
	found    map[string]*listTree
	done     map[*remainder]bool
	hostvars *visit
}

func (a *Analysis) visitIn(at *vars.Context, in *setting) *visit {
	return &visit{setting: in, at: at, found: map[string]*listTree{}, done: map[*remainder]bool{}}
}

func (a *Analysis) visitAt(step *plan.Step) *visit {
	return a.visitIn(a.worlds[step.Play.Run].Anywhere(step), a.settingOf(step.Play, step.Use))
}

func (v *visit) value(f *varfile.File, n *yaml.Node, from *plan.Load) {
	for _, site := range v.sitesIn(f, n) {
		v.site(site, from, nil)
	}
}

func (v *visit) template(f *varfile.File, bound []string) {
	for _, site := range v.Project.Sites(f) {
		v.site(site, nil, bound)
	}
}

// site notes what each read of a site finds here. bound holds the names that a template above it has set.
func (v *visit) site(site *ansible.Site, from *plan.Load, bound []string) {
	if found := v.readsIn(site); len(bound) > 0 {
		for _, read := range found.reads {
			read.MaybeLocal = read.MaybeLocal || slices.Contains(bound, read.Name)
		}
		found.bound = slices.Compact(slices.Sorted(slices.Values(append(found.bound, bound...))))
	}
	v.finish(v.setting.site(site, from))
}

func (v *visit) finish(rest *remainder) {
	if v.done[rest] {
		return
	}
	v.done[rest] = true
	for _, read := range rest.reads {
		list := v.lookUp(read.Name)
		if list != read.last {
			read.addView(list, read.from, v.at)
		}
		if read.last = list; read.Chain != nil {
			v.finish(v.values(v.at.Select(list.candidates, read.Name, read.Chain, read.from)))
		}
	}
	for _, site := range rest.sites {
		v.beyond(site)
	}
	for _, below := range rest.below {
		v.finish(below)
	}
}

func (v *visit) lookUp(name string) *listTree {
	if v.found[name] == nil {
		all := slices.Collect(v.at.Candidates(name))
		v.found[name] = v.Analysis.lists.intern(all, v.at)
		v.finish(v.values(all))
	}
	return v.found[name]
}

// beyond follows a site into hostvars and into other templates.
func (v *visit) beyond(site *ansible.Site) {
	found := v.readsIn(site)
	for _, name := range found.inHostvars {
		if v.setting.hostvars == nil {
			v.setting.hostvars = v.newSetting(v.setting.at.InHostvars())
			v.setting.hostvars.hostvars = v.setting.hostvars
		}
		if v.hostvars == nil {
			v.hostvars = v.visitIn(v.at.InHostvars(), v.setting.hostvars)
			v.hostvars.hostvars = v.hostvars
		}
		v.hostvars.lookUp(name)
	}
	if !found.renders {
		return
	}
	files, ok := found.templates[v.setting]
	if !ok {
		if files = v.at.Step.TemplatesOf(site); found.templates == nil {
			found.templates = map[*setting][]*varfile.File{}
		}
		found.templates[v.setting] = files
	}
	for _, f := range files {
		v.template(f, found.bound)
	}
}
