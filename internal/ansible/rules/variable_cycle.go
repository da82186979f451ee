package rules

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var variableCycle = &check.Rule{
	Name:     "variable-cycle",
	Severity: check.Warning,
	Summary:  "Variables whose values need each other, so that every read fails",
	Doc: check.Doc(`
Ansible evaluates a value where it is read, and ´default´ does not catch a cycle. A cycle is reported if its definitions win at a task
that reads one of them, and nothing that the project writes or passes with ´-e´ breaks it there. It is a note if it lies in the
defaults of a role that no playbook calls.

A cycle through an inline ´if´, an ´or´ or a default's argument is not reported, nor one through a member of a list or mapping: from
ansible-core 2.19 those are evaluated only as needed. A value that names itself in order to pass on the definition that it hides is
reported by [´variable-precedence´](#variable-precedence).

From 2.19 a variable ´ansible_managed´ replaces the text that templates had under that name. One that is made from such a template is
then a cycle too.`),
	Example: `-- site.yml --
- hosts: all
  vars:
    url: "https://{{ domain }}/"
    domain: "{{ url | urlsplit('hostname') }}"
  tasks:
    - debug: {msg: "{{ url }}"}
`,
	Harm: check.Doc(`The task fails on every host with "Recursive loop detected in template".`),
	Run: check.InBackground(func(p *check.Pass, project *ansibleProject) {
		passed := sync.OnceValue(func() []string { return linesWithExtraVars(project) })
		for _, found := range findCycles(project, namesOnCycles(project)) {
			if found.hidden == nil && !slices.ContainsFunc(passed(), found.isBrokenBy) {
				reportCycle(p, found)
			}
		}
		checkManagedText(p, project)
	}),
}

// checkManagedText finds an ansible_managed that is made from a template which reads it. Before 2.19 each template had
// its own, which hid the variable.
func checkManagedText(p *check.Pass, project *ansibleProject) {
	const name = "ansible_managed"
	if len(project.Definitions[name]) == 0 {
		return
	}
	reported := map[*ansibleSite]bool{}
	for _, read := range project.Reads[name] {
		for _, leading := range project.SitesLeadingTo(read.Site.File) {
			site := project.siteOf[leading]
			if site == nil || site.Variable != name || reported[site] || site.Mentions("template_vars") {
				continue
			}
			reported[site] = true
			d := check.Diagnostic{
				Place:   site.whole(),
				Message: "from ansible-core 2.19 the template reads this " + name + ", and fails with a recursive loop",
				Advice:  "give the variable another name",
			}
			if template := project.siteOf[read.Site]; template != nil {
				d.Related = []check.Related{template.At(read.Node.Range()).Labeled("the template reads it here")}
			}
			p.Report(d)
		}
	}
}

// namesOnCycles goes by names alone, and gives the few that may be on a cycle.
func namesOnCycles(project *ansibleProject) []string {
	var reads []*xref.Read
	for _, site := range project.sites {
		if site.Variable == "" || len(project.Reads[site.Variable]) == 0 {
			continue
		}
		all := project.ReadsIn(site.Site)
		for i := range all {
			if isByName(&all[i]) {
				reads = append(reads, &all[i])
			}
		}
	}
	holder := func(read *xref.Read) string { return read.Site.Variable }
	needed := func(read *xref.Read) string { return read.Name }
	reads = withoutDeadEnds(withoutDeadEnds(reads, holder, needed), needed, holder)
	names := map[string]bool{}
	for _, read := range reads {
		names[read.Name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// withoutDeadEnds takes reads for the edges of a graph, and drops those that lead to no cycle.
func withoutDeadEnds(reads []*xref.Read, from, to func(*xref.Read) string) []*xref.Read {
	leaving := make(map[string]int, len(reads))
	for _, read := range reads {
		leaving[from(read)]++
	}
	entering := map[string][]*xref.Read{}
	var dead []*xref.Read
	for _, read := range reads {
		if leaving[to(read)] == 0 {
			dead = append(dead, read)
		} else {
			entering[to(read)] = append(entering[to(read)], read)
		}
	}
	for ; len(dead) > 0; dead = dead[1:] {
		name := from(dead[0])
		if leaving[name]--; leaving[name] == 0 {
			dead = append(dead, entering[name]...)
		}
	}
	return slices.DeleteFunc(reads, func(read *xref.Read) bool { return leaving[to(read)] == 0 })
}

// longestCycleShown is the number of names of a cycle that a message spells out.
const longestCycleShown = 6

func reportCycle(p *check.Pass, found cycle) {
	first := found.links[0]
	d := check.Diagnostic{
		Place:   check.AtVar(first.Var),
		Message: fmt.Sprintf("the value of %s needs itself, so Ansible fails on it with a recursive loop", first.Name),
		Advice:  "give the value that it should read another name; for an input, remove the definition",
	}
	if len(found.links) > 1 {
		var through []string
		for _, link := range found.links[1:min(len(found.links), longestCycleShown)] {
			through = append(through, link.Name)
			d.Related = append(d.Related, check.AtVar(link.Var).Labeled(link.Name+" needs "+link.read.Name))
		}
		if more := len(found.links) - longestCycleShown; more > 0 {
			through = append(through, fmt.Sprintf("and %d more", more))
		}
		d.Message = fmt.Sprintf(
			"the value of %s needs itself through %s, so Ansible fails on it with a recursive loop",
			first.Name,
			strings.Join(through, ", "),
		)
		d.Advice = "give one of them a value that does not need the others"
	}
	d.Minor = found.leftToCaller
	d.Related = append(d.Related, found.failsAt())
	p.Report(d)
}

// linesWithExtraVars lists the lines of the project's scripts and CI files that pass variables with -e.
func linesWithExtraVars(project *ansibleProject) (lines []string) {
	for _, path := range project.Paths {
		if !workspace.IsData(path) && !slices.Contains(scriptTypes, filepath.Ext(path)) || project.Knows(path) {
			continue
		}
		if f := project.Loader.Load(path); !f.Large() {
			for line := range strings.Lines(f.Text) {
				if slices.ContainsFunc(extraVarsOptions, func(option string) bool { return strings.Contains(line, option) }) {
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

func (found cycle) isBrokenBy(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\"'{,", r) })
	return slices.ContainsFunc(found.links, func(link cycleLink) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, link.Name+"=") })
	})
}
