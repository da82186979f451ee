// Package equivalence tells whether Ansible evaluates two Jinja expressions alike, whatever their variables hold.
//
// It answers by their trees, and knows a few other spellings of one thing. So no may be wrong, and yes may not.
package equivalence

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// Rules compare expressions. The zero Rules are those of a project without plugins. They are safe for concurrent use.
type Rules struct {
	// ownPlugins holds the names that the project's filters, tests and modules may take from Ansible's.
	ownPlugins map[string]bool
}

// Same compares two expressions. readWhole says that all of their result is read at once, as when it is printed.
func (r Rules) Same(a, b ast.Node, readWhole bool) bool {
	return sameTree(a, b) || sameTree(r.normal(a, readWhole), r.normal(b, readWhole))
}

// pythonKey matches a key of the dictionary in which a plugin lists its filters or tests.
var pythonKey = lazy.Regexp(`["'](\w+)["']\s*:`)

// In returns the rules that hold in a project.
func In(project *ansible.Project) Rules {
	names := map[string]bool{}
	for _, path := range project.Paths {
		switch filepath.Base(filepath.Dir(path)) {
		case "library", "action_plugins":
			names[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = true
		case "filter_plugins", "test_plugins":
			for _, match := range pythonKey().FindAllStringSubmatch(project.Loader.Load(path).Text, -1) {
				names[match[1]] = true
			}
		}
	}
	return Rules{names}
}

// Builtin returns the short name of one of Ansible's own plugins, and "" for a name that may be another's.
func (r Rules) Builtin(name string) string {
	if short, ok := strings.CutPrefix(name, "ansible.builtin."); ok {
		return short
	}
	if short := strings.TrimPrefix(name, "ansible.legacy."); !r.ownPlugins[short] {
		return short
	}
	return ""
}
