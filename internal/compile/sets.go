package compile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/keyvalue"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// setKeys holds the keys of a set, with the values that each may have if those are fixed.
var setKeys = map[string][]string{
	"varname": nil, "value": nil, "knockout_prefix": nil, "cacheable": nil,
	"conflict": {"overwrite", "aggregate", "merge"},
	"mode":     {"static", "lazy"},
	"type":     {"str", "int", "float", "bool", "list", "dict"},
}

func (c *compiler) compileSets() {
	done := map[*yaml.Node]bool{}
	for _, f := range c.Project.Files() {
		for _, task := range c.Project.TasksIn(f) {
			if !task.IsSet() || done[task.ModuleKey] {
				continue
			}
			done[task.ModuleKey] = true
			errors := len(c.Errors)
			if c.checkSet(task); len(c.Errors) == errors {
				c.compileSet(task)
			}
		}
	}
}

func (c *compiler) checkSet(task *ansible.Task) {
	if len(task.Entries()) == 0 || task.Free != "" || task.Keyword("args") != nil {
		c.fail(task.File, task.ModuleKey, "set takes a varname and a value, or a list of such")
	}
	for _, entry := range task.Entries() {
		for _, v := range entry.All() {
			c.checkSetKey(v)
		}
		if entry.Get("varname") == nil || entry.Get("value") == nil {
			c.fail(task.File, task.ModuleKey, "each entry of set needs a varname and a value")
		}
	}
	assignments := task.Assignments()
	for i, a := range assignments {
		at := &yaml.Node{Line: a.Line, Column: a.Value.Column}
		switch first := assignments[0]; {
		case slices.ContainsFunc(assignments[:i], func(other ansible.Assignment) bool { return other.Name == a.Name }):
			c.fail(task.File, at, "%s is set twice in one task", a.Name)
		case a.Lazy != first.Lazy || cacheable(a) != cacheable(first):
			c.fail(task.File, at, "the entries of one set must agree in mode and cacheable; use two tasks")
		case a.KnockoutPrefix != "" && a.Conflict == "":
			c.fail(task.File, at, "knockout_prefix needs conflict: aggregate or merge")
		case (a.Conflict != "" || a.Lazy) && ansible.Templated(a.Name):
			c.fail(task.File, at, "a set with a conflict or mode needs a varname that is written out")
		case a.Lazy:
			c.checkLazy(task, a, at)
		}
	}
}

func cacheable(a ansible.Assignment) string {
	if v := a.Entry.Get("cacheable"); v != nil {
		return v.Value.Value
	}
	return ""
}

func (c *compiler) checkSetKey(v *varfile.Var) {
	at := &yaml.Node{Line: v.Line, Column: v.Value.Column}
	allowed, known := setKeys[v.Name]
	keys := []string{"varname", "value", "conflict", "knockout_prefix", "type", "mode", "cacheable"}
	switch near, ok := nearest.Name(v.Name, keys); {
	case !known && ok:
		c.fail(v.File, at, "set has no key %s; did you mean %s?", v.Name, near)
	case !known:
		c.fail(v.File, at, "set has no key %s; its keys are %s", v.Name, strings.Join(keys, ", "))
	case allowed != nil && !slices.Contains(allowed, v.Value.Value):
		c.fail(v.File, at, "%s must be one of %s, and not %q", v.Name, strings.Join(allowed, ", "), v.Value.Value)
	case v.Name == "knockout_prefix" && (v.Value.Value == "" || ansible.Templated(v.Value.Value)):
		c.fail(v.File, at, "knockout_prefix must be plain text")
	}
}

func (c *compiler) checkLazy(task *ansible.Task, a ansible.Assignment, at *yaml.Node) {
	_, loads := c.Project.Lookup(a.Value, scoped.VarsFileLookup)
	if a.Conflict != "" || cacheable(a) != "" || loads && (a.Type != "" || len(task.Assignments()) > 1) {
		c.fail(task.File, at, "a lazy set takes no conflict or cacheable, and one that loads a file takes nothing else")
	}
	for _, read := range c.ReadsInValue(task.File, a.Value) {
		if !loads && slices.Contains(task.LoopVars(), read.Name) {
			c.fail(task.File, at, "a lazy value is evaluated after the loop, and so cannot read %s", read.Name)
		}
	}
	for _, step := range c.Steps[task] {
		for _, earlier := range step.Play.Run.Steps[:step.Index] {
			if earlier.Task != nil && (source.Text(earlier.Task.Keyword("register")) == a.Name ||
				slices.ContainsFunc(earlier.Task.Assignments(), func(other ansible.Assignment) bool { return other.Name == a.Name && !other.Lazy })) {
				c.fail(task.File, at, "a lazy set cannot replace the static one at %s:%d; use another name", earlier.Task.File.Path, earlier.Task.Node.Line)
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
	args, assignments := task.ModuleValue, task.Assignments()
	flow := e.InFlow(args) || args.Kind == yaml.ScalarNode
	indent := e.Indent(task.Node) + "  "
	if first := append([]*yaml.Node{args}, source.Items(args)...); !flow && !e.InFlow(first[min(1, len(first)-1)]) {
		indent = e.Indent(first[min(1, len(first)-1)])
	}
	var entries []string
	line := task.ModuleKey.Line
	for i, a := range assignments {
		entry := nameOf(e, task, a) + ":" + values[i](e)
		if breaks := max(1, a.Entry.Get("value").Line-line); !flow {
			entry = strings.Repeat("\n", breaks) + indent + entry
		}
		entries, line = append(entries, entry), line+strings.Count(entry, "\n")
	}
	if option := assignments[0].Entry.Get("cacheable"); option != nil {
		entries = append(entries, map[bool]string{false: "\n" + indent}[flow]+"cacheable: "+source.Quote(compiledText(e, task, assignments[0], "cacheable")))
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
	name := fmt.Sprintf("%s.lazy-%d-%d.yml", strings.TrimSuffix(filepath.Base(task.File.Abs), filepath.Ext(task.File.Abs)), task.ModuleKey.Line, task.ModuleKey.Column)
	if _, err := source.ParseYAML(source.New(name, text.String())); err != nil {
		c.fail(task.File, task.ModuleKey, "a lazy value must stand alone, without an alias")
	}
	c.Texts[filepath.Join(filepath.Dir(task.File.Abs), name)] = text.String()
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
