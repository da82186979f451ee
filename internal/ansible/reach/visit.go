package reach

import (
	"cmp"
	"math"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A visit is the evaluation of sites at one step.
type visit struct {
	*frame
	world *vars.World
	step  *plan.Step
	// here is set when it is first needed. Most steps find all their answers in the frame.
	here     *vars.Context
	hostvars *visit
}

// A stepRange is the steps of a run over which something stays the same.
type stepRange struct {
	run         *plan.Run
	from, until int
}

// forever ends the range of what depends on no name that varies. That holds in every run, so a role that many playbooks
// run has it worked out once.
const forever = math.MaxInt

func (s stepRange) has(step *plan.Step) bool {
	return s.until == forever || s.from <= step.Index && step.Index < s.until && s.run == step.Play.Run
}

func (v *visit) until(index int) stepRange { return stepRange{v.step.Play.Run, v.step.Index, index} }

func (f *walker) visitAt(step *plan.Step) *visit {
	return &visit{frame: f.frameOf(step.Play, step.Use), world: f.world(step.Play.Run), step: step}
}

// context returns that of the step, which the walker's next visit writes over.
func (v *visit) context() *vars.Context {
	if v.here == nil {
		v.current = *v.world.Anywhere(v.step)
		v.here = &v.current
	}
	return v.here
}

// contextOfView returns a context for a view of a list to keep. Any step of the frame in this run will do, unless the
// list may have to be spelled out.
func (v *visit) contextOfView(found *list) *vars.Context {
	if found.earlier != nil {
		return new(*v.context())
	}
	if v.inRun.Step.Play.Run != v.step.Play.Run {
		v.inRun = new(*v.context())
	}
	return v.inRun
}

func (v *visit) startPlay() {
	play := v.step.Play
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		v.touch(entry.Book.File)
		for _, s := range v.ofPlay[entry] {
			if s.Keyword != "vars_files" && s.Keyword != "when" &&
				(s.Variable == "" || s.Scalar.Tag == "!static" || play.Prompts.Get(s.Variable) != nil) {
				v.site(s, nil)
			}
		}
	}
	for _, load := range play.Loads {
		early := v.context().WhileLoading(load)
		loading := &visit{frame: v.newFrame(early, loadingDepth), step: v.step, here: early}
		loading.sites(v.sitesOfValue(load.File, load.Node), nil)
		for _, f := range load.Files {
			v.touch(f)
		}
	}
}

func (v *visit) sites(sites []*site, from *plan.Load) (until int) {
	until = forever
	for _, s := range sites {
		until = min(until, v.site(s, from))
	}
	return until
}

func (v *visit) template(f *varfile.File) {
	sites := v.sitesOfTemplate(f)
	if len(sites) == 0 || v.entered[f].has(v.step) {
		return
	}
	v.touch(f)
	if v.entered == nil {
		v.entered = map[*varfile.File]stepRange{}
	}
	v.entered[f] = v.until(v.step.Index + 1) // for one that includes itself
	v.entered[f] = v.until(v.sites(sites, nil))
}

// site notes what each read of a site finds here, and goes on to their values. from is the load of its file, if any.
// It returns the index of the first later step at which they may find something else.
func (v *visit) site(s *site, from *plan.Load) (until int) {
	if !s.visited.Load() {
		s.visited.Store(true)
	}
	until = forever
	for _, read := range s.reads {
		if !read.Own {
			until = min(until, v.read(read, from))
		}
	}
	if s.renders || len(s.inHostvars) > 0 {
		until = min(until, v.indirect(s))
	}
	return until
}

// A finding is what a read last found.
type finding struct {
	by   *frame
	from *plan.Load
	list *list
	// chosen is what its scopes chose from the list, and done says where the read need not be followed again.
	chosen *answer
	done   stepRange
}

// read is [visit.site] for one read.
func (v *visit) read(read *Read, from *plan.Load) (until int) {
	owner := v.answering(read.name)
	last := *entry(&v.findings, read.Number)
	isRepeat := last.by == owner && last.from == from
	if isRepeat && last.done.has(v.step) {
		return last.done.until
	}
	var known *answer
	at := v.at
	until = forever
	if read.name.varies {
		known = v.lookUp(read.name)
		at = v.contextOfView(known.list)
		until = known.holds.until
	} else {
		known = owner.lookUp(read.name)
	}
	found := known.list
	if read.seesPast(found.earlier, from) {
		found = v.allCandidates(at, read.name)
	}
	isRepeat = isRepeat && last.list == found
	if !isRepeat {
		v.log(hit{read, found, from, at})
	}
	until = min(until, v.finish(known))
	chosen := last.chosen
	if !isRepeat {
		chosen = v.choose(choice{owner, read, from}, at, found)
	}
	if chosen != nil {
		until = min(until, v.finish(chosen))
	}
	v.findings[read.Number] = finding{owner, from, found, chosen, v.until(until)}
	return until
}

