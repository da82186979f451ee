package kustomize

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Reliance is what overlays need of some resources, and what they change there.
type Reliance struct {
	// Keys holds the keys that must keep their names, and Texts the scalars that must keep their text.
	// Each comes with a file that needs it.
	Keys, Texts map[*yaml.Node]string
	Writes      []Write
	// PatchFor is set if a resource is itself a strategic merge patch, to the file that applies it.
	PatchFor string
}

// A Write is a field that an overlay sets or removes.
type Write struct {
	File string
	// Keys lead to the field, and Value is its new text if that is known.
	Keys  []string
	Value string
}

// On works out the overlays' reliance on the resources of a file.
func (o *Overlays) On(resources []*yaml.Node) Reliance {
	r := Reliance{Keys: map[*yaml.Node]string{}, Texts: map[*yaml.Node]string{}}
	for _, resource := range resources {
		for _, p := range o.patches {
			// A strategic merge patch looks like a resource, and its keys must go on matching those of its target.
			if p.merged == resource {
				r.PatchFor = p.file
			}
			if p.merged == resource || p.selects(resource) {
				r.add(p, resource)
			}
		}
	}
	return r
}

func (r *Reliance) add(p *patch, resource *yaml.Node) {
	for _, path := range p.named {
		path.each(resource, func(key, _ *yaml.Node) { r.Keys[key] = p.file })
	}
	for _, path := range p.read {
		path.each(resource, func(key, value *yaml.Node) {
			r.Keys[key] = p.file
			source.EachScalar(value, func(scalar *yaml.Node) { r.Texts[scalar] = p.file })
		})
	}
	for _, text := range p.texts {
		// Only a text that reaches into a tag can stop matching.
		if !strings.ContainsAny(text, "{}") {
			continue
		}
		source.EachScalar(resource, func(scalar *yaml.Node) {
			if strings.Contains(scalar.Value, text) {
				r.Texts[scalar] = p.file
			}
		})
	}
	for _, w := range p.written {
		r.Writes = append(r.Writes, Write{File: p.file, Keys: w.path, Value: w.value})
	}
}
