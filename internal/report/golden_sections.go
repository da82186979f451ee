package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
)

// A section is one kind of difference.
type section struct {
	title   string
	entries []entry
	isDiff  bool
}

// An entry is the lines about one file, task, value or the like.
type entry []string

// text makes the entry safe for a terminal. Tabs stay, since files are indented with them.
func (e entry) text() string {
	var text strings.Builder
	for _, line := range e {
		text.WriteString(strings.Join(mapped(strings.Split(line, "\t"), visible), "\t") + "\n")
	}
	return text.String()
}

// goldenText words a report.
type goldenText struct {
	*golden.Report
	// These hold the changes that no other entry tells, and conditions those that are told with their tasks.
	values         []golden.ValueChange
	tasks          []golden.TaskChange
	expressions    []golden.ExpressionChange
	conditions     map[task][]golden.ExpressionChange
	severalTargets bool
}

func newGoldenText(r *golden.Report) goldenText {
	g := goldenText{Report: r, severalTargets: len(targetsIn(places(r))) > 1}
	g.values = valuesUntold(r)
	g.tasks = tasksUntold(r)
	g.expressions, g.conditions = expressionsUntold(r)
	return g
}

func targetsIn(places []golden.Where) (targets []string) {
	for _, where := range places {
		if where.Hosts != nil {
			targets = append(targets, where.Target)
		}
	}
	return withoutRepeats(targets)
}

// within names the inventories and plays of a change, where there are others.
func (g goldenText) within(places []golden.Where) (text string) {
	switch targets := targetsIn(places); {
	case !g.severalTargets || len(targets) == 0:
	case len(targets) > 2:
		text = fmt.Sprintf(", with %s and %d more inventories", targets[0], len(targets)-1)
	default:
		text = ", with " + inWords(targets)
	}
	var plays []string
	for _, where := range places {
		plays = append(plays, where.Plays...)
	}
	switch plays = withoutRepeats(plays); {
	case len(plays) > 2:
		text += fmt.Sprintf(", in %s and %d more plays", plays[0], len(plays)-1)
	case len(plays) > 0:
		text += ", in " + strings.Join(plays, "; ")
	}
	return text
}

func placed(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// sections lists those that have entries, with what a reviewer needs most first.
func (g goldenText) sections() []section {
	missing := g.Missing
	if g.NoSnapshots { // which the summary says
		missing = nil
	}
	onePath := func(path string) entry { return entry{path} }
	all := []section{
		{title: "Files", entries: mapped(grouped(g.Files, destOf), g.fileEntry), isDiff: true},
		{title: "Tasks", entries: mapped(grouped(g.tasks, taskOf), g.taskEntry)},
		{title: "Values", entries: mapped(grouped(g.values, nameOfValue), g.valueEntry)},
		{title: "Not compared", entries: mapped(g.NotCompared, notComparedEntry)},
		{title: "Values that cannot be known, with a changed input", entries: g.unknownEntries()},
		{title: "Hosts and plays", entries: g.hostEntries()},
		{title: "Expressions", entries: mapped(grouped(g.expressions, editOf), expressionEntry)},
		{title: "New findings", entries: mapped(g.NewFindings, findingEntry)},
		{title: "Resolved findings", entries: mapped(g.ResolvedFindings, findingEntry)},
		{title: "Missing snapshots", entries: mapped(missing, onePath)},
		{title: "Stale snapshots", entries: mapped(g.Stale, onePath)},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.entries) == 0 })
}

func nameOfValue(v golden.ValueChange) string            { return v.Name }
func whereOfValue(v golden.ValueChange) golden.Where     { return v.Where }
func whereOfUnknown(v golden.UnknownChange) golden.Where { return v.Where }

func (g goldenText) valueEntry(changes []golden.ValueChange) entry {
	step := func(v golden.ValueChange) [3]string { return [3]string{v.Before, v.After, v.File} }
	return variants(grouped(changes, step), whereOfValue, func(alike []golden.ValueChange) []string {
		v := alike[0]
		at := mapped(alike, whereOfValue)
		before, after := excerpts(v.Before, v.After)
		text := v.Name + ": " + before + " -> " + after + onHosts(at) + " (" + v.File + ")" + g.within(at)
		doubted := slices.ContainsFunc(alike, func(v golden.ValueChange) bool { return !v.Certain })
		if doubted && !strings.HasPrefix(after, "(") {
			text += ", not certain"
		}
		return []string{text}
	})
}

func notComparedEntry(n golden.NotCompared) entry { return entry{n.File + ": " + n.Reason} }

// unknownEntries gives one line to an input that many values read, such as an encrypted file.
func (g goldenText) unknownEntries() (entries []entry) {
	firstInput := func(v golden.UnknownChange) string { return some(v.Inputs[:min(1, len(v.Inputs))], "") }
	reading := func(v golden.UnknownChange) [2]string {
		return [2]string{v.Name + ": reads " + some(v.Inputs, ", "), v.File}
	}
	for _, readers := range grouped(g.Unknown, firstInput) {
		names := withoutRepeats(mapped(readers, func(v golden.UnknownChange) string { return v.Name }))
		if len(names) > mostVariants {
			heading := fmt.Sprintf("%d values read %s", len(names), firstInput(readers[0]))
			entries = append(entries, entry{heading + onHosts(mapped(readers, whereOfUnknown)), "  " + some(names, ", ")})
			continue
		}
		for _, alike := range grouped(readers, reading) {
			at := mapped(alike, whereOfUnknown)
			entries = append(entries, entry{reading(alike[0])[0] + onHosts(at) + " (" + alike[0].File + ")" + g.within(at)})
		}
	}
	return entries
}

func (g goldenText) hostEntries() (entries []entry) {
	for _, h := range g.Hosts {
		subject := cmp.Or(some(h.Plays, "; "), h.Target)
		if h.Added != nil {
			entries = append(entries, entry{subject + ": gains " + hostList(h.Added)})
		}
		if h.Removed != nil {
			entries = append(entries, entry{subject + ": loses " + hostList(h.Removed)})
		}
	}
	return entries
}

func editOf(e golden.ExpressionChange) [2]string { return [2]string{e.Before, e.After} }

// expressionEntry tells one edit, which may have been made in many places.
func expressionEntry(alike []golden.ExpressionChange) entry {
	e := alike[0]
	heading := strings.TrimSuffix(placed(e.File, e.Line)+": "+e.Label, ": ")
	if len(alike) > 1 {
		others := mapped(alike[1:], func(e golden.ExpressionChange) string { return placed(e.File, e.Line) })
		heading += ", and at " + some(withoutRepeats(others), ", ")
	}
	return append(entry{heading}, editLines(e, "  ")...)
}

func editLines(e golden.ExpressionChange, indent string) (lines []string) {
	before, after := excerpts(e.Before, e.After)
	if before != "" {
		lines = append(lines, indent+"- "+before)
	}
	if after != "" {
		lines = append(lines, indent+"+ "+after)
	}
	return lines
}

func findingEntry(f golden.Finding) entry {
	subject, _ := excerpts(f.Subject, "")
	return entry{placed(f.File, f.Line) + ": " + f.Rule + ": " + cmp.Or(f.Message, subject)}
}
