// Package keypath names places in a YAML or JSON document, as in rules[*].condition.
package keypath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Path leads from the root of a document to some of its values.
type Path []step

// A step is a key of a mapping, or the index of an item.
type step struct {
	name        string
	item, every bool
}

// The groups are a plain key, a key in either kind of quotes, and an index.
var stepPattern = lazy.Regexp(`^(?:\.([^.\[\]]+)|\.?\["([^"]*)"\]|\.?\['([^']*)'\]|\.?\[(\*|0|[1-9][0-9]*)\])`)

// Parse reads a path: keys joined by dots, * for every key, [*] for every item, [0] for one, and ["a.b"] for an odd
// key.
func Parse(text string) (Path, error) {
	if text == "" {
		return nil, errors.New("expected a key path such as rules[*].condition; quote one that starts with [ or *")
	}
	rest := text
	if strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	}
	rest = "." + strings.TrimPrefix(rest, ".")
	var path Path
	for rest != "" {
		match := stepPattern().FindStringSubmatch(rest)
		if match == nil || match[1] != "*" && strings.Contains(match[1], "*") {
			return nil, fmt.Errorf("%q is not a key path such as rules[*].condition; the fault is at %q", text, rest)
		}
		path = append(
			path,
			step{name: strings.Join(match[1:], ""), item: match[4] != "", every: match[1] == "*" || match[4] == "*"},
		)
		rest = rest[len(match[0]):]
	}
	return path, nil
}

func (p Path) matches(route []step) bool {
	if len(p) != len(route) {
		return false
	}
	for i, s := range p {
		if s.item != route[i].item || !s.every && s.name != route[i].name {
			return false
		}
	}
	return true
}

// Scalars visits each use of each scalar under root, keys and uses through aliases included.
// During a visit, at reports whether a path leads to that use.
func Scalars(root *yaml.Node, visit func(scalar *yaml.Node, at func(Path) bool)) {
	var walk func(n *yaml.Node, route []step)
	walk = func(n *yaml.Node, route []step) {
		if n.Kind == yaml.ScalarNode {
			visit(n, func(p Path) bool { return p.matches(route) })
		}
		for i, item := range source.Items(n) {
			walk(item, append(route, step{name: strconv.Itoa(i), item: true}))
		}
		for key, value := range source.Pairs(n) {
			if key.Kind == yaml.ScalarNode {
				visit(key, func(Path) bool { return false })
			}
			walk(value, append(route, step{name: key.Value}))
		}
	}
	walk(source.Resolve(root), nil)
}
