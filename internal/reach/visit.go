package reach

import (
	"cmp"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A visit is the evaluation of sites at one step.
type visit struct {
	*setting
	world *vars.World
	step  *plan.Step
	// here is made when it is first needed. Most steps find all their answers in the setting.
	here     *vars.Context
	hostvars *visit
}

// A stretch is the steps of a run over which something stays the same.
type stretch struct {
	run         *plan.Run
	from, until int
}

func (s stretch) has(step *plan.Step) bool {
	return s.from <= step.Index && step.Index < s.until && s.run == step.Play.Run
}

func (v *visit) until(index int) stretch { return stretch{v.step.Play.Run, v.step.Index, index} }

func (v *visit) end() int { return v.step.Play.End.Index + 1 }

func (f *follower) visitAt(step *plan.Step) *visit {
	return &visit{setting: f.settingOf(step.Play, step.Use), world: f.world(step.Play.Run), step: step}
}

func (v *visit) context() *vars.Context {
	if v.here == nil {
		v.here = v.world.Anywhere(v.step)
	}
	return v.here
}

func (v *visit) startPlay() {
	play := v.step.Play
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		v.touch(entry.Book.File)
		for _, s := range v.ofPlay[entry] {
			if s.Keyword != "vars_files" && s.Keyword != "when" && (s.Variable == "" || s.Scalar.Tag == "!static" || play.Prompts.Get(s.Variable) != nil) {
				v.finish(v.remainderOf(s, nil))
			}
		}
	}
	for _, load := range play.Loads {
		early := v.context().WhileLoading(load)
		loading := &visit{setting: v.newSetting(early, loadingDepth), step: v.step, here: early}
		loading.sites(v.sitesOfValue(load.File, load.Node), nil)
		for _, f := range load.Files {
			v.touch(f)
		}
	}
}

// sites notes what each read of some sites finds here. It returns the index of the first later step at which they may find something else.
func (v *visit) sites(sites []*site, from *plan.Load) (until int) {
	until = v.end()
	for _, s := range sites {
		until = min(until, v.finish(v.remainderOf(s, from)))
	}
	return until
}

func (v *visit) template(f *varfile.File) { v.sites(v.sitesOfTemplate(f), nil) }

func (v *visit) finish(rest *remainder) (until int) {
	if rest.empty() {
		return v.end()
	}
	if rest.done.has(v.step) {
		return rest.done.until
	}
	rest.done = v.until(v.step.Index + 1) // for a value that comes back to itself
	if until = v.end(); rest.site != nil {
		until = min(v.varyingReads(rest.site, rest.from), v.beyond(rest.site))
	}
	for _, below := range rest.below {
		until = min(until, v.finish(below))
	}
	rest.done = v.until(until)
	return until
}

func (v *visit) varyingReads(s *site, from *plan.Load) (until int) {
	until = v.end()
	for _, read := range s.varying {
		known := v.lookUp(read.name)
		if v.isNew(read, known.list, from) {
			v.log(sighting{read, known.list, from, v.context()})
		}
		if until = min(until, known.holds.until, v.finish(&known.remainder)); read.Chain != nil {
			until = min(until, v.finish(v.selected(known.list, read, from, v.context())))
		}
	}
	return until
}

// lookUp answers for a name as it is at this step.
func (v *visit) lookUp(n *name) *answer {
	owner := v.answering(n)
	known := owner.lastAnswer(n)
	if known != nil && known.holds.has(v.step) {
		return known
	}
	if found := v.candidates(v.context(), n); known == nil || known.list != found {
		known = owner.newAnswer(n, found)
	}
	known.holds = v.until(v.context().SameUntil(n.text))
	return known
}

// beyond follows a site into hostvars and into other templates.
func (v *visit) beyond(s *site) (until int) {
	until = v.end()
	for _, text := range s.inHostvars {
		known := v.inHostvars().lookUp(v.names[text])
		until = min(until, known.holds.until, v.inHostvars().finish(&known.remainder))
	}
	if !s.renders {
		return until
	}
	for _, f := range v.templatesOf(s) {
		v.template(f)
	}
	return v.step.Index + 1 // the next step may be in a role that finds other files, or gives their names other values
}

func (v *visit) templatesOf(s *site) []*varfile.File {
	files, known := v.templates[s]
	if known {
		return files
	}
	v.searching.Lock()
	files = v.step.TemplatesOf(s.Site)
	v.searching.Unlock()
	if v.templates == nil {
		v.templates = map[*site][]*varfile.File{}
	}
	v.templates[s] = files
	for _, f := range files {
		v.rendered = append(v.rendered, rendering{s, f})
	}
	return files
}

// inHostvars returns the visit of what hostvars shows, which is the same in every role.
func (v *visit) inHostvars() *visit {
	if v.hostvars != nil {
		return v.hostvars
	}
	play := cmp.Or(v.play, v.setting)
	if play.hostvars == nil {
		play.hostvars = v.newSetting(play.at.InHostvars(), hostvarsDepth)
		play.hostvars.hostvars = play.hostvars
	}
	v.hostvars = &visit{setting: play.hostvars, step: v.step, here: v.context().InHostvars()}
	v.hostvars.hostvars = v.hostvars
	return v.hostvars
}
