package ansible

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

func text(n *yaml.Node, keys ...string) string { return source.Text(source.Get(n, keys...)) }

// IsTrue reads a keyword's value as Ansible reads a boolean.
func IsTrue(n *yaml.Node) bool {
	return slices.Contains([]string{"true", "yes", "on", "y", "t", "1"}, strings.ToLower(source.Text(n)))
}

// Listed returns the items of a list, or a lone value as the only item.
func Listed(n *yaml.Node) []*yaml.Node {
	n = source.Resolve(n)
	if n == nil || n.Tag == "!!null" {
		return nil
	}
	if n.Kind == yaml.SequenceNode {
		return source.Items(n)
	}
	return []*yaml.Node{n}
}

// MayBeTrue reports whether a flag is true, or is a template that may make it so.
func MayBeTrue(flag *yaml.Node) bool {
	return flag != nil && (IsTrue(flag) || Templated(flag.Value))
}
