package compile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const staticTag = "!static"

func (c *compiler) compilePlays() {
	for _, book := range c.Project.Playbooks {
		for _, play := range book.Plays {
			if play.Import == nil {
				c.compilePlay(play)
			}
		}
	}
	// The key is a parameter to stock Ansible, which is harmless unless the roles read one of that name.
	keepPublic := slices.ContainsFunc(c.Reads, func(read *reach.Read) bool { return read.Name == "public" })
	for _, f := range c.Project.Files() {
		for _, task := range c.Project.TasksIn(f) {
			var key *yaml.Node
			switch {
			case task.Module == ansible.RoleModule && task.Params.Get("public") == nil && !keepPublic &&
				!c.callsAbsentRole(task):
				key, _ = source.Key(task.Node, "public")
			case task.Module == "import_role" && !c.Project.Release.Has(release.ImportRolePublic) &&
				ansible.IsTrue(task.Arg("public")):
				key, _ = source.Key(task.ModuleValue, "public")
			}
			if key != nil {
				c.restructure(f, func(e *source.Editor) { e.Remove(key) })
			}
		}
		if strings.Contains(f.Text, staticTag) && f.Root() != nil {
			c.checkStatic(f, f.Root())
		}
	}
}

// callsAbsentRole reports whether a role is not in the project, and so may read any of its parameters.
func (c *compiler) callsAbsentRole(task *ansible.Task) bool {
	return slices.ContainsFunc(c.Steps[task], func(step *plan.Step) bool { return step.Unread != "" })
}

func (c *compiler) checkStatic(f *varfile.File, n *yaml.Node) {
	if n.Tag == staticTag && !c.static[n] {
		c.fail(f, n, "!static is for a text that is the whole value of one of a play's vars")
	}
	for _, child := range n.Content {
		c.checkStatic(f, child)
	}
}

func (c *compiler) compilePlay(play *ansible.Play) {
	added := map[string][]string{}
	var removed []*varfile.Var
	for _, v := range play.Vars.All() {
		names, loads := c.Project.Lookup(v.Value, scoped.VarsFileLookup)
		question, asks := c.Project.Lookup(v.Value, scoped.PromptLookup)
		switch {
		case loads:
			entry := c.fileNames(v.File, v.Value, names)
			if len(entry) > 1 {
				entry = []string{flowList(entry)}
			}
			added["vars_files"] = append(added["vars_files"], entry[0])
		case asks:
			added["vars_prompt"] = append(added["vars_prompt"], c.prompt(v, question))
		case len(c.Plays[play]) > 0 && c.Plays[play][0].PassesOn[v.Name]:
			c.consume(v.File, v.Value)
		default:
			if v.Value.Tag == staticTag && v.Value.Kind == yaml.ScalarNode {
				c.compileStatic(play, v)
			}
			continue
		}
		removed = append(removed, v)
	}
	c.playEdits = append(c.playEdits, func() {
		marked := source.Get(play.Node, "scoped") != nil || source.Get(play.Node, ansible.InstalledRolesKey) != nil
		if len(removed)+len(c.preTasks[play]) == 0 && !marked {
			return
		}
		c.restructure(play.Book.File, func(e *source.Editor) {
			for _, task := range c.preTasks[play] {
				added["pre_tasks"] = append(added["pre_tasks"], task(e))
			}
			slices.Sort(added["pre_tasks"])
			writePlay(e, play, removed, added)
		})
	})
}

// writePlay puts what is added on the lines of what is removed, where it can, so that later lines keep their numbers.
func writePlay(e *source.Editor, play *ansible.Play, removed []*varfile.Var, added map[string][]string) {
	var free, other []*yaml.Node
	if key, _ := source.Key(play.Node, "scoped"); key != nil {
		free = append(free, key)
	}
	if key, _ := source.Key(play.Node, ansible.InstalledRolesKey); key != nil {
		other = append(other, key)
	}
	all := play.Vars.All()
	prepended := 0
	for i, v := range removed {
		key := e.KeyAt(v.Name, v.Line, v.Value)
		// Only the last of the vars can give their lines to keys of the play, and only while no twin is to follow them.
		if all[len(all)-len(removed)+i] == v && !e.InFlow(key) && !e.Extended(e.Parent(key)) {
			free = append(free, key)
		} else {
			other = append(other, key)
		}
	}
	for _, keyword := range []string{"vars_files", "vars_prompt", "pre_tasks"} {
		key, list := source.Key(play.Node, keyword)
		switch entry := keyword + ": " + flowList(added[keyword]); {
		case len(added[keyword]) == 0:
		case key != nil && list.Kind == yaml.SequenceNode && len(list.Content) > 0:
			for _, item := range added[keyword] {
				e.Prepend(list, item)
				prepended++
			}
		case key != nil && list.Kind == yaml.ScalarNode && list.Tag != "!!null":
			e.Replace(list, flowList(append(added[keyword], source.Quote(e.Value(list).Value))))
		case key != nil:
			e.ReplaceEntry(key, entry)
		case len(free) > 0 && !e.InFlow(play.Node):
			e.Outdent(free[0], play.Node, entry)
			free = free[1:]
		default:
			e.Add(play.Node, nil, entry)
		}
	}
	for _, key := range slices.Backward(append(free, other...)) {
		e.KeepLines = prepended <= 0
		e.Remove(key)
		prepended--
	}
	e.KeepLines = true
}

// compileStatic has a task work the value out once, under a name of its own, so that the play's variable keeps its
// level.
func (c *compiler) compileStatic(play *ansible.Play, v *varfile.Var) {
	c.static[v.Value] = true
	read := c.dependsOn(v.File, v.Value, map[*yaml.Node]bool{}, scoped.Host)
	for _, direct := range c.ReadsInValue(v.File, v.Value) {
		if strings.HasPrefix(direct.Name, "inventory_hostname") || direct.Name == "group_names" {
			read = direct
		}
	}
	if read != nil {
		c.failAt(
			read.Site,
			read.Node.Range(),
			"a !static value is the same for every host, so it may not read Host, as %s may",
			read.Name,
		)
	}
	if source.Get(play.Node, "serial") != nil {
		c.fail(
			v.File,
			v.Value,
			"a !static value would be evaluated again for each batch of serial; set it in an earlier play",
		)
	}
	hidden := fmt.Sprintf("%s__static_%d", v.Name, len(c.static))
	c.restructure(v.File, func(e *source.Editor) { e.Replace(v.Value, `"{{ `+hidden+` }}"`) })
	c.addPreTask(play, func(e *source.Editor) string {
		return fmt.Sprintf(
			`{name: "Evaluate static value %03d, %s", ansible.builtin.set_fact: {%s: %s}, run_once: true, tags: always}`,
			v.Line,
			v.Name,
			hidden,
			source.Quote(e.Value(v.Value).Value),
		)
	})
}
