package rules

// This file decides whether a variable of the environment can stand for a tag in a script, and names it.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/shell"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A scriptFixer makes the fixes of one script. Any of them can be made without the others.
type scriptFixer struct {
	site *workflowSite
	file *scriptFile
	env  *containerEnv
	// obstacle says why no tag of the script has a fix.
	obstacle string

	// own holds the tags that Argo fills in, one for each of the script's holes.
	own    []workflowTag
	script *shell.Script
	// pasting holds, by variable, the positions in own of the tags that paste it.
	pasting map[string][]int
}

func newScriptFixer(w *workflowSite, file *scriptFile) *scriptFixer {
	f := &scriptFixer{site: w, file: file, env: newContainerEnv(w), pasting: map[string][]int{}}
	f.obstacle = f.findObstacle()
	if f.obstacle != "" {
		return f
	}
	var holes []ast.Span
	for _, tag := range w.tags {
		if !argo.LooksOwn(tag.Tag) {
			continue
		}
		for _, name := range distinct(tag.pasted()) {
			f.pasting[name] = append(f.pasting[name], len(f.own))
		}
		f.own = append(f.own, tag)
		holes = append(holes, tag.Span)
	}
	f.script = shell.Read(w.Value, holes)
	return f
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (f *scriptFixer) findObstacle() string {
	w := f.site
	switch {
	case !shell.IsParsed(w.Interpreter()):
		return "the script is not for sh or bash"
	case w.standIn != nil:
		return "Helm may add to the script or to env"
	case !w.GetsEnv():
		return "the shell may not get the container's env"
	case w.NearUnclosed || w.hasBadTag:
		return "a tag of the template is malformed"
	case !w.IsScriptSource() && strings.Contains(w.Value, "$$"):
		return "Kubernetes turns $$ into $ before the shell reads this"
	case w.ReadOnly || f.file.isAnchored(w.Site.Scalar):
		return "an anchor shares the script"
	}
	return cmp.Or(f.env.obstacle(f.file), f.file.overlayObstacle(w.Site.Scalar))
}

// fix moves every tag that pastes a variable into env, or says why it cannot.
func (f *scriptFixer) fix(name string) (fix *check.Fix, obstacle string) {
	if f.obstacle != "" {
		return nil, f.obstacle
	}
	values := slices.Concat(f.site.Scope.Pieces(name), f.file.patchedValues())
	for _, at := range f.pasting[name] {
		if obstacle := obstacleAt(f.script.Holes[at], f.own[at], name, values); obstacle != "" {
			return nil, obstacle
		}
	}
	var edits []source.Edit
	var added []envEntry
	for _, at := range f.pasting[name] {
		entry, exists := f.entryFor(f.own[at], name)
		if !exists && !slices.Contains(added, entry) {
			added = append(added, entry)
		}
		span, text := f.script.Expansion(f.script.Holes[at], entry.name)
		edits = append(edits, source.Edit{Start: span.Start, End: span.End, Text: text})
	}
	fix = f.site.Edit(edits...)
	if fix != nil {
		fix.Restructure = func(e *source.Editor) {
			for _, entry := range added {
				f.env.add(e, entry)
			}
		}
	}
	return fix, ""
}

// entryFor gives the entry of env that holds a tag's value, and whether the container has it already.
func (f *scriptFixer) entryFor(tag workflowTag, name string) (entry envEntry, exists bool) {
	if entry, ok := f.env.holding(tag.Tag); ok && f.script != nil && f.script.OnlyReads(entry.name) {
		return entry, true
	}
	return f.env.newEntry(tag.Tag, name), false
}

var codeName = lazy.Regexp(`(?i)(args|arguments|cmds?|commands?|flags|options|opts|params|script|snippet)$`)

// obstacleAt says why a variable may not give what a tag gave in one place. values are those that the manifests show.
func obstacleAt(hole shell.Hole, tag workflowTag, name string, values []string) string {
	literals, plain := tag.literals()
	isOtherVariable := func(other string) bool { return other != name && !slices.Contains(plainFunctions, other) }
	switch {
	case hole.Obstacle != "":
		return hole.Obstacle
	case !plain || slices.ContainsFunc(tag.pasted(), isOtherVariable):
		return "the expression may write quotes or other syntax for the shell"
	case !hole.IsQuoted() && codeName().MatchString(name):
		return "by its name it holds a part of a command line, which may have quotes of its own"
	}
	for _, value := range slices.Concat(values, literals) {
		switch {
		case !hole.IsPlain(value):
			return "the manifests show a value with syntax that the shell reads here"
		case strings.Contains(value, "$(") || strings.Contains(value, "$$"):
			return "the manifests show a value with $( or $$, which Kubernetes expands in env"
		}
	}
	return ""
}

// plainFunctions add no character of the shell's syntax to a text.
var plainFunctions = []string{
	"lower", "upper", "trim", "trimPrefix", "trimSuffix", "replace", "string",
	"sprig.lower", "sprig.upper", "sprig.trim", "sprig.trimPrefix", "sprig.trimSuffix", "sprig.replace", "sprig.trunc",
	"sprig.default",
}

// literals lists the strings in a tag. It reports whether all that the tag gives comes from those and from variables.
func (tag workflowTag) literals() (texts []string, plain bool) {
	if tag.root == nil {
		return nil, true
	}
	plain = true
	ast.Walk(tag.root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.String:
			texts = append(texts, n.Value)
		case *ast.Call:
			function, _ := argo.DottedName(n.Func)
			plain = plain && slices.Contains(plainFunctions, function)
		case *ast.List, *ast.Map:
			plain = false
		}
		return true
	})
	return texts, plain
}

// advise says what the fix does, or what to do by hand and why.
func (f *scriptFixer) advise(tag workflowTag, name, obstacle string) string {
	entry, exists := f.entryFor(tag, name)
	add := fmt.Sprintf("add `env: [{name: %s, value: %q}]` and ", entry.name, check.Shorten(entry.value))
	if exists {
		add = ""
	}
	switch {
	case !shell.IsShell(f.site.Interpreter()):
		return add + "read " + entry.name + " from the environment"
	case obstacle == "":
		return add + "read $" + entry.name
	}
	return fmt.Sprintf(`%sread "$%s" where it is data; --fix does not, since %s`, add, entry.name, obstacle)
}
