package migrate

import (
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var plainRoleName = lazy.Regexp(`^[A-Za-z][\w.-]*$`)

// absentRoles lists, as YAML, the roles that a play calls and that are not there. Once such a role is copied in,
// nothing else would tell that it is written for Ansible's order.
func (m *migration) absentRoles(play *ansible.Play) []string {
	var names []string
	for _, occurrence := range m.Plays[play] {
		for _, step := range occurrence.Run.Steps[occurrence.Start.Index:occurrence.End.Index] {
			name := absentRoleOf(step)
			switch {
			case name == "" || m.Project.RequiresRole(name):
			case plainRoleName().MatchString(name):
				names = append(names, name)
			default:
				names = append(names, source.Quote(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// absentRoleOf leaves out the roles of collections, which are never the project's own.
func absentRoleOf(step *plan.Step) string {
	if step.Unread == "" || step.Calls != nil || !step.Task.CallsRole() {
		return ""
	}
	name := source.Text(step.Task.Arg("name", "role"))
	if name == "" || ansible.Templated(name) || strings.Count(path.Base(name), ".") > 1 {
		return ""
	}
	return path.Base(name)
}
