package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// returnedFacts holds the names that are facts only once some task has returned them.
type returnedFacts struct {
	project *ansibleProject
	tasks   map[string][]*ansible.Task
	// uses remembers, for each name, whether the uses at a site come after such a task.
	uses map[string]map[*ansible.Site]usesAfter
}

type usesAfter struct{ some, notAll bool }

// factInModule finds the first key of a literal ansible_facts in a module's source, and a key that is assigned to.
var factInModule = lazy.Regexp(`ansible_facts['"]?\]?\s*(?:[=:]\s*(?:dict\(|\{)|\[)\s*['"]?(\w+)['"]?\]?\s*[:=]`)

func findReturnedFacts(project *ansibleProject) *returnedFacts {
	r := &returnedFacts{project: project, tasks: map[string][]*ansible.Task{}}
	own := map[string][]string{}
	for module, f := range project.FactModules() {
		for _, match := range factInModule().FindAllStringSubmatch(f.Text, -1) {
			own[module] = append(own[module], match[1])
		}
	}
	project.eachTask(func(task *ansible.Task) {
		names := own[task.Module]
		if names == nil {
			names = facts.ReturnedBy(task.Module)
		}
		for _, name := range names {
			if len(project.Definitions[name]) == 0 {
				r.tasks[name] = append(r.tasks[name], task)
			}
		}
	})
	return r
}

func (r *returnedFacts) names() []string { return slices.Sorted(maps.Keys(r.tasks)) }

// reach reports whether a site may read a name after a task has returned it, and whether it always does.
func (r *returnedFacts) reach(site *ansibleSite, name string) (may, always bool) {
	if len(r.tasks[name]) == 0 {
		return false, false
	}
	if r.uses[name] == nil {
		r.follow(name)
	}
	uses := r.uses[name][site.Site]
	return uses.some, !uses.notAll
}

func (r *returnedFacts) follow(name string) {
	runOf := map[*plan.Play]*plan.Run{}
	for _, run := range r.project.Runs {
		for _, play := range run.Plays {
			runOf[play] = run
		}
	}
	first := map[*plan.Run]int{}
	for _, task := range r.tasks[name] {
		for _, step := range r.project.Steps[task] {
			if index, seen := first[runOf[step.Play]]; !seen || step.Earliest < index {
				first[runOf[step.Play]] = step.Earliest
			}
		}
	}
	bySite := map[*ansible.Site]usesAfter{}
	add := func(site *ansible.Site, step *plan.Step) {
		index, returned := first[runOf[step.Play]]
		isAfter := returned && index <= step.Latest
		uses := bySite[site]
		bySite[site] = usesAfter{some: uses.some || isAfter, notAll: uses.notAll || !isAfter}
	}
	for use := range r.project.UsesOf(name) {
		add(use.Site, use.Step)
	}
	for _, read := range r.project.AllReads(name) {
		if read.Route != xref.Direct {
			for _, step := range r.project.Steps[read.Site.Task] {
				add(read.Site, step)
			}
		}
	}
	if r.uses == nil {
		r.uses = map[string]map[*ansible.Site]usesAfter{}
	}
	r.uses[name] = bySite
}

// unprefixedFactsRead lists the names without Ansible's prefix that the project reads, and that may be facts.
func unprefixedFactsRead(project *ansibleProject) []string {
	var names []string
	returned := project.returnedFacts()
	for name := range project.Reads {
		if strings.HasPrefix(name, factPrefix) {
			continue
		}
		if _, isFact := facts.Key(name); isFact || len(returned.tasks[name]) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// seesOwnFacts reports whether a site may be evaluated after its own task has returned facts. Until that task ends,
// Ansible updates the top-level names, and leaves the same keys of ansible_facts as they were.
func (site *ansibleSite) seesOwnFacts() bool {
	task := site.Task
	if task == nil || !task.Loops() && !slices.Contains([]string{"until", "failed_when", "changed_when"}, site.Keyword) {
		return false
	}
	if site.Keyword == "loop" || strings.HasPrefix(site.Keyword, "with_") {
		return false
	}
	return slices.Contains(
		[]string{"setup", "getent", "hostname"},
		ansible.LastPart(task.Module),
	) ||
		strings.HasSuffix(task.Module, "_facts") ||
		site.project.FactModules()[task.Module] != nil
}
