package ansible

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// All entries of a playbook are plays, and all those of an inventory are groups. So the first lines of a large file
// can show that it is neither, which spares parsing it. Where they show nothing, the whole file decides.

func startsAsPlaybook(f *varfile.File) bool {
	if !containsAny(f.Text, "hosts", "import_playbook") {
		return false
	}
	root := f.Head().Root()
	if root == nil {
		return !startsAsObject(f.Text)
	}
	plays := source.Items(root)
	// The last one may be cut off before its hosts.
	return len(plays) == 1 || len(plays) > 1 && arePlays(plays[:len(plays)-1])
}

var groupKeys = []string{"hosts", "children", "vars"}

func startsAsInventory(f *varfile.File) bool {
	root := f.Head().Root()
	if root == nil || root.Kind == yaml.ScalarNode {
		mayBeINI := !isYAML(f.Abs) && !startsAsObject(f.Text)
		return mayBeINI || containsAny(f.Text, groupKeys...)
	}
	for _, group := range source.Pairs(root) {
		if group.Kind != yaml.MappingNode && group.Tag != "!!null" {
			return false
		}
		for key := range source.Pairs(group) {
			if !slices.Contains(groupKeys, key.Value) {
				return false
			}
		}
	}
	// An INI file that starts with [group] and comments reads as a list.
	return root.Kind == yaml.MappingNode || !isYAML(f.Abs) && root.Style&yaml.FlowStyle != 0
}

func startsAsObject(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
