// Package kustomize reads what Kustomize's patches and replacements depend on in the resources that they change.
// It builds nothing. Where it cannot tell which resource or list item is meant, it takes every one that may be.
package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// FileNames are the names that a kustomization can have.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a file has one of [FileNames].
func IsKustomization(path string) bool { return slices.Contains(FileNames, filepath.Base(path)) }

// Overlays holds the patches and replacements of any number of kustomizations.
type Overlays struct {
	// Load gives the documents of a file, or none if it cannot be read.
	Load func(path string) []*yaml.Node

	patches []*patch
	files   map[string]bool
}

// A patch is what one patch, replacement or transformer does to the resources that it selects.
type patch struct {
	file   string // that declares it
	target *yaml.Node
	// merged is the document of a strategic merge patch.
	merged *yaml.Node
	// named holds the fields that it needs by their keys, and read those whose text it compares, splits or copies.
	named, read []fieldPath
	// texts holds the values by which it picks fields.
	texts []string
	// written holds the fields that it sets or removes.
	written []write
}

type write struct {
	path  fieldPath
	value string
}

// Add reads a document of the file at path. It may be a kustomization, a component, a transformer's configuration,
// or a resource of Argo CD or Flux that has patches in it.
func (o *Overlays) Add(path string, document *yaml.Node) {
	for _, holder := range holders(document) {
		for _, key := range []string{"patches", "patchesJson6902", "patchesStrategicMerge"} {
			for _, entry := range source.Items(source.Get(holder, key)) {
				o.addPatch(path, entry)
			}
		}
		for _, entry := range source.Items(source.Get(holder, "replacements")) {
			o.addReplacement(path, entry)
		}
		o.addFieldReaders(path, holder)
		for _, key := range []string{"transformers", "configurations"} {
			for _, entry := range source.Items(source.Get(holder, key)) {
				o.addTransformers(path, entry)
			}
		}
	}
}

// holders gives the mappings of a document that may have a kustomization's fields.
func holders(document *yaml.Node) []*yaml.Node {
	found := []*yaml.Node{document, source.Get(document, "spec")}
	for _, spec := range []*yaml.Node{source.Get(document, "spec"), source.Get(document, "spec", "template", "spec")} {
		found = append(found, source.Get(spec, "source", "kustomize"))
		for _, origin := range source.Items(source.Get(spec, "sources")) {
			found = append(found, source.Get(origin, "kustomize"))
		}
	}
	for _, renderer := range source.Items(source.Get(document, "spec", "postRenderers")) {
		found = append(found, source.Get(renderer, "kustomize"))
	}
	return found
}

// Uses reports whether a file is a patch, a replacement or a transformer's configuration.
func (o *Overlays) Uses(path string) bool { return o.files[path] }

// documents reads an entry that is either YAML itself or the name of a file beside the one at path.
func (o *Overlays) documents(path string, entry *yaml.Node) []*yaml.Node {
	text := source.Text(entry)
	if text == "" {
		return nil
	}
	inline, err := source.ParseYAML(source.New(path, text))
	if err == nil && len(inline.Documents) > 0 && source.Resolve(inline.Documents[0]).Kind != yaml.ScalarNode {
		return inline.Documents
	}
	file := filepath.Join(filepath.Dir(path), text)
	if o.files == nil {
		o.files = map[string]bool{}
	}
	o.files[file] = true
	return o.Load(file)
}

func (o *Overlays) addTransformers(path string, entry *yaml.Node) {
	for _, transformer := range o.documents(path, entry) {
		o.addTransformer(path, transformer)
	}
	// A folder is a kustomization whose resources are the transformers.
	for _, name := range FileNames {
		inner := filepath.Join(filepath.Dir(path), source.Text(entry), name)
		for _, document := range o.Load(inner) {
			for _, resource := range source.Items(source.Get(document, "resources")) {
				for _, transformer := range o.documents(inner, resource) {
					o.addTransformer(path, transformer)
				}
			}
		}
	}
}

func (o *Overlays) addTransformer(path string, transformer *yaml.Node) {
	o.addPatch(path, transformer)
	for _, entry := range source.Items(source.Get(transformer, "paths")) {
		o.addPatch(path, entry)
	}
	o.addPatch(path, source.Get(transformer, "patches"))
	for _, entry := range source.Items(source.Get(transformer, "replacements")) {
		o.addReplacement(path, entry)
	}
	// Field specs, as under fieldSpecs or varReference, have a kind and a path.
	for _, list := range source.Pairs(transformer) {
		for _, spec := range source.Items(list) {
			if field := source.Text(source.Get(spec, "path")); field != "" {
				o.patches = append(o.patches, &patch{file: path, target: spec, named: []fieldPath{slashed(field)}})
			}
		}
	}
}

// selects reports whether the patch may apply to a resource. Other kustomizations may have given
// the resource a prefix, a suffix or labels by then, so only its kind and a part of its name count.
func (p *patch) selects(resource *yaml.Node) bool {
	name := source.Text(source.Get(resource, "metadata", "name"))
	wanted := source.Text(source.Get(p.target, "name"))
	if p.target == p.merged {
		wanted = source.Text(source.Get(p.merged, "metadata", "name"))
	}
	return matches(source.Text(source.Get(p.target, "kind")), source.Text(source.Get(resource, "kind"))) &&
		(matches(wanted, name) || strings.Contains(wanted, name))
}

// matches reads a selector as Kustomize does: an anchored regular expression, which matches anything if it is empty.
func matches(selector, text string) bool {
	if selector == regexp.QuoteMeta(selector) {
		return selector == "" || selector == text
	}
	matched, err := regexp.MatchString("^(?:"+selector+")$", text)
	return matched || err != nil
}
