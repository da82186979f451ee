package reach

import (
	"cmp"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A home is where the sites of a file are taken to be evaluated if nothing is seen to do that.
type home struct {
	step *plan.Step
	load *plan.Load
}

type homes struct {
	ofFile map[*varfile.File][]home
	ofRole map[*ansible.Role]*plan.Step
}

func (a *Analysis) findHomes() homes {
	all := homes{map[*varfile.File][]home{}, map[*ansible.Role]*plan.Step{}}
	add := func(load *plan.Load, step *plan.Step) {
		for _, f := range load.Files {
			all.ofFile[f] = append(all.ofFile[f], home{step, load})
		}
	}
	for _, run := range a.Runs {
		for _, step := range run.Steps {
			if step.Load != nil {
				add(step.Load, run.Steps[step.Index+1])
			}
			for i := 0; step == step.Play.End && i < len(step.Play.Loads); i++ {
				add(step.Play.Loads[i], step)
			}
			if step.Use != nil && !step.Handler {
				if last := all.ofRole[step.Use.Role]; last == nil || last.Use == step.Use {
					all.ofRole[step.Use.Role] = step
				}
			}
		}
	}
	return all
}

// visitUnreached gives a context to the sites that nothing in the project is seen to evaluate: that in which they are
// defined.
func (f *walker) visitUnreached(nowhere *plan.Step) {
	known := sync.OnceValue(f.findHomes)
	homesOf := func(s *site) []home {
		switch role := f.Project.RoleOf(s.File); {
		case len(f.Steps[s.Task]) > 0:
			return []home{{step: f.Steps[s.Task][0]}}
		case len(f.Plays[s.Play]) > 0:
			return []home{{step: f.Plays[s.Play][0].End}}
		case known().ofFile[s.File] != nil:
			return known().ofFile[s.File]
		default:
			return []home{{step: cmp.Or(known().ofRole[role], nowhere)}}
		}
	}
	for _, file := range f.Project.Files() {
		for _, s := range f.ofFile[file] {
			if s.visited.Load() {
				continue
			}
			for _, at := range homesOf(s) {
				v := f.visitAt(at.step)
				v.touch(file)
				v.site(s, at.load)
			}
		}
	}
}
