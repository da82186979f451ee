package assist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A ring is a part of a project, seen from a line of one file.
type ring int

// The rings, nearest first.
const (
	inTask ring = iota
	inFile
	inRole
	inInventory
	inProject
)

// A distance orders definitions for completion.
type distance struct {
	ring  ring
	lines int
}

func (d distance) compare(other distance) int {
	return cmp.Or(cmp.Compare(d.ring, other.ring), cmp.Compare(d.lines, other.lines))
}

// The surroundings of a line.
type surroundings struct {
	*ansibleFile
	line int
	role *ansible.Role
	// tasks holds the task at the line, or those that render the file.
	tasks []*ansible.Task
}

func (a *ansibleFile) surroundingsOf(line int) surroundings {
	s := surroundings{ansibleFile: a, line: line, role: a.index.RoleOf(a.file)}
	for _, task := range a.index.TasksIn(a.file) {
		if task.Node.Line <= line && (s.tasks == nil || s.tasks[0].Node.Line <= task.Node.Line) {
			s.tasks = []*ansible.Task{task}
		}
	}
	for _, step := range a.index.StepsOfSite(&ansible.Site{File: a.file, Form: ansible.WholeFile}) {
		if step.Task != nil && !slices.Contains(s.tasks, step.Task) {
			s.tasks = append(s.tasks, step.Task)
		}
	}
	return s
}

func (s surroundings) distanceOf(v *varfile.Var) distance {
	owns := func(task *ansible.Task) bool {
		isItem := v.File == task.File && v.Line == task.Node.Line && slices.Contains(task.LoopVars(), v.Name)
		return isItem || task.Vars.Get(v.Name) == v
	}
	switch {
	case slices.ContainsFunc(s.tasks, owns):
		return distance{ring: inTask}
	case v.File == s.file:
		return distance{inFile, max(v.Line-s.line, s.line-v.Line)}
	case s.role != nil && ansible.Inside(v.File.Abs, s.role.Dir):
		return distance{ring: inRole}
	case slices.ContainsFunc(s.index.InInventories(v.Name), func(c vars.Candidate) bool { return c.File == v.File }):
		return distance{ring: inInventory}
	}
	return distance{ring: inProject}
}

var bindingTag = lazy.Regexp(
	`\{%[-+]?=?\s*(?:for\s+([\w\s,()]+?)\s+in\b|set\s+([\w\s,]+?)\s*(?:=|[-+]?%\})|(endfor)\b)`,
)

// localItems lists the names that the start of the file's text sets with for and set, the latest first. It goes by the
// text, since a template that is being typed does not parse.
func (a *ansibleFile) localItems(text string) []Item {
	if a.index.Kind(a.file) != ansible.TemplateFile {
		text = lastScalar(text).text
	}
	var names []string
	var loopStarts []int
	for _, tag := range bindingTag().FindAllStringSubmatch(text, -1) {
		switch loopTargets, endsLoop := tag[1], tag[3] != ""; {
		case loopTargets != "":
			loopStarts = append(loopStarts, len(names))
			names = append(names, "loop")
		case endsLoop && len(loopStarts) > 0:
			names = names[:loopStarts[len(loopStarts)-1]]
			loopStarts = loopStarts[:len(loopStarts)-1]
		}
		names = append(names, strings.FieldsFunc(tag[1]+tag[2], func(r rune) bool { return !isNameLetter(r) })...)
	}
	slices.Reverse(names)
	return itemsOf(names, "the template's own")
}
