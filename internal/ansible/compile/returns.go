package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// noteReturned notes a read of out.x, where out is registered by an include_role whose role has an x.
func (c *compiler) noteReturned(read *reach.Read) {
	for _, use := range returningRoles(read) {
		key := keyAfter(read)
		has := slices.ContainsFunc(
			slices.Concat(use.Vars, use.Defaults),
			func(set *varfile.Set) bool { return set.Get(key) != nil },
		)
		if task := use.Call.Task; has && !slices.Contains(c.returned[task], key) {
			c.returned[task] = append(c.returned[task], key)
		}
	}
}

// returningRoles lists the uses of roles whose include_role registers the name that is read.
func returningRoles(read *reach.Read) []*plan.Use {
	var uses []*plan.Use
	for _, view := range read.Views {
		for _, candidate := range view.All {
			if candidate.Level == vars.Register && candidate.Step.Calls != nil {
				uses = append(uses, candidate.Step.Calls)
			}
		}
	}
	return uses
}

func keyAfter(read *reach.Read) (key string) {
	ast.Walk(read.Root, func(n ast.Node) bool {
		if owner, name, _ := tree.Keyed(n); owner == read.Node {
			key = name
		}
		return true
	})
	return key
}

// compileReturns ends each such role with a task that replaces what the include registered, when it is called from
// there.
func (c *compiler) compileReturns() {
	count := 0
	for _, f := range c.Project.Files() {
		for _, task := range c.Project.TasksIn(f) {
			if len(c.returned[task]) > 0 {
				count++
				c.compileReturn(task, fmt.Sprintf("role__returns_%d", count))
			}
		}
	}
}

func (c *compiler) compileReturn(task *ansible.Task, flag string) {
	files := c.Steps[task][0].Calls.Role.Files("tasks", source.Text(task.Arg("tasks_from")))
	if len(files) != 1 || !c.Project.Owns(files[0]) || len(source.Items(files[0].Root())) == 0 ||
		ansible.Templated(source.Text(task.Arg("name", "role"))) {
		c.fail(
			task.File,
			task.Node,
			"a role returns its variables only if its name is written out, and it has one file of tasks in the project",
		)
		return
	}
	var entries []string
	for _, key := range c.returned[task] {
		entries = append(entries, fmt.Sprintf(`%s: "{{ %[1]s }}"`, key))
	}
	c.noteHelper(task.File, task.Node, "a task at the end of "+files[0].Path+" gives the role's variables to register")
	module := c.moduleName(files[0], "set_fact")
	c.restructure(files[0], func(e *source.Editor) {
		e.Add(
			files[0].Root(),
			nil,
			fmt.Sprintf(
				"{name: Return the role's variables, %s: {%s: {%s}}, when: %s is defined, tags: always}",
				module,
				source.Text(task.Keyword("register")),
				strings.Join(entries, ", "),
				flag,
			),
		)
	})
	c.restructure(task.File, func(e *source.Editor) {
		if _, own := source.Key(task.Node, "vars"); own != nil {
			e.Add(own, nil, flag+": true")
		} else {
			e.Add(task.Node, nil, "vars: {"+flag+": true}")
		}
	})
}
