package kustomize

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// addPatch reads a JSON 6902 or strategic merge patch, inline or in a file.
func (o *Overlays) addPatch(path string, entry *yaml.Node) {
	target := source.Get(entry, "target")
	body := cmp.Or(source.Get(entry, "patch"), source.Get(entry, "jsonOp"), source.Get(entry, "path"), entry)
	for _, document := range o.documents(path, body) {
		p := &patch{file: path, target: target}
		if source.Resolve(document).Kind == yaml.SequenceNode {
			for _, operation := range source.Items(document) {
				p.addOperation(operation)
			}
		} else {
			p.merged = document
			p.target = cmp.Or(target, document)
			p.addWrites(nil, document)
		}
		o.patches = append(o.patches, p)
	}
}

func (p *patch) addOperation(operation *yaml.Node) {
	at := slashed(source.Text(source.Get(operation, "path")))
	p.named = append(p.named, at)
	switch source.Text(source.Get(operation, "op")) {
	case "test":
		p.read = append(p.read, at)
	case "copy", "move":
		p.read = append(p.read, slashed(source.Text(source.Get(operation, "from"))))
		p.addWrites(at, nil)
	default:
		p.addWrites(at, source.Get(operation, "value"))
	}
}

// addWrites notes every field of a value that the patch puts at a path.
func (p *patch) addWrites(at fieldPath, value *yaml.Node) {
	p.named = append(p.named, at)
	p.written = append(p.written, write{at, source.Text(value)})
	for _, item := range source.Items(value) {
		p.addWrites(at, item)
	}
	for key, inner := range source.Pairs(value) {
		p.addWrites(append(slices.Clone(at), key.Value), inner)
	}
}

func (o *Overlays) addReplacement(path string, entry *yaml.Node) {
	replacements := []*yaml.Node{entry}
	for _, document := range o.documents(path, source.Get(entry, "path")) {
		replacements = append(append(replacements, document), source.Items(document)...)
	}
	for _, replacement := range replacements {
		if origin := source.Get(replacement, "source"); origin != nil {
			o.addReader(path, origin, source.Text(source.Get(origin, "fieldPath")))
		}
		for _, target := range source.Items(source.Get(replacement, "targets")) {
			p := &patch{file: path, target: source.Get(target, "select")}
			for _, field := range source.Items(source.Get(target, "fieldPaths")) {
				at, selectors := dotted(source.Text(field))
				p.texts = append(p.texts, selectors...)
				p.addWrites(at, nil)
				if source.Get(target, "options", "delimiter") != nil {
					p.read = append(p.read, at)
				}
			}
			o.patches = append(o.patches, p)
		}
	}
}

// addFieldReaders reads vars, which copy a field's text, and images, which look for it.
func (o *Overlays) addFieldReaders(path string, kustomization *yaml.Node) {
	for _, variable := range source.Items(source.Get(kustomization, "vars")) {
		// Kustomize takes these keys in either case.
		field := cmp.Or(source.Get(variable, "fieldref"), source.Get(variable, "fieldRef"))
		name := cmp.Or(source.Get(field, "fieldpath"), source.Get(field, "fieldPath"))
		o.addReader(path, source.Get(variable, "objref"), source.Text(name))
	}
	for _, image := range source.Items(source.Get(kustomization, "images")) {
		o.patches = append(o.patches, &patch{file: path, texts: []string{source.Text(source.Get(image, "name"))}})
	}
}

func (o *Overlays) addReader(path string, target *yaml.Node, field string) {
	at, selectors := dotted(cmp.Or(field, "metadata.name"))
	o.patches = append(o.patches, &patch{file: path, target: target, read: []fieldPath{at}, texts: selectors})
}
