package config

import (
	"reflect"
	"slices"
	"strings"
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
		for part := names[0]; part != ""; part = part[:max(0, strings.LastIndex(part, separator))] {
			for _, link := range w.links[part] {
				if followed[link] {
					continue
				}
				alias := link + names[0][len(part):]
				followed[link] = true
				names = append(names, alias)
				w.noteSameFolders(names[0], part, link)
				if settings, ok := w.admit(parentOf(alias), alias, false); ok {
					aliases = append(aliases, Alias{alias, settings})
				}
			}
		}
	}
	return aliases
}

// noteSameFolders saves asking for the settings files of the folders between a link's target and a path below it, when
// they are reached through the link.
func (w *walker) noteSameFolders(path, target, link string) {
	for dir := parentOf(path); len(dir) > len(target); dir = parentOf(dir) {
		alias := link + dir[len(target):]
		if _, known := w.byDir[alias]; known {
			return
		}
		w.withoutFile[alias] = w.withoutFile[dir]
	}
}

// Places returns those that apply to the file by this path.
func (a Alias) Places() []Place {
	var places []Place
	for _, place := range a.Settings.places {
		if !place.setsPlain {
			place.Plain = a.Settings.Plain
		}
		if place.files.matchWithParents(a.Abs, false) {
			places = append(places, place)
		}
	}
	return places
}

// ReadsLike reports whether the settings ask for the same edits under two paths.
func (a Alias) ReadsLike(other Alias) bool {
	s := a.Settings
	t := other.Settings
	return s.ArgoVersion == t.ArgoVersion && s.Whitespace == t.Whitespace && s.WhitespaceFix == t.WhitespaceFix &&
		slices.EqualFunc(
			a.Places(),
			other.Places(),
			func(p, q Place) bool {
				return p.Dialect == q.Dialect && p.Plain == q.Plain && reflect.DeepEqual(p.Path, q.Path)
			},
		)
}
