package argo

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Link resolves the references between the templates of all manifests. Call it once, before [Manifest.Sites].
func Link(manifests []*Manifest) {
	specs := specIndex{}
	for _, m := range manifests {
		for _, s := range m.inOrder {
			key := [2]string{s.kind, text(s.resource, "metadata", "name")}
			specs[key] = append(specs[key], s)
		}
	}
	for _, m := range manifests {
		for _, s := range m.inOrder {
			specs.link(s)
		}
	}
}

// A specIndex holds specs by kind and name. Overlays and fixtures often repeat a name, and then any of them may be
// meant.
type specIndex map[[2]string][]*spec

func (index specIndex) resolve(from *spec, reference *yaml.Node) []*spec {
	kind := templateKind
	if text(reference, "clusterScope") == "true" {
		kind = clusterTemplateKind
	}
	found := index[[2]string{kind, text(reference, "name")}]
	if i := slices.IndexFunc(found, func(s *spec) bool { return s.manifest == from.manifest }); i >= 0 {
		found = found[i : i+1]
	}
	from.incomplete = from.incomplete || len(found) == 0
	for _, used := range found {
		if !slices.Contains(from.uses, used) {
			from.uses = append(from.uses, used)
			used.users = append(used.users, from)
		}
	}
	return found
}

func templatesNamed(name string, specs ...*spec) []*template {
	var found []*template
	for _, s := range specs {
		if t := s.named[name]; t != nil {
			found = append(found, t)
		}
	}
	return found
}

// callees finds the templates that a step or a hook names.
func (index specIndex) callees(from *spec, caller *yaml.Node) []*template {
	if reference := source.Get(caller, "templateRef"); reference != nil {
		return templatesNamed(text(reference, "template"), index.resolve(from, reference)...)
	}
	return templatesNamed(text(caller, "template"), from.withBases()...)
}

func addCall(callees []*template, caller *yaml.Node, from Scope) {
	arguments := byName(caller, "arguments", "parameters")
	for _, callee := range callees {
		callee.calls = append(
			callee.calls,
			call{arguments: arguments, from: from, open: lackingNames(caller, "arguments", "parameters")},
		)
	}
}

func (index specIndex) linkHooks(owner *yaml.Node, from Scope) {
	from.inHook = true
	for _, hook := range source.Pairs(source.Get(owner, "hooks")) {
		addCall(index.callees(from.spec, hook), hook, from)
	}
}

func (index specIndex) link(s *spec) {
	if reference := source.Get(s.node, "workflowTemplateRef"); reference != nil {
		s.bases = index.resolve(s, reference)
	}
	for _, owner := range s.withBases() {
		for _, key := range []string{"entrypoint", "onExit"} {
			// Argo hands the workflow's arguments over with their tags unfilled, so no scope goes with them.
			addCall(templatesNamed(text(owner.node, key), s.withBases()...), s.node, Scope{})
		}
	}
	index.linkHooks(s.node, Scope{spec: s})
	for _, t := range s.inOrder {
		for _, st := range t.steps {
			if st.callees == nil {
				st.callees = index.callees(s, st.node)
			}
			addCall(st.callees, st.node, st.scope())
			index.linkHooks(st.node, st.scope())
		}
	}
}

func (s *spec) withBases() []*spec { return append([]*spec{s}, s.bases...) }

// reach returns s and every spec that following next from it leads to.
func (s *spec) reach(next func(*spec) []*spec) []*spec {
	found := []*spec{s}
	seen := map[*spec]bool{s: true}
	for i := 0; i < len(found); i++ {
		for _, other := range next(found[i]) {
			if !seen[other] {
				seen[other] = true
				found = append(found, other)
			}
		}
	}
	return found
}

// runners returns the specs whose parameters and labels the templates of s may be run with.
func (s *spec) runners() []*spec {
	var found []*spec
	for _, user := range s.reach(func(s *spec) []*spec { return s.users }) {
		found = append(found, user.withBases()...)
	}
	return found
}
