package project

import (
	"fmt"
	"path/filepath"
	"slices"
)

// An Alias is another path of a file, through symbolic links that the walk met.
type Alias struct {
	Abs      string
	Settings *Settings
}

// aliasesOf follows each link once, since links to folders may form a cycle.
func (w *walker) aliasesOf(path string) (aliases []Alias) {
	followed := map[string]bool{}
	for names := []string{path}; len(w.links) > 0 && len(names) > 0; names = names[1:] {
		for part := names[0]; part != filepath.Dir(part); part = filepath.Dir(part) {
			for _, link := range w.links[part] {
				if followed[link] {
					continue
				}
				alias := link + names[0][len(part):]
				followed[link], names = true, append(names, alias)
				if settings, ok := w.admit(filepath.Dir(alias), alias, false); ok {
					aliases = append(aliases, Alias{alias, settings})
				}
			}
		}
	}
	return aliases
}

// Places returns those that apply to the file by this path.
func (a Alias) Places() []Place {
	return slices.DeleteFunc(slices.Clone(a.Settings.places), func(p Place) bool { return !p.files.matchWithParents(a.Abs, false) })
}

// Reading is the same for two paths under which the settings ask for the same edits.
func (a Alias) Reading() string {
	reading := fmt.Sprintln(a.Settings.ArgoVersion, a.Settings.Whitespace, a.Settings.WhitespaceFix)
	for _, place := range a.Places() {
		reading += fmt.Sprintln(place.Dialect, place.Path)
	}
	return reading
}
