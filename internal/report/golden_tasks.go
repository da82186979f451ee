package report

import (
	"strings"

	"github.com/varmigrate/varmigrate/golden"
)

// A task is what the changes of one task or handler have in common.
type task struct {
	file, name string
	line       int
}

func taskOf(t golden.TaskChange) task              { return task{t.File, t.Name, t.Line} }
func whereOfTask(t golden.TaskChange) golden.Where { return t.Where }

const noSuchTask = "(no such task)"

func (g goldenText) taskEntry(changes []golden.TaskChange) entry {
	first := changes[0]
	lines := entry{placed(first.File, first.Line) + ": " + first.Name}
	if first.Handler {
		lines[0] += " (handler)"
	}
	// The hosts are named once if all the changes have the same.
	whereText := func(changes []golden.TaskChange) string {
		at := mapped(changes, whereOfTask)
		return onHosts(at) + g.within(at)
	}
	change := func(t golden.TaskChange) [3]string { return [3]string{t.Argument, t.Before, t.After} }
	wheres := mapped(grouped(changes, change), whereText)
	if len(wheres) > 1 && len(withoutRepeats(wheres)) == 1 {
		lines[0] += "," + wheres[0]
		whereText = func([]golden.TaskChange) string { return "" }
	}
	argumentOf := func(t golden.TaskChange) string { return t.Argument }
	step := func(t golden.TaskChange) [2]string { return [2]string{t.Before, t.After} }
	for _, argument := range grouped(changes, argumentOf) {
		lines = append(lines, variants(grouped(argument, step), whereOfTask, func(alike []golden.TaskChange) []string {
			return []string{strings.TrimSuffix("  "+taskStep(alike[0])+whereText(alike), ",")}
		})...)
	}
	for _, condition := range g.conditions[taskOf(first)] {
		lines = append(lines, "  when:")
		lines = append(lines, editLines(condition, "    ")...)
	}
	return lines
}

func taskStep(t golden.TaskChange) string {
	before, after := excerpts(t.Before, t.After)
	if t.Argument == golden.TaskRuns {
		switch {
		case t.Before == noSuchTask && t.After == "yes":
			return "is new, and runs"
		case t.Before == noSuchTask && strings.HasPrefix(t.After, "if "):
			return "is new, and runs " + after + ","
		case t.After == noSuchTask:
			return "is gone"
		case t.Before == "no" && t.After == "yes":
			return "starts running"
		case t.Before == "yes" && t.After == "no":
			return "stops running"
		}
	}
	if t.Before == noSuchTask && t.Argument != golden.TaskRuns {
		return t.Argument + ": " + after
	}
	return t.Argument + ": " + before + " -> " + after
}
