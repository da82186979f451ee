package rules

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

var undefinedDelegate = &check.Rule{
	Name:     "undefined-delegate",
	Severity: check.Warning,
	Summary:  "A `delegate_to` that may be undefined where its task is skipped, which fails from 2.19",
	Doc: check.Doc(`
Ansible renders ´delegate_to´ before it looks at ´when´, and used to pass over an undefined value there. The rule reports:

- a name that the ´when´ guards, or that other code takes to be optional;
- the result of a task that is skipped along with this one;
- a host of a group that some code allows to be missing, if the ´when´ is about that group or a variable named after it.

A task with a computed loop is reported only if its own ´when´ is ´name is defined´, since the loop may be empty otherwise.
There is no fix, since a default would run the task on another host where it now fails. A ´when´ on ´include_tasks´ is safe.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - command: backup init
      delegate_to: "{{ groups['backup'][0] }}"
      when: groups['backup'] | default([]) | length > 0
`,
	Harm: check.Doc(`With no backup host the task is skipped before 2.19. From then on it fails, and the play stops.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			if site.Keyword == "delegate_to" && site.Task != nil && site.isValue() {
				checkDelegate(p, site)
			}
		}
	}),
}

func checkDelegate(p *check.Pass, site *ansibleSite) {
	steps := site.project.Steps[site.Task]
	if len(steps) == 0 {
		return
	}
	_, over := site.Task.Loop()
	// A loop that is computed may be empty in just that case, and nothing is rendered then. The author did not count on
	// that if the task itself asks whether the name is defined.
	mayBeSpared := func(name string) bool {
		asks := func(when *yaml.Node) bool { return when.Value == name+" is defined" }
		return over != nil && over.Kind != yaml.SequenceNode &&
			(strings.Contains(over.Value, name) || !slices.ContainsFunc(ansible.Listed(site.Task.Keyword("when")), asks))
	}
	reads := site.project.ReadsIn(site.Site)
	for i := range reads {
		read := &reads[i]
		if read.Route != xref.Direct || isGuarded(read) || site.hasGuardOf(read.Name, nil) || site.isInChoice(read.Node) ||
			mayBeSpared(read.Name) {
			continue
		}
		value := site.pathFrom(read.Node)
		why := site.whyMissing(read, value, steps[0], "delegate_to")
		if group := site.groupAt(read.Node); group != "" && site.project.isSkippedWithout(group, steps[0]) {
			why = "the group " + group + " is optional, and delegate_to is rendered even if the task is skipped"
		}
		if why != "" {
			p.Report(check.Diagnostic{
				Place:   site.At(value.Range()),
				Message: "ansible-core 2.19 and later fail when `" + site.Brief(value) + "` is undefined here: " + why,
				Advice:  "give it a default, or move the task and its when to an include_tasks",
			})
		}
	}
}

// isInChoice reports whether a node lies in a default or a branch, and so may go unread.
func (site *ansibleSite) isInChoice(n ast.Node) bool {
	return slices.ContainsFunc(site.ancestors(n), func(parent ast.Node) bool {
		name, _, _ := types.Applied(parent)
		_, isInlineIf := parent.(*ast.Conditional)
		return isInlineIf || jinjanames.IsDefault(name) || name == "ternary"
	})
}

// groupAt returns the g of groups['g'] or groups.g for the node of groups, or "".
func (site *ansibleSite) groupAt(n ast.Node) string {
	if owner, key, isKeyed := tree.Keyed(site.parentOf(n)); isKeyed && owner == n && site.reads(n, "groups") {
		return key
	}
	return ""
}

// isSkippedWithout reports whether a step's conditions are likely false where a group has no host.
func (p *ansibleProject) isSkippedWithout(group string, step *plan.Step) bool {
	if hostsPattern(step.Play.Node) == group {
		return false
	}
	conditions := slices.DeleteFunc(conditionsOver(step, true), func(condition string) bool {
		return !strings.Contains(condition, group)
	})
	if len(conditions) == 0 {
		return false
	}
	if p.groupGuards[group] == nil {
		p.groupGuards[group] = p.newGroupGuards(group)
	}
	guards := p.groupGuards[group]
	return slices.ContainsFunc(conditions, guards.allowsForNone.MatchString) ||
		guards.usedSomewhere && slices.ContainsFunc(conditions, guards.isAboutGroup.MatchString)
}

// groupGuards match the conditions that ask about one group.
type groupGuards struct {
	allowsForNone, isAboutGroup *regexp.Regexp
	// usedSomewhere is set if any site of the project allows for the group's absence.
	usedSomewhere bool
}

// mayAllowForNone is a quick test before that of [groupGuards].
func mayAllowForNone(code string) bool {
	signs := []string{"default(", "d(", "defined", `' in groups`, `" in groups`, "not in groups"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(code, sign) })
}

func (p *ansibleProject) newGroupGuards(group string) *groupGuards {
	name := regexp.QuoteMeta(group)
	member := `groups(\[['"]` + name + `['"]\]|\.` + name + `\b)`
	allowsForNone := regexp.MustCompile(
		member + `\s*(\|\s*(default|d)\(|is (not |un)?defined)|['"]` + name + `['"] (not )?in groups\s*([^\s\[.]|$)`,
	)
	return &groupGuards{
		allowsForNone: allowsForNone,
		isAboutGroup:  regexp.MustCompile(`(^|[\s(])` + name + `_|` + member + `\s*\|\s*(length|count)`),
		usedSomewhere: slices.ContainsFunc(p.Reads["groups"], func(read *xref.Read) bool {
			other := p.siteOf[read.Site]
			return other != nil && other.groupAt(read.Node) == group &&
				slices.ContainsFunc(other.Tags(), func(tag jinja.Tag) bool {
					code := tag.In(other.Text)
					return strings.Contains(code, group) && mayAllowForNone(code) && allowsForNone.MatchString(code)
				})
		}),
	}
}
