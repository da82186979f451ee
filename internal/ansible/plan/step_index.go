package plan

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A stepIndex holds the steps from which the files of a project are looked for. It leaves out a play that an earlier
// run has laid out in the same way, since that finds the same files.
type stepIndex struct {
	plays      []*Play
	tasks      []*ansible.Task
	steps      map[*ansible.Task][]*Step
	starts     map[*ansible.Play][]*Step
	renderedAt map[*varfile.File][]*Step
}

func newStepIndex(runs []*Run) *stepIndex {
	x := &stepIndex{
		starts:     map[*ansible.Play][]*Step{},
		renderedAt: map[*varfile.File][]*Step{},
	}
	for _, run := range runs {
		for _, play := range run.Plays {
			repeats := func(start *Step) bool { return slices.EqualFunc(start.Play.steps(), play.steps(), findAlike) }
			if !slices.ContainsFunc(x.starts[play.Play], repeats) {
				x.add(play)
			}
		}
	}
	x.steps, x.tasks = ByTask(x.plays)
	return x
}

// steps lists the play's steps between its start and its end, each of which has a task.
func (p *Play) steps() []*Step { return p.Run.Steps[p.Start.Index+1 : p.End.Index] }

func findAlike(a, b *Step) bool {
	return a.Task == b.Task && a.Branch == b.Branch && slices.Equal(a.Renders, b.Renders)
}

func (x *stepIndex) add(play *Play) {
	x.plays = append(x.plays, play)
	x.starts[play.Play] = append(x.starts[play.Play], play.Start)
	for _, step := range play.steps() {
		for _, f := range step.Renders {
			x.renderedAt[f] = append(x.renderedAt[f], step)
		}
	}
}
