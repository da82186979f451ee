package compile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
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
	if assignments[0].Lazy {
		module := c.moduleName(task.File, "include_vars")
		c.restructure(task.File, func(e *source.Editor) { c.writeLazy(e, task, module, values) })
		return
	}
	module := c.moduleName(task.File, "set_fact")
	c.restructure(task.File, func(e *source.Editor) {
		e.Replace(task.ModuleKey, module)
		writeFacts(e, task, values)
	})
}

// spellingOf spells one of an entry's scalars as its author did, if that fits anywhere on a line.
func spellingOf(e *source.Editor, task *ansible.Task, a ansible.Assignment, key string) string {
	text := compiledText(e, task, a, key)
	if task.ModuleValue.Kind == yaml.ScalarNode {
		return source.Quote(text)
	}
	written := e.Spelling(a.Entry.Get(key).Value)
	isQuoted := written == `"`+text+`"` || written == "'"+text+"'"
	if isQuoted || key == "cacheable" && written == text && !ansible.Templated(text) {
		return written
	}
	return source.Quote(text)
}

// compiledText returns one of an entry's scalars, with its tags in Jinja.
func compiledText(e *source.Editor, task *ansible.Task, a ansible.Assignment, key string) string {
	if task.ModuleValue.Kind != yaml.ScalarNode {
		return e.Value(a.Entry.Get(key).Value).Value
	}
	args, _ := keyvalue.Split(e.Value(task.ModuleValue).Value, false)
	return args[slices.IndexFunc(args, func(arg keyvalue.Argument) bool { return arg.Key == key })].Value
}

// plainLine matches the start of key=value arguments that set_fact can take in the same form.
var plainLine = lazy.Regexp(`^(["']|[>|][-+]?\s+)?varname=(\w+) value=`)

// writeFacts gives set_fact its arguments, in the layout that those of the set have.
func writeFacts(e *source.Editor, task *ansible.Task, values []func(*source.Editor) string) {
	args := e.WrittenValue(task.ModuleKey)
	assignments := task.Assignments()
	cacheable := ""
	if assignments[0].Entry.Get("cacheable") != nil {
		cacheable = "cacheable: " + spellingOf(e, task, assignments[0], "cacheable")
	}
	switch {
	case args.Kind == yaml.ScalarNode && isPlainAssignment(task) && plainLine().MatchString(e.Spelling(args)):
		e.Replace(args, plainLine().ReplaceAllString(e.Spelling(args), "$1$2="))
	case hasBlockArguments(e, task) || args.Kind == yaml.AliasNode && !e.InFlow(args):
		writeBlockOfFacts(e, task, values, cacheable)
	default:
		var entries []string
		for i, a := range assignments {
			entries = append(entries, spellingOf(e, task, a, "varname")+":"+cmp.Or(values[i](e), " "))
		}
		if cacheable != "" {
			entries = append(entries, cacheable)
		}
		replaceInline(e, task, flowMapping(entries, e.Spelling(args)))
	}
}

func isPlainAssignment(task *ansible.Task) bool {
	return !slices.ContainsFunc(task.Args.All(), func(v *varfile.Var) bool {
		return v.Name != "varname" && v.Name != "value" && v.Name != "cacheable"
	})
}

func writeBlockOfFacts(e *source.Editor, task *ansible.Task, values []func(*source.Editor) string, cacheable string) {
	w := newArgumentWriter(e, task)
	entries := writtenEntries(e, task)
	assignments := task.Assignments()
	for i, a := range assignments {
		byKey := map[string]string{"value": blockEntry(e, task, a, values[i](e), w.indent)}
		if i == len(assignments)-1 {
			byKey["cacheable"] = cacheable
		}
		if i >= len(entries) { // one alias stands for all of them
			w.write(byKey["value"])
			if byKey["cacheable"] != "" {
				w.write(cacheable)
			}
			continue
		}
		e.DropExcept(entries[i], a.Value)
		w.replaceEntry(entries[i], byKey)
	}
	w.finish("", "")
}

// blockEntry spells an assignment as an entry of a block mapping whose keys have some indentation.
func blockEntry(e *source.Editor, task *ansible.Task, a ansible.Assignment, value, indent string) string {
	if key := e.KeyAt("value", a.Entry.Get("value").Line, a.Value); key != nil { // key=value arguments have none
		value = reindented(e, value, key, indent)
	}
	return spellingOf(e, task, a, "varname") + ":" + value
}

// writeLazy moves the values to a file of their own, since include_vars evaluates nothing.
func (c *compiler) writeLazy(
	e *source.Editor,
	task *ansible.Task,
	module string,
	values []func(*source.Editor) string,
) {
	var text strings.Builder
	for i, a := range task.Assignments() {
		text.WriteString(blockEntry(e, task, a, values[i](e), "") + "\n")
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
	path := filepath.Join(filepath.Dir(task.File.Abs), name)
	c.texts[path] = text.String()
	why := task.File.ErrorAt(task.ModuleKey, "only a file that is loaded keeps the values of this set lazy")
	c.Helpers = append(c.Helpers, Helper{Why: why, Path: path, From: task.File})
	writeLoad(e, task, module, scalar{text: name, isText: true}, nil)
}
