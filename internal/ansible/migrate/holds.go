package migrate

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Place is where a site stands. It is the same in every plan whose project was read through one loader.
type Place struct {
	File *varfile.File
	// Node is nil in a template.
	Node *yaml.Node
	// Offset is where a tag starts in the text of the node or template. It is noOffset for a construct.
	Offset int
}

const noOffset = -1

func (t *tag) place() Place { return Place{t.site.File, t.site.Scalar, t.Start} }

// heldConstruct says why the construct at a node must stay, or returns nil.
func (m *migration) heldConstruct(f *varfile.File, at *yaml.Node) *Refusal {
	return m.Held[Place{f, at, noOffset}]
}

// Responsible lists the rewritten sites that are most likely to have caused a fault at a place: the tag there, or else
// those in the nearest node that holds any, in the file, or in the project. If holding them does not help, the next
// plan gives the next nearest.
func (r *Result) Responsible(at Place) []Place {
	inFile := r.rewrittenIn(at.File)
	if at.Offset != noOffset && slices.Contains(inFile, at) {
		return []Place{at}
	}
	for _, holder := range slices.Backward(source.PathTo(at.File.Root(), at.Node)) {
		below := map[*yaml.Node]bool{}
		noteBelow(holder, below)
		inside := slices.DeleteFunc(slices.Clone(inFile), func(place Place) bool { return !below[place.Node] })
		if len(inside) > 0 {
			return constructsFirst(inside)
		}
	}
	if len(inFile) > 0 {
		return constructsFirst(inFile)
	}
	all := r.Rewritten()
	// Of all that is rewritten, loads change most what other files mean.
	if loads := slices.DeleteFunc(slices.Clone(all), func(place Place) bool { return !r.loads[place] }); len(loads) > 0 {
		return loads
	}
	return all
}

// Rewritten lists the places of all sites that are rewritten.
func (r *Result) Rewritten() []Place {
	var all []Place
	for _, site := range r.Sites {
		if site.Refusal == nil && !site.Current {
			all = append(all, site.Place)
		}
	}
	return all
}

func (r *Result) rewrittenIn(f *varfile.File) []Place {
	if r.rewritten == nil {
		r.rewritten = map[*varfile.File][]Place{}
		r.loads = map[Place]bool{}
		for _, site := range r.Sites {
			if site.Refusal != nil || site.Current {
				continue
			}
			r.rewritten[site.File] = append(r.rewritten[site.File], site.Place)
			if site.Construct == "vars_files" || site.Construct == "include_vars" {
				r.loads[site.Place] = true
			}
		}
	}
	return r.rewritten[f]
}

// noteBelow follows aliases, since a site is listed at its anchor.
func noteBelow(n *yaml.Node, below map[*yaml.Node]bool) {
	n = source.Resolve(n)
	if below[n] {
		return
	}
	below[n] = true
	for _, child := range n.Content {
		noteBelow(child, below)
	}
}

// constructsFirst gives the constructs among some places or, if there are none, the tags.
func constructsFirst(places []Place) []Place {
	constructs := slices.DeleteFunc(slices.Clone(places), func(place Place) bool { return place.Offset != noOffset })
	if len(constructs) > 0 {
		return constructs
	}
	return places
}
