package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	identifier = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// literals are what YAML 1.1 or Jinja reads as a value, in some case of letters.
	literals    = strings.Fields("true false none null yes no on off")
	pythonWords = strings.Fields(`and as assert async await break class continue def del elif else except finally for
		from global if import in is lambda nonlocal not or pass raise return try while with yield`)
	jinjaWords = strings.Fields("loop self super caller varargs kwargs")
	exprWords  = strings.Fields("let nil matches contains startsWith endsWith Roles facts local")
	// ofTemplates are what the template module and lookup define.
	ofTemplates = strings.Fields(`template_host template_uid template_path template_fullpath template_destpath
		template_run_date template_mtime`)
)

// whyInvalid says why no variable can have a name, or returns "".
func whyInvalid(name string) string {
	switch {
	case !identifier().MatchString(name):
		return fmt.Sprintf("%q is no valid name: use letters, digits and _, and start with no digit", name)
	case slices.Contains(literals, strings.ToLower(name)):
		return name + " is no valid name: YAML or Jinja reads it as a value"
	case slices.Contains(pythonWords, name):
		return name + " is no valid name: it is a keyword of Python or Jinja"
	}
	return ""
}

// whyReserved says why a valid name is not free for a variable, or returns "".
func (s *search) whyReserved(name string) string {
	isGlobal, _ := jinjanames.IsGlobal(name)
	_, isScope := scoped.ScopeNamed(name)
	switch {
	case isGlobal || slices.Contains(jinjaWords, name):
		return name + " has a meaning of its own in Jinja"
	case jinjanames.IsDictMethod(name):
		return name + " is a method of mappings, such as hostvars[host]"
	case keywords.Play.Has(name) || keywords.Task.Has(name) || keywords.Block.Has(name) || name == "role":
		return name + " is a keyword of Ansible's"
	case (isScope || slices.Contains(exprWords, name)) && s.HoldsScopedSource():
		return name + " has a meaning of its own in scoped Ansible"
	}
	return s.whyBuiltIn(name)
}

// whyBuiltIn says how Ansible itself reads or defines a name, or returns "".
func (s *search) whyBuiltIn(name string) string {
	if xref.AnsibleReads(name) || name == "item" || slices.Contains(ofTemplates, name) ||
		strings.HasPrefix(name, "facter_") || strings.HasPrefix(name, "ohai_") {
		return "Ansible or one of its plugins reads or defines " + name
	}
	if !vars.MayBeBuiltIn(name) {
		return ""
	}
	for _, f := range s.Files() {
		for _, task := range s.TasksIn(f) {
			if slices.ContainsFunc(
				facts.ReturnedBy(task.Module),
				func(fact string) bool { return vars.MatchesPattern(fact, name) },
			) ||
				task.Module == "getent" && strings.HasPrefix(name, "getent_") {
				return fmt.Sprintf("the module %s, at %s:%d, defines %s", task.Module, f.Path, task.Node.Line, name)
			}
		}
	}
	return ""
}
