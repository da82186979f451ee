package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// suppliedNames holds the names that something other than a definition may supply.
type suppliedNames struct {
	names    map[string]bool
	patterns []string
	// modules holds texts in which any word may be a name: modules, plugins and large files of data.
	modules []string
	// passed holds the other files of data.
	passed []*varfile.File
	// known holds what a misspelt name may have been meant as.
	known []string
}

// commentedName returns the name in a comment such as # port: 80, or "".
func commentedName(line string) string {
	before, rest, found := strings.Cut(line, "#")
	if !found || strings.Trim(before, " \t") != "" {
		return ""
	}
	rest = strings.TrimPrefix(strings.TrimLeft(rest, "# \t"), "- ")
	after := strings.TrimLeftFunc(
		rest,
		func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) },
	)
	if sign := strings.TrimLeft(after, " \t"); !strings.HasPrefix(sign, ":") && !strings.HasPrefix(sign, "=") {
		return ""
	}
	return rest[:len(rest)-len(after)]
}

var commentedNames = varfile.Derive(func(f *varfile.File) (names []string) {
	for line := range strings.Lines(f.Text) {
		if name := commentedName(line); name != "" {
			names = append(names, name)
		}
	}
	return names
})

func findSupplied(project *ansibleProject) *suppliedNames {
	s := &suppliedNames{names: map[string]bool{}, known: slices.Concat(project.defined, commonBuiltIns)}
	for _, name := range s.known {
		if ansible.Templated(name) {
			s.patterns = append(s.patterns, project.Pattern(ansible.Search{}, name))
		}
	}
	for _, role := range project.Roles() {
		for _, option := range role.Options().All() {
			s.names[option.Name] = true
		}
	}
	for _, site := range project.Sites {
		s.addSite(site)
	}
	for _, f := range project.files {
		if project.Kind(f) != ansible.TemplateFile {
			s.addFile(project, f)
		}
	}
	for _, path := range project.Paths {
		if workspace.IsData(path) && !project.Knows(path) { // it may be passed with -e
			s.addPassed(project.Loader.Load(path))
		}
		folder := filepath.Base(filepath.Dir(path))
		if folder == "library" || folder == "modules" ||
			strings.HasPrefix(folder, "action") {
			if text := project.Loader.Load(path).Text; strings.Contains(text, "ansible_facts") {
				s.modules = append(s.modules, text)
			}
		}
	}
	return s
}

// addPassed adds a file of data. A large one is searched as text, as a module is, and not parsed.
func (s *suppliedNames) addPassed(f *varfile.File) {
	if f.Large() {
		s.modules = append(s.modules, f.Text)
		return
	}
	s.passed = append(s.passed, f)
}

// mayPass parses a file only if its text has the name.
func mayPass(f *varfile.File, name string) bool {
	if f.Withheld() {
		return f.Vars().Get(name) != nil
	}
	return strings.Contains(f.Text, name) && f.Vars().Get(name) != nil && f.Root().Kind == yaml.MappingNode
}

// addSite adds what a template may hand to those that it includes.
func (s *suppliedNames) addSite(site *ansible.Site) {
	if site.HasStatement() || site.MayLookUp() && site.Mentions("template") {
		for _, name := range xref.BoundIn(site) {
			s.names[name] = true
		}
	}
}

func (s *suppliedNames) addFile(project *ansibleProject, f *varfile.File) {
	for _, name := range commentedNames(f) {
		s.names[name] = true
	}
	if project.HasVaultNames(f) {
		s.patterns = append(s.patterns, project.Settings.VaultNames...)
	} else if f.Vaulted() {
		s.patterns = append(s.patterns, "vault*")
	}
	for _, task := range project.TasksIn(f) {
		if steps := project.Steps[task]; task.CallsRole() && len(steps) > 0 &&
			steps[0].Unread != "" { // a role's names start with its own
			role := source.Text(task.Arg("name", "role"))
			s.patterns = append(s.patterns, strings.ReplaceAll(role[strings.LastIndexAny(role, "./")+1:], "-", "_")+"_*")
		}
		if strings.HasSuffix(task.Module, "_facts") {
			s.patterns = append(
				s.patterns,
				strings.TrimSuffix(ansible.LastPart(task.Module), "_facts")+"*",
			)
		}
		if name := source.Get(task.Keyword("loop_control"), "loop_var"); name != nil {
			s.names[source.Text(name)] = true
		}
	}
}

func (s *suppliedNames) has(name string) bool {
	matches := func(pattern string) bool { return pattern != ansible.Wildcard && vars.MatchesPattern(pattern, name) }
	return s.names[name] || slices.ContainsFunc(s.patterns, matches) ||
		slices.ContainsFunc(s.passed, func(f *varfile.File) bool { return mayPass(f, name) }) ||
		slices.ContainsFunc(s.modules, func(text string) bool { return strings.Contains(text, name) })
}
