package capture

import (
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A question asks for a variable at the end of a play, or at those of some other steps at which it has another value.
// Without a name it asks for the encrypted files that may define variables.
type question struct {
	name, suffix string
	end          *plan.Step
	elsewhere    []*plan.Step
	// chain is set for a read in scoped source. That is another value if its scopes choose another definition than
	// Ansible would.
	chain []scoped.Source
	// task is set if the question is what the step end does.
	task *storedTask
}

// playQuestions asks for every variable that the project gives a host.
func (r *resolver) playQuestions(host string, play *plan.Play) (all []question) {
	all = append(all, question{end: play.End})
	for _, name := range r.world.At(host, play.End).Names() {
		if name != "" && r.impact.ReachesName(name) && !r.world.Reader().IsNamespace(name) {
			all = append(all, question{name: name, end: play.End})
		}
	}
	return all
}

// innerQuestions asks for the variables of each role inside it, and for what scoped source reads.
func (r *resolver) innerQuestions(play *plan.Play) (all []question) {
	byName := map[[2]string]*question{}
	add := func(name, suffix string, chain []scoped.Source, step *plan.Step) {
		if !r.impact.ReachesName(name) {
			return
		}
		key := [2]string{name, suffix}
		if byName[key] == nil {
			byName[key] = &question{name: name, suffix: suffix, end: play.End, chain: chain}
		}
		if q := byName[key]; len(q.elsewhere) == 0 || q.elsewhere[len(q.elsewhere)-1] != step {
			q.elsewhere = append(q.elsewhere, step)
		}
	}
	for _, step := range r.world.Steps[play.Start.Index:play.End.Index] {
		if use := step.Calls; use != nil {
			end := r.world.EndOf(use)
			for _, set := range slices.Concat(use.Defaults, use.Vars, []*varfile.Set{use.Keyword, use.Params, step.Task.Vars}) {
				for _, v := range set.All() {
					if !v.File.Hidden() {
						add(v.Name, " (role "+use.Role.Name+")", nil, end)
					}
				}
			}
		}
		for _, read := range r.scopedReads(step) {
			anywhere := r.world.Anywhere(step)
			if slices.EqualFunc(
				possible(anywhere.Ranked(read.Name, read.Chain, nil)),
				possible(anywhere.Candidates(read.Name)),
				sameDefinition,
			) {
				continue
			}
			add(
				read.Name,
				" (read as "+toexpr.Print(scoped.Spell(read.Name, read.Chain, false), toexpr.Style{})+")",
				read.Chain,
				step,
			)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(byName), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		all = append(all, *byName[key])
	}
	return all
}

// scopedReads lists the names that a step and its templates read in expr.
func (r *resolver) scopedReads(step *plan.Step) (reads []scoped.Reference) {
	if step.Task == nil {
		return nil
	}
	for _, f := range append([]*varfile.File{step.Task.File}, step.Renders...) {
		if r.reads[f] == nil {
			r.reads[f] = map[*ansible.Task][]scoped.Reference{}
			for _, site := range r.Sites(f) {
				if site.Template != nil && site.Variable == "" && site.HasExpr() {
					r.reads[f][site.Task] = append(r.reads[f][site.Task], r.references(site.Template)...)
				}
			}
		}
		if f == step.Task.File {
			reads = append(reads, r.reads[f][step.Task]...)
		} else {
			reads = append(reads, r.reads[f][nil]...)
		}
	}
	// The task's own conditions read what it registers after it has run.
	return slices.DeleteFunc(reads, func(read scoped.Reference) bool {
		return read.Chain == nil || step.Task.Registers(read.Name) || read.MaybeLocal || !r.defined(read.Name) ||
			r.world.Reader().IsNamespace(read.Name)
	})
}
