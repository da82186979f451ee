package vars

import (
	"cmp"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// PluginsOf lists the vars plugins that a run may load.
func PluginsOf(run *plan.Run) []ansible.VarsPlugin {
	var dirs []string
	seen := map[string]bool{}
	add := func(dir string) {
		if !seen[dir] {
			seen[dir] = true
			dirs = append(dirs, dir)
		}
	}
	add(run.Book.Dir)
	for _, play := range run.Plays {
		add(play.Book.Dir)
		for _, entry := range play.Imports {
			add(entry.Book.Dir)
		}
	}
	for _, use := range run.Uses {
		add(use.Role.Dir)
	}
	for _, inventory := range run.Project.Inventories {
		dir := run.Project.Loader.Abs(inventory)
		if !run.Project.Loader.IsDir(dir) {
			dir = filepath.Dir(dir)
		}
		add(dir)
	}
	return run.Project.VarsPlugins(run.Config, dirs)
}

// fromPlugins appends a guess for each vars plugin. At its strongest, one ranks with the playbook's host_vars.
func (w *World) fromPlugins(found []Candidate, name string) []Candidate {
	for _, plugin := range w.plugins {
		found = append(found, Candidate{
			Var:     &varfile.Var{Name: name, File: cmp.Or(plugin.File, nowhere), Line: 1},
			Verdict: maybe(false, "the vars plugin %s may define it", plugin.Name),
			Level:   PlaybookHostVars,
			Guess:   true,
		})
	}
	return found
}
