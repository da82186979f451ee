package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An argumentWriter writes the arguments of a set anew as a block mapping, among the comments and blank lines that
// the old ones had.
type argumentWriter struct {
	e      *source.Editor
	task   *ansible.Task
	indent string
	text   strings.Builder
	// done is the offset up to which the old text has been dealt with.
	done int
	// onLine is set while the old text is on the line whose new form was written last.
	onLine bool
	// outdents is set if the new keys stand further left than the old ones.
	outdents bool
}

func newArgumentWriter(e *source.Editor, task *ansible.Task) *argumentWriter {
	w := &argumentWriter{e: e, task: task, done: e.AfterColon(task.ModuleKey), onLine: true}
	outer := e.Indent(e.Parent(task.ModuleKey))
	w.indent = outer + "  "
	if args := e.WrittenValue(task.ModuleKey); len(args.Content) > 0 && !e.InFlow(args) {
		w.outdents = args.Kind == yaml.SequenceNode
		if e.Indent(args) != outer {
			w.indent = e.Indent(args)
		}
	}
	return w
}

// writtenEntries returns the entries of a set as they stand in its text, where each may be an alias.
func writtenEntries(e *source.Editor, task *ansible.Task) []*yaml.Node {
	args := e.WrittenValue(task.ModuleKey)
	if args.Kind == yaml.SequenceNode {
		return args.Content
	}
	return []*yaml.Node{args}
}

// replaceEntry writes new arguments in place of some keys of an entry. One whose key is not written there comes last.
func (w *argumentWriter) replaceEntry(entry *yaml.Node, byKey map[string]string) {
	var written []string
	if entry.Kind != yaml.MappingNode {
		w.pass(w.e.Extent(entry))
	}
	for at := 0; entry.Kind == yaml.MappingNode && at < len(entry.Content); at += 2 {
		key := entry.Content[at]
		start, _ := w.e.Extent(key)
		w.pass(start, w.e.EntryEnd(key))
		if winner, _ := source.Key(entry, key.Value); byKey[key.Value] != "" && winner == key {
			w.write(byKey[key.Value])
			written = append(written, key.Value)
		}
	}
	for _, key := range setKeys {
		if byKey[key] != "" && !slices.Contains(written, key) {
			w.write(byKey[key])
		}
	}
}

// replaceEntries writes new arguments in place of the first entry, and none for the others.
func (w *argumentWriter) replaceEntries(byKey map[string]string) {
	for _, entry := range writtenEntries(w.e, w.task) {
		w.replaceEntry(entry, byKey)
		byKey = nil
	}
}

func (w *argumentWriter) write(argument string) {
	w.text.WriteString("\n" + w.indent + argument)
	w.onLine = true
}

// pass goes over a part of the old text, and keeps the comments and blank lines before it.
func (w *argumentWriter) pass(start, end int) {
	lines := strings.Split(strings.ReplaceAll(w.e.Between(w.done, start), "\r\n", "\n"), "\n")
	for i, line := range lines {
		lead, comment, hasComment := strings.Cut(line, "#")
		switch {
		case !hasComment && 0 < i && i < len(lines)-1 && strings.TrimSpace(line) == "":
			w.text.WriteString("\n" + line)
		case !hasComment:
		case i == 0 && w.onLine:
			w.text.WriteString(line[len(strings.TrimRight(lead, " \t")):])
		case i == 0 || strings.TrimSpace(lead) != "" || w.outdents && len(lead) > len(w.indent):
			w.text.WriteString("\n" + w.indent + "#" + comment)
		default:
			w.text.WriteString("\n" + line)
		}
	}
	w.onLine = w.onLine && len(lines) == 1
	w.done = end
}

// finish puts the arguments into the file, with a text after the module's colon and one after their last line.
func (w *argumentWriter) finish(before, after string) {
	end := w.e.LineEnd(w.e.EntryEnd(w.task.ModuleKey))
	// A comment that stays indented would become a part of a block scalar that has moved left.
	for w.outdents {
		next, found := w.e.CommentBelow(end, len(w.indent)+1)
		if !found {
			break
		}
		end = next
	}
	w.pass(end, end)
	w.e.Splice(w.e.AfterColon(w.task.ModuleKey), end, before+w.text.String()+after)
}

// reindented moves the lines after the first of a value from the column of its old key to that of the new one.
func reindented(e *source.Editor, value string, oldKey *yaml.Node, indent string) string {
	if e.InFlow(oldKey) {
		return strings.TrimRight(value, " ")
	}
	shift := len(indent) - len(e.Indent(e.Parent(oldKey)))
	lines := strings.Split(value, "\n")
	for i, line := range lines {
		blanks := len(line) - len(strings.TrimLeft(line, " "))
		if i > 0 && line != "" && line != "\r" {
			lines[i] = strings.Repeat(" ", max(0, blanks+shift)) + line[blanks:]
		}
	}
	return strings.Join(lines, "\n")
}

// hasBlockArguments reports whether a task's arguments stand on lines of their own.
func hasBlockArguments(e *source.Editor, task *ansible.Task) bool {
	args := e.WrittenValue(task.ModuleKey)
	return len(args.Content) > 0 && !e.InFlow(args)
}

// replaceInline puts a text in place of arguments that are not a block, and keeps the comments among them.
func replaceInline(e *source.Editor, task *ansible.Task, text string) {
	args := e.WrittenValue(task.ModuleKey)
	var comments strings.Builder
	if args.Kind != yaml.ScalarNode {
		for _, comment := range e.CommentsWithin(args) {
			comments.WriteString(comment + "\n" + e.Indent(e.Parent(task.ModuleKey)) + "  ")
		}
	}
	e.Replace(args, comments.String()+text)
}

// flowMapping spells entries as a flow mapping, with blanks inside its braces if a model has them.
func flowMapping(entries []string, model string) string {
	if strings.HasPrefix(model, "{ ") || strings.HasPrefix(model, "[ ") {
		return "{ " + strings.TrimRight(strings.Join(entries, ", "), " ") + " }"
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
