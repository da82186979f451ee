package capture

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Contents implements [store.Uses].
func (a *ansibleSources) Contents(piece store.Place) store.Contents {
	if found := a.contents()[piece]; found != nil {
		return *found
	}
	return store.Contents{}
}

func (a *ansibleSources) findContents() map[store.Place]*store.Contents {
	all := map[store.Place]*store.Contents{}
	names := map[*varfile.File]string{}
	placeOf := func(f *varfile.File, n *yaml.Node) store.Place {
		if _, known := names[f]; !known {
			names[f] = a.name(f.Abs)
		}
		if n == nil {
			return store.Place{}
		}
		return store.Place{File: names[f], Line: n.Line}
	}
	add := func(holder store.Place, step *plan.Step) {
		if all[holder] == nil {
			all[holder] = &store.Contents{Tasks: map[store.Place]bool{}}
		}
		all[holder].Tasks[placeOf(step.Task.File, step.Task.Node)] = true
	}
	for _, run := range plan.All(a.project) {
		for _, step := range run.Steps {
			if step.Task == nil {
				continue
			}
			for at := range step.Lineage() {
				add(placeOf(at.Task.File, at.Task.Node), step)
			}
			for _, play := range append([]*ansible.Play{step.Play.Play}, step.Play.Imports...) {
				add(placeOf(play.Book.File, play.Node), step)
			}
			if step.Load != nil {
				own := all[placeOf(step.Task.File, step.Task.Node)]
				for _, f := range step.Load.Files {
					own.Loads = append(own.Loads, a.name(f.Abs))
				}
			}
		}
	}
	return all
}

// Mentions implements [store.Uses].
func (a *ansibleSources) Mentions(name string) bool {
	return a.mentioned().holds(name) || slices.ContainsFunc(a.project.Files(), func(f *varfile.File) bool {
		return a.project.Kind(f) != ansible.TemplateFile && strings.Contains(f.Text, path.Base(name)) &&
			hasWord(f.Root(), path.Base(name))
	})
}

// hasWord reports whether a value has a word, apart from the names of tasks and the places that they write to.
func hasWord(n *yaml.Node, word string) bool {
	if n == nil {
		return false
	}
	for i, child := range n.Content {
		isLabel := n.Kind == yaml.MappingNode &&
			(i%2 == 0 || n.Content[i-1].Value == "name" || n.Content[i-1].Value == "dest")
		if !isLabel && hasWord(child, word) {
			return true
		}
	}
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"=,()`, r) }
	return slices.Contains(strings.FieldsFunc(n.Value, endsWord), word)
}
