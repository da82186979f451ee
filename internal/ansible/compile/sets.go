package compile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
)

func (c *compiler) compileSets() {
	done := map[*yaml.Node]bool{}
	for _, f := range c.Project.Files() {
		for _, task := range c.Project.TasksIn(f) {
			if !task.IsSet() || done[task.ModuleKey] {
				continue
			}
			done[task.ModuleKey] = true
			errors := len(c.Errors)
			c.checkSet(task)
			if len(c.Errors) == errors {
				c.compileSet(task)
			}
		}
	}
}

func (c *compiler) compileSet(task *ansible.Task) {
	assignments := task.Assignments()
	if args, ok := c.Project.Lookup(assignments[0].Value, scoped.VarsFileLookup); ok && assignments[0].Lazy {
		c.compileTaskLoad(task, assignments[0].Value, args)
		return
	}
	var values []func(*source.Editor) string
	for _, a := range assignments {
		values = append(values, c.valueOf(task, a))
	}
	c.restructure(task.File, func(e *source.Editor) {
		if assignments[0].Lazy {
			c.writeLazy(e, task, values)
		} else {
			writeSetFact(e, task, values)
		}
	})
}

// nameOf spells the name that an assignment sets, as a key.
func nameOf(e *source.Editor, task *ansible.Task, a ansible.Assignment) string {
	return source.Quote(compiledText(e, task, a, "varname"))
}

// compiledText returns one of an entry's scalars, with its tags in Jinja.
func compiledText(e *source.Editor, task *ansible.Task, a ansible.Assignment, key string) string {
	if task.ModuleValue.Kind != yaml.ScalarNode {
		return e.Value(a.Entry.Get(key).Value).Value
	}
	args, _ := keyvalue.Split(e.Value(task.ModuleValue).Value, false)
	return args[slices.IndexFunc(args, func(arg keyvalue.Argument) bool { return arg.Key == key })].Value
}

// writeSetFact keeps each value on its line.
func writeSetFact(e *source.Editor, task *ansible.Task, values []func(*source.Editor) string) {
	args := task.ModuleValue
	assignments := task.Assignments()
	flow := e.InFlow(args) || args.Kind == yaml.ScalarNode
	indent := e.Indent(task.Node) + "  "
	first := args
	if items := source.Items(args); len(items) > 0 {
		first = items[0]
	}
	if !flow && !e.InFlow(first) {
		indent = e.Indent(first)
	}
	var entries []string
	line := task.ModuleKey.Line
	for i, a := range assignments {
		entry := nameOf(e, task, a) + ":" + values[i](e)
		if breaks := max(1, a.Entry.Get("value").Line-line); !flow {
			entry = strings.Repeat("\n", breaks) + indent + entry
		}
		entries = append(entries, entry)
		line = line + strings.Count(entry, "\n")
	}
	if assignments[0].Entry.Get("cacheable") != nil {
		entry := "cacheable: " + source.Quote(compiledText(e, task, assignments[0], "cacheable"))
		if !flow {
			entry = "\n" + indent + entry
		}
		entries = append(entries, entry)
	}
	text := strings.Join(entries, "")
	if flow {
		text = " {" + strings.Join(entries, ", ") + "}"
	}
	e.Replace(task.ModuleKey, "ansible.builtin.set_fact")
	_, end := e.Extent(args)
	e.DropExcept(args, assignments[0].Value)
	e.Splice(e.AfterColon(task.ModuleKey), end, text)
}

// writeLazy moves the values to a file of their own, since include_vars evaluates nothing.
func (c *compiler) writeLazy(e *source.Editor, task *ansible.Task, values []func(*source.Editor) string) {
	var text strings.Builder
	for i, a := range task.Assignments() {
		text.WriteString(nameOf(e, task, a) + ":" + values[i](e) + "\n")
	}
	name := fmt.Sprintf(
		"%s.lazy-%d-%d.yml",
		strings.TrimSuffix(filepath.Base(task.File.Abs), filepath.Ext(task.File.Abs)),
		task.ModuleKey.Line,
		task.ModuleKey.Column,
	)
	if _, err := source.ParseYAML(source.New(name, text.String())); err != nil {
		c.fail(task.File, task.ModuleKey, "a lazy value must stand alone, without an alias")
	}
	c.texts[filepath.Join(filepath.Dir(task.File.Abs), name)] = text.String()
	replaceModule(e, task, "ansible.builtin.include_vars", "{file: "+source.Quote(name)+"}")
}

// replaceModule gives a task another module, its arguments on one line, and further keywords.
func replaceModule(e *source.Editor, task *ansible.Task, module, args string, keywords ...string) {
	separator := ", "
	if !e.InFlow(task.Node) {
		separator = "\n" + e.Indent(task.Node)
	}
	_, end := e.Extent(task.ModuleValue)
	e.Replace(task.ModuleKey, module)
	e.Drop(task.ModuleValue)
	e.Splice(e.AfterColon(task.ModuleKey), end, " "+strings.Join(append([]string{args}, keywords...), separator))
}
