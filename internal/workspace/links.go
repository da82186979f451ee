package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/config"
)

// Contested returns a link under which a file, given by its real path, is read in another way, or "".
// An edit is checked for one reading alone, so such a file is left as it is.
func (w *Workspace) Contested(abs string) string {
	entry := w.linked[abs]
	own := config.Alias{Abs: abs, Settings: entry.Settings}
	return w.firstLink(abs, func(alias config.Alias) bool {
		return !alias.ReadsLike(own) || (chartOf(w.Loader, alias.Abs) == "") != (chartOf(w.Loader, abs) == "")
	})
}

// LinkedAsJinja returns a link to a file that has the name or place of a Jinja template, or "".
func (w *Workspace) LinkedAsJinja(abs string) string {
	return w.firstLink(abs, func(alias config.Alias) bool {
		role, _, isTemplate := strings.Cut(filepath.ToSlash(alias.Abs), "/templates/")
		return isTemplate && w.Loader.IsDir(filepath.Join(role, "tasks")) ||
			slices.Contains([]string{".j2", ".jinja", ".sls"}, filepath.Ext(alias.Abs))
	})
}

// LinkedFromOutside returns a link to a file that lies outside its project, whose variables were not read with it, or
// "".
func (w *Workspace) LinkedFromOutside(abs string, root Root) string {
	return w.firstLink(abs, func(alias config.Alias) bool { return !ansible.Inside(alias.Abs, root.Dir) })
}

func (w *Workspace) firstLink(abs string, is func(config.Alias) bool) string {
	aliases := w.linked[abs].Aliases
	if i := slices.IndexFunc(aliases, is); i >= 0 {
		return w.Loader.Show(aliases[i].Abs)
	}
	return ""
}
