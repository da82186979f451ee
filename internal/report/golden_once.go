package report

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// One edit may change an expression, the value that it gives, and the task that sets that. JSON lists all three. This
// file picks those that a person need not read again.

// tasksUntold leaves out the arguments of set_fact that are shown as values.
func tasksUntold(r *golden.Report) []golden.TaskChange {
	type change struct{ name, before, after, home, hosts string }
	asValue := map[change]bool{}
	for _, v := range r.Values {
		asValue[change{v.Name, v.Before, v.After, store.Home(v.File), strings.Join(v.Hosts, " ")}] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t golden.TaskChange) bool {
		home := store.Home(t.File)
		return asValue[change{t.Argument, t.Before, t.After, home, strings.Join(t.Hosts, " ")}]
	})
}

// valuesUntold leaves out the text of a definition where the variable's own value changes in the same way.
func valuesUntold(r *golden.Report) []golden.ValueChange {
	own := map[[4]string]bool{}
	for _, v := range r.Values {
		own[[4]string{v.Name, v.Before, v.After, v.File}] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Values), func(v golden.ValueChange) bool {
		name, _, isText := strings.Cut(v.Name, " (as written in ")
		return isText && own[[4]string{name, v.Before, v.After, v.File}]
	})
}

// isKnown reports whether a text in a report is a whole value, so that it shows all that its expression does.
func isKnown(text string) bool {
	return text != store.Unknown && text != store.Private && !strings.Contains(text, "«unknown")
}

// effects says what the files, tasks and values of a report show already.
type effects struct {
	// templates holds the sources of diffs. values holds files and variables, and tasks is by file and name.
	templates map[string]bool
	values    map[[2]string]bool
	tasks     map[[2]string][]golden.TaskChange
}

func effectsIn(r *golden.Report) effects {
	shown := effects{map[string]bool{}, map[[2]string]bool{}, map[[2]string][]golden.TaskChange{}}
	for _, f := range r.Files {
		if f.Status != golden.FileChanged {
			shown.templates[f.Source] = true
		}
	}
	for _, v := range r.Values {
		if isKnown(v.Before) && isKnown(v.After) {
			shown.values[[2]string{v.File, store.Variable(v.Name)}] = true
		}
	}
	for _, t := range r.Tasks {
		key := [2]string{store.Home(t.File), t.Name}
		shown.tasks[key] = append(shown.tasks[key], t)
	}
	return shown
}

// expressionsUntold returns the expressions whose effect is not shown, and the conditions that go with a task's entry.
// An expression that is changed in a template stays, since a diff shows only the branches that some host takes.
func expressionsUntold(r *golden.Report) ([]golden.ExpressionChange, map[task][]golden.ExpressionChange) {
	shown := effectsIn(r)
	hasDiff := map[string]bool{}
	for _, f := range r.Files {
		hasDiff[f.Source] = true
	}
	var untold []golden.ExpressionChange
	conditions := map[task][]golden.ExpressionChange{}
	for _, e := range r.Expressions {
		owner, keys := splitLabel(e.Label)
		isNewOrGone := e.Before == "" || e.After == ""
		told := e.Label == "" && hasDiff[e.File] && (isNewOrGone || shown.templates[e.File]) ||
			shown.values[[2]string{e.File, store.Variable(e.Label)}]
		for _, t := range shown.tasks[[2]string{store.Home(e.File), owner}] {
			switch {
			case told:
			case t.Argument == golden.TaskRuns && (t.Before == noSuchTask || t.After == noSuchTask):
				told = isNewOrGone
			case t.Argument == golden.TaskRuns && keys[len(keys)-1] == "when":
				told = true
				if !strings.Contains(t.Before, e.Before) || !strings.Contains(t.After, e.After) {
					conditions[taskOf(t)] = append(conditions[taskOf(t)], e)
				}
			default:
				told = slices.Contains(keys, strings.Trim(t.Argument, "()")) && isKnown(t.Before) && isKnown(t.After)
			}
		}
		if !told {
			untold = append(untold, e)
		}
	}
	return untold, conditions
}

// splitLabel takes "Install: apt.name" apart. There is always a key, which may be empty.
func splitLabel(label string) (owner string, keys []string) {
	if at := strings.LastIndex(label, ": "); at >= 0 {
		return label[:at], strings.Split(label[at+len(": "):], ".")
	}
	return "", strings.Split(label, ".")
}
