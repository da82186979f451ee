package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// oneWord matches a file's name that Ansible would not split as key=value.
var oneWord = lazy.Regexp(`^(?:[\w./@+-]|\{\{[^{}\\=]*\}\})+$`)

// compileTaskLoad turns a set that loads a file into include_vars.
func (c *compiler) compileTaskLoad(task *ansible.Task, value *yaml.Node, args []ast.Node) {
	names := c.fileNames(task.File, value, args)
	if len(names) > 1 && (task.Loops() || task.Keyword("loop_control") != nil) {
		c.fail(task.File, value, "a lookup with several names cannot be in a loop")
	}
	module := c.moduleName(task.File, "include_vars")
	if len(names) == 1 {
		c.restructure(task.File, func(e *source.Editor) { writeLoad(e, task, module, names[0], nil) })
		return
	}
	loopVar := "item"
	if c.needsItem(task) {
		loopVar = "vars_file__found"
	}
	c.restructure(task.File, func(e *source.Editor) {
		keywords := []string{"with_first_found:" + listOfNames(e, task, names)}
		if loopVar != "item" {
			keywords = append(keywords, "loop_control: {loop_var: "+loopVar+"}")
		}
		writeLoad(e, task, module, scalar{text: "{{ " + loopVar + " }}", isText: true, doubleQuoted: true}, keywords)
	})
}

// needsItem reports whether a loop around a task, or anything else that it reads, may have a variable called item.
func (c *compiler) needsItem(task *ansible.Task) bool {
	isInLoop := func(step *plan.Step) bool {
		for ; step != nil; step = step.Parent {
			if step.Task != nil && slices.Contains(step.Task.LoopVars(), "item") {
				return true
			}
		}
		return false
	}
	mentionsItem := func(n *yaml.Node) bool { return strings.Contains(n.Value, "item") }
	return len(c.Definitions["item"]) > 0 || slices.ContainsFunc(c.Steps[task], isInLoop) ||
		slices.ContainsFunc(source.Scalars(task.Node), mentionsItem)
}

func listOfNames(e *source.Editor, task *ansible.Task, names []scalar) string {
	holder := e.Parent(task.ModuleKey)
	if e.InFlow(holder) {
		return " " + flowNames(names)
	}
	var list strings.Builder
	for _, name := range names {
		list.WriteString("\n" + listIndent(e, holder, "  ") + "- " + name.spell(false))
	}
	return list.String()
}

func flowNames(names []scalar) string {
	var items []string
	for _, name := range names {
		items = append(items, name.spell(true))
	}
	return flowList(items)
}

// writeLoad gives the name the key file if the set is a block, and otherwise puts it on the module's line.
func writeLoad(e *source.Editor, task *ansible.Task, module string, name scalar, keywords []string) {
	holder := e.Parent(task.ModuleKey)
	inFlow := e.InFlow(holder)
	var further strings.Builder
	for _, keyword := range keywords {
		if inFlow {
			further.WriteString(", " + keyword)
		} else {
			further.WriteString("\n" + e.Indent(holder) + keyword)
		}
	}
	e.Replace(task.ModuleKey, module)
	args := e.WrittenValue(task.ModuleKey)
	needsNoKey := oneWord().MatchString(name.text)
	if !hasBlockArguments(e, task) {
		text := name.spell(inFlow)
		if !needsNoKey {
			text = "{file: " + name.spell(true) + "}"
		}
		replaceInline(e, task, text)
		e.After(args, further.String())
		return
	}
	e.Drop(args)
	w := newArgumentWriter(e, task)
	// Only without its key does the name lose a final line feed, such as a folded variable has.
	if needsNoKey && strings.HasSuffix(name.text, "}}") && !namesFoundFile(task, name) {
		w.replaceEntries(nil)
		w.finish(" "+name.spell(false), further.String())
		return
	}
	w.replaceEntries(map[string]string{"value": "file: " + name.spell(false)})
	w.finish("", further.String())
}

// namesFoundFile reports whether a name is the path that the task's with_first_found has found.
func namesFoundFile(task *ansible.Task, name scalar) bool {
	kind, _ := task.Loop()
	return kind == "first_found" && name.text == "{{ "+task.LoopVars()[0]+" }}"
}
