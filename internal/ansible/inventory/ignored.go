package inventory

import (
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

// Ignored says which entries of an inventory's folder are not sources. Its zero value is the default of today's
// Ansible.
type Ignored struct {
	// Patterns are Python's regular expressions, and may match any part of a name.
	Patterns []string
	// Extensions replaces the usual ones, unless it is nil.
	Extensions []string
	// INI makes .ini one of the usual extensions, as it is before ansible-core 2.19.
	INI bool
}

var usualExtensions = strings.Fields(".pyc .pyo .swp .bak ~ .rpm .md .txt .rst .orig .cfg .retry")

func (ignored Ignored) matches(name string) bool {
	if strings.HasPrefix(name, ".") || name == "host_vars" || name == "group_vars" || name == "vars_plugins" {
		return true
	}
	extensions := ignored.Extensions
	if extensions == nil {
		if ignored.INI && strings.HasSuffix(name, ".ini") {
			return true
		}
		extensions = usualExtensions
	}
	return slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(name, extension) }) ||
		slices.ContainsFunc(ignored.Patterns, func(pattern string) bool { return search(pattern, name) })
}

func search(pattern, name string) bool {
	compiled, err := regexp2.Compile(pattern, regexp2.RE2)
	if err != nil {
		return false // it was reported when the settings were read
	}
	compiled.MatchTimeout = time.Second
	found, _ := compiled.MatchString(name) // a search that is given up has found nothing
	return found
}
