package xref

import (
	"iter"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// A Use is a step at which a read may be evaluated.
type Use struct {
	*Read
	Step *plan.Step
}

// UsesOf yields where a name's value may be needed, directly or through other values and templates.
func (x *Index) UsesOf(name string) iter.Seq[Use] {
	return func(yield func(Use) bool) { x.yieldUses(name, yield) }
}

func (x *Index) yieldUses(name string, yield func(Use) bool) {
	bySite := map[*ansible.Site]bool{}
	byVariable := map[string]bool{}
	for _, read := range x.Reads[name] {
		// Reads in Jinja all mean the same, so the first to reach a site stands for the others.
		if read.Chain != nil {
			bySite = map[*ansible.Site]bool{}
			byVariable = map[string]bool{}
		}
		for queue := []*ansible.Site{read.Site}; len(queue) > 0; queue = queue[1:] {
			site := queue[0]
			// A task's own variable is needed only there, whatever else has its name.
			outlivesTask := site.Variable != "" && (site.Task == nil || site.Task.IsSet() && site.Keyword != "vars")
			if bySite[site] || outlivesTask && byVariable[site.Variable] {
				continue
			}
			bySite[site] = true
			if outlivesTask {
				byVariable[site.Variable] = true
				for _, reader := range x.Reads[site.Variable] {
					queue = append(queue, reader.Site)
				}
				continue
			}
			queue = append(queue, x.namedBy[site.File]...)
			for _, step := range x.evaluating(site) {
				if !yield(Use{read, step}) {
					return
				}
			}
		}
	}
}

// evaluating lists the steps that evaluate a site of a task, a play or a template. The caller must not change them.
func (x *Index) evaluating(site *ansible.Site) []*plan.Step {
	if site.Form == ansible.WholeFile {
		return x.renderedAt[site.File]
	}
	ofTask := x.Steps[site.Task]
	if len(ofTask) > 0 && ofTask[0].Acts() {
		return ofTask
	}
	var steps []*plan.Step
	for _, play := range x.Plays[site.Play] {
		steps = append(steps, play.Start)
	}
	for _, step := range ofTask {
		// The keywords of a block or an import are evaluated by its tasks.
		for last := step.Last; !step.Acts() && step.Index < last; {
			step = step.Play.Run.Steps[step.Index+1]
		}
		steps = append(steps, step)
	}
	return steps
}
