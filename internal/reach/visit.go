package reach

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A visit is the evaluation of sites at one step.
type visit struct {
	*setting
	at       *vars.Context
	hostvars *visit
}

// A stretch is the steps of a run over which something stays the same.
type stretch struct {
	run         *plan.Run
	from, until int
}

func (s stretch) holds(step *plan.Step) bool {
	return s.run == step.Play.Run && s.from <= step.Index && step.Index < s.until
}

func (v *visit) until(index int) stretch { return stretch{v.at.Step.Play.Run, v.at.Step.Index, index} }

func (a *Analysis) visitAt(step *plan.Step) *visit {
	return &visit{setting: a.settingOf(step.Play, step.Use), at: a.worlds[step.Play.Run].Anywhere(step)}
}

func (v *visit) value(f *varfile.File, n *yaml.Node, from *plan.Load) {
	for _, site := range v.sitesIn(f, n) {
		v.site(site, from, nil)
	}
}

func (v *visit) template(f *varfile.File, bound []string) (until int) {
	until = v.at.Step.Play.End.Index + 1
	for _, site := range v.Project.Sites(f) {
		until = min(until, v.site(site, nil, bound))
	}
	return until
}

// site notes what each read of a site finds here. bound holds the names that a template above it has set.
// It returns the index of the first later step at which they may find something else.
func (v *visit) site(site *ansible.Site, from *plan.Load, bound []string) (until int) {
	rest := v.setting.site(site, from)
	if found := v.readsIn(site); slices.ContainsFunc(bound, func(name string) bool { return !found.handed[name] }) {
		found.hand(bound)
		delete(v.done, rest)
	}
	return v.finish(rest)
}

func (v *visit) finish(rest *remainder) (until int) {
	step := v.at.Step
	if until = step.Play.End.Index + 1; rest == nil || len(rest.reads)+len(rest.sites)+len(rest.below) == 0 {
		return until
	}
	if done := v.done[rest]; done.holds(step) {
		return done.until
	}
	v.done[rest] = v.until(step.Index + 1) // for a value that comes back to itself
	for _, read := range rest.reads {
		known := v.lookUp(read.name)
		if known.list != read.last {
			read.last = known.list
			read.addView(known.list, read.from, v.at)
		}
		if until = min(until, known.until, v.finish(known.rest)); read.Chain != nil {
			until = min(until, v.finish(v.selected(known.list, read.Read, read.from, v.at)))
		}
	}
	for _, site := range rest.sites {
		until = min(until, v.beyond(site))
	}
	for _, below := range rest.below {
		until = min(until, v.finish(below))
	}
	v.done[rest] = v.until(until)
	return until
}

func (v *visit) lookUp(n *name) *answer {
	owner := v.answering(n)
	known := owner.current[n]
	if known != nil && known.holds(v.at.Step) {
		return known
	}
	list := v.candidates(v.at, n)
	if known == nil || known.list != list {
		known = &answer{list: list, rest: &remainder{open: true}}
		owner.values(known.rest, list.pointers)
	}
	known.stretch, owner.current[n] = v.until(v.at.SameUntil(n.text)), known
	return known
}

// beyond follows a site into hostvars and into other templates.
func (v *visit) beyond(site *ansible.Site) (until int) {
	found := v.readsIn(site)
	until = v.at.Step.Play.End.Index + 1
	for _, name := range found.inHostvars {
		known := v.inHostvars().lookUp(v.name(name))
		until = min(until, known.until, v.inHostvars().finish(known.rest))
	}
	if !found.renders {
		return until
	}
	files, ok := found.templates[v.setting]
	if !ok {
		if files = v.at.Step.TemplatesOf(site); found.templates == nil {
			found.templates = map[*setting][]*varfile.File{}
		}
		found.templates[v.setting] = files
	}
	for _, f := range files {
		until = min(until, v.template(f, found.bound))
	}
	return until
}

// inHostvars returns the visit of what hostvars shows, which is the same in every role.
func (v *visit) inHostvars() *visit {
	if v.hostvars != nil {
		return v.hostvars
	}
	play := cmp.Or(v.play, v.setting)
	if play.hostvars == nil {
		play.hostvars = v.newSetting(play.at.InHostvars())
		play.hostvars.hostvars = play.hostvars
	}
	v.hostvars = &visit{setting: play.hostvars, at: v.at.InHostvars()}
	v.hostvars.hostvars = v.hostvars
	return v.hostvars
}
