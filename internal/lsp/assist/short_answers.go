package assist

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

// magicMeanings describes the magic variables that are most used.
var magicMeanings = map[string]string{
	"inventory_hostname":       "the host's name in the inventory",
	"inventory_hostname_short": "the host's name in the inventory, up to the first dot",
	"inventory_file":           "the inventory file that first names the host",
	"inventory_dir":            "the folder of the inventory file that first names the host",
	"groups":                   "the hosts of each group",
	"group_names":              "the groups that the host is in",
	"hostvars":                 "the variables of each host, without those of the play and its roles",
	"playbook_dir":             "the folder of the playbook",
	"role_name":                "the name of the running role",
	"role_path":                "the folder of the running role",
	"omit":                     "a value that leaves a module's option out",
	"ansible_check_mode":       "whether the run is a check",
	"ansible_diff_mode":        "whether the run shows differences",
	"ansible_version":          "the release of Ansible that runs",
	"ansible_play_name":        "the name of the play",
	"ansible_play_hosts":       "the play's hosts that have not failed",
	"ansible_play_hosts_all":   "all the play's hosts",
	"ansible_play_batch":       "the hosts of the current batch that have not failed",
	"ansible_run_tags":         "the tags that the run was asked for",
	"ansible_skip_tags":        "the tags that the run was asked to skip",
}

// templateVariables are set while a template file is rendered.
var templateVariables = []string{
	"ansible_managed", "template_path", "template_fullpath", "template_destpath",
	"template_host", "template_uid", "template_mtime", "template_run_date",
}

// shortAnswer describes a name whose value no file of the project gives, and is empty for any other.
func (a *ansibleFile) shortAnswer(read *xref.Read, steps []*plan.Step) string {
	name := read.Name
	site := read.Site
	afterTask := slices.Contains([]string{"until", "changed_when", "failed_when"}, site.Keyword)
	if afterTask && site.Task != nil && site.Task.Registers(name) && read.Route != xref.Hostvars {
		return describeResult(name, []*ansible.Task{site.Task})
	}
	if len(a.index.Definitions[name]) == 0 && !read.Qualified() || a.isAnsiblesOwn(read) {
		return describeBuiltIn(name, site.Form == ansible.WholeFile)
	}
	if read.Route == xref.Hostvars || !a.index.Levels[name].Has(vars.LoopVar, vars.Register) {
		return ""
	}
	switch level, tasks := a.tasksThatSet(read, steps); level {
	case vars.LoopVar:
		return describeLoop(name, tasks)
	case vars.Register:
		return describeResult(name, tasks)
	}
	return ""
}

// isAnsiblesOwn reports whether a scoped read asks for a fact or a magic variable in the scope that has it.
func (a *ansibleFile) isAnsiblesOwn(read *xref.Read) bool {
	if len(read.Chain) != 1 || len(a.index.Definitions[read.Name]) > 0 {
		return false
	}
	scope := read.Chain[0].Scope
	return scope == scoped.Ansible && facts.IsMagic(read.Name) || scope == scoped.Host && isFact(read.Name)
}

func isFact(name string) bool { return name == scoped.Facts || vars.IsFact(name) }

// tasksThatSet returns the tasks whose loop or register gives a name at all of some steps, or no level if something else
// may give it.
func (a *ansibleFile) tasksThatSet(read *xref.Read, steps []*plan.Step) (level vars.Level, tasks []*ansible.Task) {
	cursor := a.index.NewCursor()
	givesItems := read.Site.Keyword == "loop" || strings.HasPrefix(read.Site.Keyword, "with_")
	for _, step := range steps {
		found := false
		for candidate := range cursor.At(step, false).Ranked(read.Name, read.Chain, nil) {
			isOwnItem := candidate.Level == vars.LoopVar && candidate.Step == step
			if candidate.Guess || candidate.Never() || isOwnItem && givesItems {
				continue
			}
			if candidate.Step == nil || candidate.Step.Task == nil || level != 0 && level != candidate.Level {
				return 0, nil
			}
			found = true
			level = candidate.Level
			if !slices.Contains(tasks, candidate.Step.Task) {
				tasks = append(tasks, candidate.Step.Task)
			}
			if candidate.Always() {
				break
			}
		}
		if !found {
			return 0, nil
		}
	}
	return level, tasks
}

func describeBuiltIn(name string, inTemplate bool) string {
	switch {
	case magicMeanings[name] != "":
		return code(name) + " is a magic variable, which Ansible sets: " + magicMeanings[name] + "."
	case inTemplate && slices.Contains(templateVariables, name):
		return code(name) + " is set by Ansible while it renders a template."
	case facts.IsMagic(name):
		return code(name) + " is a magic variable, which Ansible sets."
	case name == scoped.Facts:
		return code(name) + " holds the facts that have been gathered from the host. Only a run can give them."
	case isFact(name):
		return code(name) + " is a fact. It has a value once facts are gathered from the host, so only a run can give it."
	}
	return ""
}

func describeLoop(name string, tasks []*ansible.Task) string {
	return code(name) + " is a loop variable. It is set anew for each item of the loop at " + placesOfTasks(tasks) + "."
}

func describeResult(name string, tasks []*ansible.Task) string {
	return code(name) + " is registered by the task at " + placesOfTasks(tasks) + ". Only a run can give its value."
}

func placesOfTasks(tasks []*ansible.Task) string {
	return someOf(tasks, fewPlaces, func(task *ansible.Task) string { return placeOf(task.File.Path, task.Node.Line) })
}
