package kustomize

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A fieldPath is the keys that lead to a field. It does not say which item of a list, since an earlier patch may move
// them.
type fieldPath []string

var listItem = lazy.Regexp(`^(\d*|-|\*)$`)

// slashed reads a JSON pointer, or the path of a field spec.
func slashed(text string) (path fieldPath) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~", "[]", "")
	for part := range strings.SplitSeq(text, "/") {
		if !listItem().MatchString(part) {
			path = append(path, unescape.Replace(part))
		}
	}
	return path
}

var dottedPart = lazy.Regexp(`\[[^\]]*\]|(?:\\.|[^.\[])+`)

// dotted reads a path such as spec.templates.[name=main].container.args.0, and the values by which it selects items.
func dotted(text string) (path fieldPath, selectors []string) {
	for _, part := range dottedPart().FindAllString(text, -1) {
		part = strings.ReplaceAll(strings.Trim(part, "[]"), `\`, "")
		if _, value, selects := strings.Cut(part, "="); selects {
			selectors = append(selectors, value)
		} else if !listItem().MatchString(part) {
			path = append(path, part)
		}
	}
	return path, selectors
}

// each visits the fields at the path, in every item of the lists on the way.
func (path fieldPath) each(n *yaml.Node, visit func(key, value *yaml.Node)) {
	if len(path) == 0 {
		return
	}
	for _, item := range source.Items(n) {
		path.each(item, visit)
	}
	for key, value := range source.Pairs(n) {
		switch {
		case key.Value != path[0]:
		case len(path) == 1:
			visit(key, value)
		default:
			path[1:].each(value, visit)
		}
	}
}
