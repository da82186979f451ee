package golden

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// explanations answers whether a report already tells of a change to a piece of a file.
type explanations struct {
	*Report
	// These hold the files that changes are reported from.
	rendered, taskFiles, valueFiles map[string]bool
	// variables holds those that changed or may have, and arguments all that changed in any task.
	variables, arguments map[string]bool
	// ofTask holds the arguments that changed in each task, and goneTasks the names of those that are gone.
	ofTask    map[store.Place][]string
	goneTasks map[string]bool
}

func newExplanations(r *Report) *explanations {
	e := &explanations{
		Report:     r,
		rendered:   map[string]bool{},
		taskFiles:  map[string]bool{},
		valueFiles: map[string]bool{},
		variables:  map[string]bool{},
		arguments:  map[string]bool{},
		ofTask:     map[store.Place][]string{},
		goneTasks:  map[string]bool{},
	}
	for _, change := range r.Files {
		e.rendered[change.Source] = true
	}
	for _, change := range r.Tasks {
		place := store.Place{File: change.File, Line: change.Line}
		// A keyword that is a mapping is reported key by key, as (environment.PATH).
		if keyword, _, nested := strings.Cut(change.Argument, "."); nested {
			if strings.HasPrefix(keyword, "(") {
				keyword += ")"
			}
			change.Argument = keyword
		}
		e.ofTask[place] = append(e.ofTask[place], change.Argument)
		e.taskFiles[change.File] = true
		e.arguments[change.Argument] = true
		if change.Line == 0 {
			e.goneTasks[withoutTags(change.Name)] = true
		}
	}
	for _, change := range r.Values {
		e.valueFiles[change.File] = true
		e.variables[strings.Trim(store.Variable(change.Name), `"'`)] = true
	}
	return e
}

// withoutTags keeps of a name what comes before its first tag, however that is shown.
func withoutTags(name string) string {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "…", "{"), "{")
	return strings.Join(strings.Fields(name), " ")
}

// showsAny reports whether a diff, or the new value of an argument or variable, has one of some texts.
func (e *explanations) showsAny(texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return slices.ContainsFunc(e.Files, func(c FileChange) bool { return strings.Contains(c.Diff, text) }) ||
			slices.ContainsFunc(e.Tasks, func(c TaskChange) bool { return strings.Contains(c.After, text) })
	})
}

func isPlay(p store.Piece) bool { return p.Label == "play" || strings.HasPrefix(p.Label, "play ") }

func (e *explanations) explainsNew(file string, p store.Piece) bool {
	if p.Holder {
		return e.arguments[TaskRuns] || isPlay(p) && len(e.Hosts) > 0
	}
	return e.setsReported(p) || p.Line > 0 && len(e.ofTask[store.Place{File: file, Line: p.Line}]) > 0
}

func (e *explanations) explainsGone(p store.Piece) bool {
	kind, name, _ := strings.Cut(p.Label, " ")
	if isPlay(p) && len(e.Hosts) > 0 {
		return true
	}
	if kind == "play" || kind == "role" || kind == "block" || kind == "include" {
		return len(e.goneTasks) > 0 || e.arguments[TaskRuns]
	}
	return e.goneTasks[withoutTags(name)] || e.setsReported(p)
}

// setsReported reports whether a task only defines variables, and the report has their values. A load has no arguments
// here, since its variables are its file's.
func (e *explanations) setsReported(p store.Piece) bool {
	for key := range p.Digests {
		if name, isArgument := strings.CutPrefix(key, store.ArgumentPrefix); isArgument && !e.variables[name] {
			return false
		}
	}
	return p.Digests[store.ModuleKey] == digest.Text(digest.SetModule) && len(e.Values) > 0
}

// explainsKey is for a keyword or argument of a play or task that is on both sides.
func (e *explanations) explainsKey(file string, p store.Piece, key string) bool {
	own := e.ofTask[store.Place{File: file, Line: p.Line}]
	// What is written on a play, block, role or include is reported for the tasks in it.
	has := func(argument string) bool { return slices.Contains(own, argument) || p.Holder && e.arguments[argument] }
	// A no_log that comes or goes keeps the arguments from being compared, so it accounts for none.
	actsOtherwise := len(own) > 0 && !slices.Contains(own, noLogKeyword)
	hasEffect := actsOtherwise || len(e.Files) > 0 || p.Holder && len(e.Tasks)+len(e.Values) > 0
	argument, isArgument := strings.CutPrefix(key, store.ArgumentPrefix)
	switch {
	case key == "hosts":
		return len(e.Hosts) > 0
	case strings.HasPrefix(key, store.VariablePrefix), strings.HasPrefix(key, store.LoadPrefix):
		return len(e.Hosts) > 0 // they have keys only while their play has no hosts
	case key == store.ConnectionKey:
		return false
	case key == store.LoadKey:
		return len(e.Values) > 0
	case key == "when":
		return has(TaskRuns)
	case key == store.ModuleKey:
		return has(TaskModule)
	case key == store.PlaceKey:
		return false
	case key == "vars" || key == "loop" || strings.HasPrefix(key, "with_"):
		return hasEffect
	case !isArgument:
		return has("("+key+")") || p.Holder && e.variables[key]
	case p.Holder:
		return e.arguments[TaskRuns] || has(argument)
	case argument == "content":
		return e.rendered[file] || has(argument)
	case argument == "src" || argument == "dest":
		return len(e.Files) > 0 || has(argument)
	}
	return has(argument) || has(TaskModule) || e.variables[argument] || argument == "" && actsOtherwise
}
