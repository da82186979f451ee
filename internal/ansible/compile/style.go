package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Where Ansible has two spellings and the scoped language one, compile takes that which the text around it uses.

const builtinPrefix = "ansible.builtin."

// A habit counts how often a project's files choose one of two spellings, less how often they choose the other.
type habit struct {
	project   *ansible.Project
	inFile    map[*varfile.File]int
	inRole    map[*ansible.Role]int
	inProject int
}

// habitOf adds up a vote of 1, -1 or 0 for each task.
func habitOf(project *ansible.Project, vote func(*ansible.Task) int) *habit {
	h := &habit{project: project, inFile: map[*varfile.File]int{}, inRole: map[*ansible.Role]int{}}
	for _, f := range project.Files() {
		for _, task := range project.TasksIn(f) {
			h.inFile[f] += vote(task)
		}
		if h.inFile[f] == 0 || !project.Owns(f) {
			continue
		}
		h.inProject += h.inFile[f]
		if role := project.RoleOf(f); role != nil {
			h.inRole[role] += h.inFile[f]
		}
	}
	return h
}

// prefersFirst asks the file, then its role, and then the project. With no sign at all, it is true.
func (h *habit) prefersFirst(f *varfile.File) bool {
	for _, votes := range []int{h.inFile[f], h.inRole[h.project.RoleOf(f)], h.inProject} {
		if votes != 0 {
			return votes > 0
		}
	}
	return true
}

func voteOnFullNames(task *ansible.Task) int {
	switch {
	case task.ModuleKey == nil || task.IsSet():
		return 0
	case strings.HasPrefix(task.ModuleKey.Value, builtinPrefix):
		return 1
	case task.ModuleKey.Value == task.Module && !strings.Contains(task.Module, "."):
		return -1
	}
	return 0
}

// moduleName spells one of Ansible's own modules for a file.
func (c *compiler) moduleName(f *varfile.File, module string) string {
	if c.fullNames == nil {
		c.fullNames = habitOf(c.Project, voteOnFullNames)
		c.shadowed = pluginNames(c.Project)
	}
	if c.fullNames.prefersFirst(f) || c.shadowed[module] {
		return builtinPrefix + module
	}
	return module
}

// pluginNames holds the names of the project's modules and actions, which a short name would find first.
func pluginNames(project *ansible.Project) map[string]bool {
	names := map[string]bool{}
	for _, path := range project.Paths {
		folder := filepath.Base(filepath.Dir(path))
		if extension := filepath.Ext(path); extension == ".py" || folder == "library" {
			names[strings.TrimSuffix(filepath.Base(path), extension)] = true
		}
	}
	return names
}

// listIndent returns the blanks before the dashes of a new list under a key of a mapping. Some authors indent those
// by a step, and some not at all.
func listIndent(e *source.Editor, mapping *yaml.Node, step string) string {
	for at := mapping; at != nil; at = e.Parent(at) {
		if at.Kind != yaml.MappingNode || e.InFlow(at) {
			continue
		}
		for _, value := range at.Content {
			if value.Kind != yaml.SequenceNode || e.InFlow(value) {
				continue
			}
			if e.Indent(value) == e.Indent(at) {
				return e.Indent(mapping)
			}
			return e.Indent(mapping) + step
		}
	}
	return e.Indent(mapping) + step
}

// A scalar is a value that compile writes into YAML.
type scalar struct {
	text string
	// isText is false for null, a boolean or a number.
	isText bool
	// doubleQuoted is set if the lookup that it comes from stands in double quotes.
	doubleQuoted bool
}

// spell takes no quotes where the lookup had no double ones and YAML needs none.
func (s scalar) spell(inFlow bool) string {
	quoted := source.Quote(s.text)
	needsNoEscape := !strings.ContainsAny(s.text, `"\`) && (quoted == s.text || quoted == `"`+s.text+`"`)
	// With one of these signs, a plain scalar is neither a number nor a date.
	staysText := strings.ContainsAny(s.text, "{[?")
	switch {
	case !s.isText:
		return s.text
	case s.doubleQuoted && needsNoEscape:
		return `"` + s.text + `"`
	case s.doubleQuoted || quoted == s.text:
		return quoted
	case staysText && source.QuoteLine(s.text, inFlow) == s.text:
		return s.text
	case needsNoEscape && !strings.Contains(s.text, "'"):
		return "'" + s.text + "'"
	}
	return quoted
}

// addedBooleans are the keys that rewrite adds or repeats, which say nothing of the author's habits.
var addedBooleans = []string{"scoped", "public", "cacheable"}

// booleanIn spells a boolean as most in a file are.
func booleanIn(f *varfile.File, value bool) string {
	votes := 0
	scalars := source.Scalars(f.Root())
	for i, n := range scalars {
		switch {
		case n.Style != 0:
		case i > 0 && slices.Contains(addedBooleans, scalars[i-1].Value):
		case slices.Contains([]string{"yes", "no"}, n.Value):
			votes++
		case slices.Contains([]string{"true", "false"}, n.Value):
			votes--
		}
	}
	if votes > 0 {
		return map[bool]string{true: "yes", false: "no"}[value]
	}
	return map[bool]string{true: "true", false: "false"}[value]
}
