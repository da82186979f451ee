package vars

import (
	"regexp"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var word = regexp.MustCompile(`\w+`)

// AddVarying adds the names whose candidates, guesses apart, depend on more than the play and the role that a step is in.
func (w *World) AddVarying(names map[string]bool) {
	add := func(set *varfile.Set) {
		for _, v := range set.All() {
			names[v.Name] = true
		}
	}
	for _, name := range []string{"ansible_loop", "ansible_loop_var", "packages", "services", "getent_passwd", "getent_group"} {
		names[name] = true
	}
	for _, index := range []map[string][]Candidate{w.writers.assigned, w.writers.loaded} {
		for name := range index {
			names[name] = true
		}
	}
	for _, f := range w.ownModules {
		for _, name := range word.FindAllString(f.Text, -1) {
			names[name] = true
		}
	}
	for _, play := range w.Plays {
		for _, entry := range play.Imports {
			add(entry.Vars)
		}
		for _, use := range play.Roles {
			if use.Public && use.LoadedBy != nil {
				for _, l := range append(w.exported(use, RoleDefaults), w.exported(use, RoleVars)...) {
					add(l.set)
				}
			}
		}
	}
	for _, step := range w.Steps {
		if task := step.Task; task != nil && task.Module != ansible.RoleModule {
			add(task.Vars)
			if apply := task.Arg("apply"); apply != nil {
				add(w.applied(task, apply))
			}
			for _, name := range task.LoopVars() {
				names[name] = true
			}
		}
	}
}
