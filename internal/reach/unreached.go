package reach

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// visitUnreached gives a context to the sites that nothing in the project is seen to evaluate: that in which they are defined.
func (a *Analysis) visitUnreached(nowhere *plan.Step) {
	type home struct {
		step *plan.Step
		load *plan.Load
	}
	ofFile, ofRole := map[*varfile.File][]home{}, map[*ansible.Role]*plan.Step{}
	for _, run := range a.Runs {
		for _, step := range run.Steps {
			loads := []*plan.Load{step.Load}
			if step == step.Play.End {
				loads = step.Play.Loads
			}
			for _, load := range loads {
				for i := 0; load != nil && i < len(load.Files); i++ {
					ofFile[load.Files[i]] = append(ofFile[load.Files[i]], home{run.Steps[min(step.Index+1, step.Play.End.Index)], load})
				}
			}
			if step.Use != nil && !step.Handler && (ofRole[step.Use.Role] == nil || ofRole[step.Use.Role].Use == step.Use) {
				ofRole[step.Use.Role] = step
			}
		}
	}
	visits := map[*plan.Step]*visit{}
	for done := 0; done < len(a.Project.Files()); { // a visit may come upon more templates
		files := a.Project.Files()
		done = len(files)
		for _, f := range files {
			for _, site := range a.Project.Sites(f) {
				if a.readsIn(site).visited {
					continue
				}
				homes := ofFile[f]
				switch {
				case len(a.Steps[site.Task]) > 0:
					homes = []home{{step: a.Steps[site.Task][0]}}
				case len(a.Plays[site.Play]) > 0:
					homes = []home{{step: a.Plays[site.Play][0].End}}
				case homes != nil:
				case ofRole[a.Project.RoleOf(f)] != nil:
					homes = []home{{step: ofRole[a.Project.RoleOf(f)]}}
				default:
					homes = []home{{step: nowhere}}
				}
				for _, at := range homes {
					if visits[at.step] == nil {
						visits[at.step] = a.visitAt(at.step)
					}
					visits[at.step].site(site, at.load, nil)
				}
			}
		}
	}
}
