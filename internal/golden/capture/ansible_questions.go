package capture

import (
	"cmp"
	"iter"
	"slices"
	"strings"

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

type questionKey struct{ name, suffix string }

func (q question) key() questionKey { return questionKey{q.name, q.suffix} }

// questions yields all that is still to be asked of a host in a play: every variable that the project gives it, each
// followed by the inner questions about it, and then the tasks.
func (r *resolver) questions(host string, play askedPlay) iter.Seq[question] {
	return func(yield func(question) bool) {
		if r.share.number == 0 && !yield(question{end: play.End}) {
			return
		}
		names := r.world.At(host, play.End).WrittenNames()
		inner := play.inner
		for len(names)+len(inner) > 0 {
			q := question{end: play.End}
			if len(names) == 0 || len(inner) > 0 && inner[0].name < names[0] {
				q = *inner[0]
				inner = inner[1:]
			} else {
				q.name = names[0]
				names = names[1:]
				if q.name == "" || !r.isAsked(q.name) || r.world.Reader().IsNamespace(q.name) {
					continue
				}
			}
			if !play.settled[q.key()] && !yield(q) {
				return
			}
		}
		for _, at := range r.share.tasksOf(play.storedPlay) {
			if !yield(question{end: at.step, task: at.task}) {
				return
			}
		}
	}
}

func (r *resolver) isAsked(name string) bool {
	return r.share.hasName(name) && r.impact.ReachesName(name)
}

// innerQuestions asks for the variables of each role inside it, and for what scoped source reads. It goes by name.
func (r *resolver) innerQuestions(play *plan.Play) (all []*question) {
	byKey := map[questionKey]*question{}
	add := func(name, suffix string, chain []scoped.Source, step *plan.Step) {
		if !r.isAsked(name) {
			return
		}
		q := byKey[questionKey{name, suffix}]
		if q == nil {
			q = &question{name: name, suffix: suffix, end: play.End, chain: chain}
			byKey[q.key()] = q
			all = append(all, q)
		}
		if len(q.elsewhere) == 0 || q.elsewhere[len(q.elsewhere)-1] != step {
			q.elsewhere = append(q.elsewhere, step)
		}
	}
	for _, step := range r.world.Steps[play.Start.Index:play.End.Index] {
		if use := step.Calls; use != nil {
			end := r.world.EndOf(use)
			suffix := " (role " + use.Role.Name + ")"
			for _, set := range slices.Concat(use.Defaults, use.Vars, []*varfile.Set{use.Keyword, use.Params, step.Task.Vars}) {
				for _, v := range set.All() {
					if !v.File.Hidden() {
						add(v.Name, suffix, nil, end)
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
	slices.SortFunc(all, func(a, b *question) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.suffix, b.suffix))
	})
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
