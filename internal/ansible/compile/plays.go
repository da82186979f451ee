package compile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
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
	for _, f := range c.Project.Files() {
		if strings.Contains(f.Text, staticTag) && f.Root() != nil {
			c.checkStatic(f, f.Root())
		}
	}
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
	var fromVars []item
	for _, v := range play.Vars.All() {
		names, loads := c.Project.Lookup(v.Value, scoped.VarsFileLookup)
		question, asks := c.Project.Lookup(v.Value, scoped.PromptLookup)
		switch {
		case loads:
			fromVars = append(fromVars, c.varsFile(v, names))
		case asks:
			fromVars = append(fromVars, c.prompt(v, question))
		case len(c.Plays[play]) > 0 && c.Plays[play][0].PassesOn[v.Name]:
			c.consume(v.File, v.Value)
			fromVars = append(fromVars, item{keyword: "vars_files", from: v})
		case v.Value.Tag == staticTag && v.Value.Kind == yaml.ScalarNode:
			c.compileStatic(play, v)
		}
	}
	c.playEdits = append(c.playEdits, func() {
		marked := source.Get(play.Node, "scoped") != nil || source.Get(play.Node, ansible.InstalledRolesKey) != nil
		if len(fromVars)+len(c.preTasks[play]) == 0 && !marked {
			return
		}
		if !c.checkOwnLists(play, fromVars) {
			return
		}
		c.restructure(play.Book.File, func(e *source.Editor) {
			var preTasks []item
			for _, task := range c.preTasks[play] {
				text := task(e)
				preTasks = append(preTasks, item{keyword: "pre_tasks", flow: text, block: []string{text}})
			}
			slices.SortFunc(preTasks, func(a, b item) int { return strings.Compare(a.flow, b.flow) })
			writePlay(e, play, fromVars, preTasks)
		})
	})
}

// checkOwnLists reports whether the lists that a play's items go into are written out in it, for it alone.
func (c *compiler) checkOwnLists(play *ansible.Play, fromVars []item) bool {
	var keywords []string
	for _, list := range byKeyword(fromVars) {
		keywords = append(keywords, list[0].keyword)
	}
	if len(c.preTasks[play]) > 0 {
		keywords = append(keywords, "pre_tasks")
	}
	for _, keyword := range keywords {
		list := source.Get(play.Node, keyword)
		_, written := source.Key(play.Node, keyword)
		// The tasks that compile adds only set names of its own, which another play does not read.
		isLent := list != nil && list.Anchor != "" && keyword != "pre_tasks"
		if written != list || isLent {
			const message = "compile must add to this play's %s, which it shares through an anchor; write the list out"
			c.fail(play.Book.File, play.Node, message, keyword)
			return false
		}
	}
	return true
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
	c.noteHelper(v.File, v.Value, "a task at the start of the play evaluates this !static value, as "+hidden)
	module := c.moduleName(v.File, "set_fact")
	c.addPreTask(play, func(e *source.Editor) string {
		return fmt.Sprintf(
			`{name: "Evaluate static value %03d, %s", %s: {%s: %s}, run_once: true, tags: always}`,
			v.Line,
			v.Name,
			module,
			hidden,
			source.Quote(e.Value(v.Value).Value),
		)
	})
}