func (v *visit) finish(known *answer) (until int) {
	if !known.done.has(v.step) {
		known.done = v.until(v.step.Index + 1) // for a value that comes back to itself
		known.done = v.until(v.values(known.list))
	}
	return known.done.until
}

// A choice is a read whose scopes choose among the candidates.
type choice struct {
	by   *frame
	read *Read
	from *plan.Load
}

// choose returns what a read's scopes choose from a list, or nil if that is the list itself. A name in expr may have
// other values than that in Jinja.
func (v *visit) choose(key choice, at *vars.Context, found *list) *answer {
	if key.read.Chain == nil {
		return nil
	}
	chosen := at.AppendSelected(v.selected[:0], found.candidates, key.read.Name, key.read.Chain, key.from)
	v.selected = chosen
	if slices.Equal(chosen, found.candidates) {
		return nil
	}
	known := v.choices[key]
	if known == nil || found.earlier != nil || !slices.EqualFunc(known.list.candidates, chosen, alike) {
		known = &answer{list: &list{candidates: slices.Clone(chosen), earlier: found.earlier}}
		v.choices[key] = known
	}
	return known
}

// values goes through the values that a name may have, as far as they are evaluated where it is read.
func (v *visit) values(found *list) (until int) {
	until = forever
	play := v.at.Step.Play.Play
	if found.valuesIn == play {
		for _, value := range found.values {
			until = min(until, v.sites(value.sites, value.from))
		}
		return min(until, v.distantValues(found.distant))
	}
	found.distant = nil
	var values []lazyValue
	merging := false
	for _, c := range found.candidates {
		if c.Never() || c.Guess {
			continue
		}
		v.touch(c.File)
		if !v.isEager(c) {
			if sites := v.sitesOfValue(c.File, c.Value); len(sites) > 0 {
				values = append(values, lazyValue{sites, c.Load})
				until = min(until, v.sites(sites, c.Load))
			}
		}
		if c.Level == vars.IncludeVars && found.earlier != nil {
			v.touchEarlier(found.earlier)
			found.distant = found.earlier.Distant
		}
		merging = merging || v.at.Merges(*c)
		if c.Always() && c.Level != vars.ExtraVars && !merging {
			break
		}
	}
	found.values = values
	found.valuesIn = play
	return min(until, v.distantValues(found.distant))
}

// isEager reports whether a definition's value is settled before it is read.
func (v *visit) isEager(c *vars.Candidate) bool {
	return c.Level == vars.SetFact || c.Level == vars.Prompt || c.Level == vars.Fact || c.Value == nil ||
		c.Value.Tag == "!static" ||
		c.Level == vars.BlockVars && c.Step.Task.Module == "include_role" ||
		c.Load == nil && v.Reader.IsNamespace(c.Name)
}

// lookUp answers for a name as it is at this step.
func (v *visit) lookUp(n *name) *answer {
	owner := v.answering(n)
	known := entry(owner.table, n.number)
	if known.owner == owner && known.holds.has(v.step) {
		return known
	}
	v.lookedUp.add(n)
	if found := v.candidates(v.context(), n); known.owner != owner || known.list != found {
		*known = answer{owner: owner, list: found}
	}
	known.holds = v.until(v.context().SameUntil(n.text))
	return known
}

// indirect follows a site into hostvars and into other templates.
func (v *visit) indirect(s *site) (until int) {
	until = forever
	for _, text := range s.inHostvars {
		known := v.inHostvars().lookUp(v.names[text])
		until = min(until, known.holds.until, v.inHostvars().finish(known))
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
	files = v.step.TemplatesOf(s.Site)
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
	play := cmp.Or(v.play, v.frame)
	if play.hostvars == nil {
		play.hostvars = v.newFrame(play.at.InHostvars(), hostvarsDepth)
		play.hostvars.hostvars = play.hostvars
	}
	v.hostvars = &visit{frame: play.hostvars, step: v.step, here: v.context().InHostvars()}
	v.hostvars.hostvars = v.hostvars
	return v.hostvars
}
