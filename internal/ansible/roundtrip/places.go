package roundtrip

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// faultOfError places an error of the migrated project in the original.
func faultOfError(original, migrated *ansible.Project, err *source.Error) Fault {
	fault := Fault{File: original.Loader.Load(err.Path), Offset: -1, Cause: refusedCause, Detail: err.Message}
	f := migrated.Loader.Load(err.Path)
	notAfter := func(line, column int) bool { return cmp.Or(line-err.Line, column-err.Column) <= 0 }
	var at *yaml.Node
	if migrated.Kind(f) != ansible.TemplateFile && f.Root() != nil {
		source.EachScalar(f.Root(), func(scalar *yaml.Node) {
			if notAfter(scalar.Line, scalar.Column) {
				at = scalar
			}
		})
		fault.Node = counterpart(f.Root(), at, fault.File.Root())
	}
	tag := -1
	for _, site := range migrated.Sites(f) {
		for i, found := range site.Tags() {
			if site.Scalar == at && notAfter(site.Position(found.Start)) {
				tag = i
			}
		}
	}
	fault.Offset = offsetOfTag(original.Sites(fault.File), fault.Node, tag)
	return fault
}

// offsetOfTag returns where a scalar's tag of some number starts, or -1. A text has the same tags in every version.
func offsetOfTag(sites []*ansible.Site, scalar *yaml.Node, tag int) int {
	for _, site := range sites {
		if site.Scalar == scalar && 0 <= tag && tag < len(site.Tags()) {
			return site.Tags()[tag].Start
		}
	}
	return -1
}

// counterpart finds a node in another version of its document. Where that lacks it, it gives the nearest that would
// hold it.
func counterpart(root, n, otherRoot *yaml.Node) *yaml.Node {
	path := source.PathTo(root, n)
	if path == nil {
		return nil
	}
	other := otherRoot
	for i := 1; i < len(path); i++ {
		next := childLike(path[i-1], path[i], other)
		if next == nil {
			return cmp.Or(assignedValue(path[i:], other), other)
		}
		other = next
	}
	return other
}

// childLike returns the child of other that stands where a child of parent does, or nil.
func childLike(parent, child, other *yaml.Node) *yaml.Node {
	at := slices.Index(parent.Content, child)
	if parent.Kind != other.Kind {
		return nil
	}
	if parent.Kind == yaml.MappingNode {
		name := parent.Content[at-at%2].Value
		key, value := source.Key(other, name)
		switch {
		case key != nil && at%2 == 0:
			return key
		case key != nil:
			return value
		case !ansible.Templated(name): // a key with a tag is spelt otherwise in each version
			return nil
		}
	}
	if len(parent.Content) != len(other.Content) {
		return nil
	}
	return other.Content[at]
}

// assignedValue follows a path that leads into a set's value through the set_fact that it was. It returns nil for any
// other path.
func assignedValue(path []*yaml.Node, task *yaml.Node) *yaml.Node {
	for i, entry := range path[:len(path)-1] {
		if source.Get(entry, "value") != path[i+1] {
			continue
		}
		for key, args := range source.Pairs(task) {
			value := source.Get(args, source.Text(source.Get(entry, "varname")))
			if ansible.ShortModule(key.Value) == "set_fact" && value != nil {
				return counterpart(path[i+1], path[len(path)-1], value)
			}
		}
	}
	return nil
}
