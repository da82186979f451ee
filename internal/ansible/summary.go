package ansible

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// HasScopedPlay reports whether any play is marked as scoped.
func (p *Project) HasScopedPlay() bool {
	for _, book := range p.Playbooks {
		if slices.ContainsFunc(book.Plays, func(play *Play) bool { return IsTrue(source.Get(play.Node, "scoped")) }) {
			return true
		}
	}
	return false
}

// HoldsScopedSource reports whether any play is marked as scoped, or any task or value is in the scoped language.
func (p *Project) HoldsScopedSource() bool {
	return p.HasScopedPlay() || slices.ContainsFunc(p.Files(), func(f *varfile.File) bool {
		// A template may be another tool's, such as a workflow of Argo's.
		return p.kinds[f] != TemplateFile && strings.Contains(f.Text, "{{=") &&
			slices.ContainsFunc(p.Sites(f), (*Site).HasExpr) ||
			slices.ContainsFunc(p.TasksIn(f), func(t *Task) bool { return t.IsSet() && len(t.Assignments()) > 0 })
	})
}

// Knows reports whether a file is one that Ansible reads.
func (p *Project) Knows(path string) bool { return p.kinds[p.Loader.Load(path)] != 0 }

// Assumption says which inventories were taken into account, unless they were named.
func (p *Project) Assumption() string {
	if p.inventoriesNamed {
		return ""
	}
	if len(p.Inventories) == 0 {
		return "no inventory was found, so only group_vars and host_vars count as the Host scope; name one with -i."
	}
	var names []string
	for _, name := range p.Inventories[:min(5, len(p.Inventories))] {
		names = append(names, p.Loader.Show(name))
	}
	if len(p.Inventories) > len(names) {
		names = append(names, "and others")
	}
	return "the inventories were taken to be " + strings.Join(names, ", ") + "; name any other with -i."
}

// MayBePlaybook tells from a file's text alone whether it may hold plays.
func MayBePlaybook(text string) bool {
	if !strings.Contains(text, "hosts") && !strings.Contains(text, "import_playbook") {
		return false
	}
	for line := range strings.Lines(text) {
		if (strings.Contains(line, "hosts") || strings.Contains(line, "import_playbook")) &&
			startsPlay().MatchString(line) {
			return true
		}
	}
	return false
}
