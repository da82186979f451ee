package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var publicArgument = lazy.Regexp(`\s+public=\w+|\bpublic=\w+\s+`)

// compileRoleCalls takes public out where stock Ansible does without it.
func (c *compiler) compileRoleCalls() {
	// The key is a parameter to stock Ansible, which is harmless unless the roles read one of that name.
	keepInEntries := slices.ContainsFunc(c.Reads, func(read *reach.Read) bool { return read.Name == "public" })
	keepInImports := c.Project.Release.Has(release.ImportRolePublic) && !c.importsArePublic()
	done := map[*yaml.Node]bool{}
	for _, f := range c.Project.Files() {
		for _, task := range c.Project.TasksIn(f) {
			switch {
			case task.Arg("public") == nil || done[task.Node] || done[task.ModuleValue]:
			case task.Module == ansible.RoleModule && task.Params.Get("public") == nil && !keepInEntries &&
				!c.callsAbsentRole(task):
				done[task.Node] = true
				c.compileRoleEntry(task)
			case task.Module == "import_role" && !keepInImports && ansible.IsTrue(task.Arg("public")) &&
				(c.Project.Owns(f) && !c.isInstalled(task) || !c.Project.Release.Has(release.ImportRolePublic)):
				done[task.ModuleValue] = true
				c.restructure(f, func(e *source.Editor) { removePublicArgument(e, task.ModuleValue) })
			}
		}
	}
}

// importsArePublic reports whether the project is scoped, and import_role needs no public: true once it is compiled.
func (c *compiler) importsArePublic() bool {
	return c.Project.HoldsScopedSource() && !slices.ContainsFunc(c.Project.Playbooks, func(book *ansible.Playbook) bool {
		private := c.Project.Config(book.Dir).PrivateRoleVars
		return private != nil && *private
	})
}

// isInstalled reports whether a task is in a role that is not the project's to change.
func (c *compiler) isInstalled(task *ansible.Task) bool {
	role := c.Project.RoleOf(task.File)
	return role != nil && role.Installed()
}

// callsAbsentRole reports whether a role is not in the project, and so may read any of its parameters.
func (c *compiler) callsAbsentRole(task *ansible.Task) bool {
	return slices.ContainsFunc(c.Steps[task], func(step *plan.Step) bool { return step.Unread != "" })
}

func removePublicArgument(e *source.Editor, args *yaml.Node) {
	if args.Kind == yaml.ScalarNode {
		e.Replace(args, publicArgument().ReplaceAllString(e.Spelling(args), ""))
	} else if key, _ := source.Key(args, "public"); key != nil {
		e.RemoveEntries(args, key)
	}
}

func (c *compiler) compileRoleEntry(task *ansible.Task) {
	entry := task.Node
	key, _ := source.Key(entry, "public")
	if key == nil {
		return
	}
	// Authors list a play's roles and a role's dependencies in different ways.
	kind := c.Project.Kind(task.File)
	if c.bareRoles[kind] == nil {
		c.bareRoles[kind] = habitOf(c.Project, func(task *ansible.Task) int {
			if task.Module != ansible.RoleModule || c.Project.Kind(task.File) != kind {
				return 0
			}
			return voteOnBareRoles(task.Node)
		})
	}
	usual := c.bareRoles[kind].prefersFirst(task.File)
	c.restructure(task.File, func(e *source.Editor) {
		roleKey, name := source.Key(entry, "role")
		// Ansible takes a bare name with a comma for an old form of requirement.
		mayBeBare := len(entry.Content) == 4 && roleKey == entry.Content[0] && entry.Anchor == "" &&
			name.Kind == yaml.ScalarNode && name.Line == roleKey.Line && !strings.Contains(name.Value, ",") &&
			e.InFlow(entry) == e.InFlow(e.Parent(entry))
		switch {
		case !mayBeBare || !prefersBareRoles(e.Parent(entry), usual):
			e.RemoveEntries(entry, key)
		case e.InFlow(entry):
			e.Replace(entry, e.Spelling(name))
		default:
			start, _ := e.Extent(roleKey)
			end, _ := e.Extent(name)
			e.Drop(roleKey)
			e.Splice(start, end, "")
			e.RemoveEntries(entry, key)
		}
	})
}

// voteOnBareRoles compares "- web" with "- role: web".
func voteOnBareRoles(entry *yaml.Node) int {
	switch {
	case entry.Kind == yaml.ScalarNode:
		return 1
	case len(entry.Content) == 2 && entry.Style&yaml.FlowStyle == 0:
		return -1
	}
	return 0
}

// prefersBareRoles asks the other entries of a list before it takes what is usual.
func prefersBareRoles(list *yaml.Node, usual bool) bool {
	votes := 0
	for _, entry := range source.Items(list) {
		votes += voteOnBareRoles(entry)
	}
	return votes > 0 || votes == 0 && usual
}
