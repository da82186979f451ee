package callers

import (
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// filesOf returns the files that a run may read. A role counts as a whole, since its plugins may render any part.
func filesOf(run *plan.Run) map[*varfile.File]bool {
	all := run.Project
	files := map[*varfile.File]bool{}
	var add func(step *plan.Step, found ...*varfile.File)
	add = func(step *plan.Step, found ...*varfile.File) {
		for _, f := range found {
			if files[f] {
				continue
			}
			files[f] = true
			for _, site := range all.Sites(f) {
				for _, template := range step.TemplatesOf(site) {
					all.Use(template, ansible.TemplateFile)
					add(step, template)
				}
			}
		}
	}
	for _, step := range run.Steps {
		if step.Task != nil {
			add(step, step.Task.File)
			add(step, step.Renders...)
		}
		if step.Load != nil {
			add(step, step.Load.Files...)
		}
	}
	for _, use := range run.Uses {
		inRole := *use.Call
		inRole.Use = use
		for _, folder := range []string{"defaults", "vars", "meta", "tasks", "handlers", "templates"} {
			add(&inRole, all.Below(filepath.Join(use.Role.Dir, folder))...)
		}
	}
	for _, play := range run.Plays {
		for _, load := range play.Loads {
			add(play.Start, load.Files...)
		}
		for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
			if entry.Book.File.Abs != "" {
				add(play.Start, entry.Book.File)
				add(play.Start, inventoryVariables(all, entry.Book.Dir)...)
			}
		}
		for _, inventory := range run.Config.Inventory {
			add(play.Start, all.Below(inventory)...)
			if all.Loader.IsFile(inventory) {
				add(play.Start, all.Loader.Load(inventory))
				add(play.Start, inventoryVariables(all, filepath.Dir(inventory))...)
			}
		}
	}
	return files
}

func inventoryVariables(all *ansible.Project, dir string) []*varfile.File {
	return slices.Concat(all.Below(filepath.Join(dir, "group_vars")), all.Below(filepath.Join(dir, "host_vars")))
}
