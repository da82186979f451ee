package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var unusedVariable = &check.Rule{
	Name:     "unused-variable",
	Severity: check.Warning,
	Summary:  "A definition that nothing reads",
	Doc: check.Doc(`
A warning where the name is a slip away from one that is read, or where an inventory sets a name with the prefix of one of the project's
roles, and the role neither defines nor reads it. Otherwise a note. Siblings such as ´node1´ and ´node2´ are no slips.

It goes by names: a read anywhere in the project, by any route, counts for every definition. It is silent for:

- Ansible's own variables, the options of an argument spec, and a name that a plugin of the project has or may build.
- A name that a computed one may spell. ´vars[item]´ is followed to the texts that the project writes for it. Where those are not known,
  and for a dump of ´vars´ or ´hostvars´, that is every name in reach.
- Every name in reach of a role, playbook or file of tasks that is not there. Install the roles to have those checked.
- A name in a file that does not parse, or that no playbook is seen to use.
- The whole of a project with an encrypted file that Ansible evaluates, since its values may read any name. The setting ´vault-names´
  lifts that for files of variables.
- A value with a YAML anchor, a ´cacheable´ fact, and what a published role leaves for its caller with ´set_fact´ or ´register´.

Scripts and other repositories that read your variables are not seen.`),
	Example: `-- site.yml --
- hosts: all
  roles: [sshd]
-- group_vars/all.yml --
sshd_allow_pasword: false
-- roles/sshd/defaults/main.yml --
sshd_allow_password: true
-- roles/sshd/tasks/main.yml --
- lineinfile:
    path: /etc/ssh/sshd_config
    line: "PasswordAuthentication {{ 'yes' if sshd_allow_password else 'no' }}"
`,
	Harm: check.Doc(`
The run succeeds with the role's default, and the server goes on accepting passwords.`),
	// A finding shows any line of a file of variables, also one whose password only looks like a template.
	Unparsed: true,
	Run: check.InBackground(func(p *check.Pass, project *ansibleProject) {
		var judge *unusedJudge
		for _, name := range unreadNames(project) {
			for _, v := range project.Definitions[name] {
				if !p.Wanted(v.File) || !project.Owns(v.File) || v.File.Path == "" || carriesAnchor(v.Value, v.Line) {
					continue
				}
				if judge == nil {
					judge = newUnusedJudge(project)
				}
				p.Report(judge.diagnose(v))
			}
		}
	}),
}

// unreadNames lists, in order, the names in the wanted files that nothing may read.
func unreadNames(project *ansibleProject) []string {
	names := slices.DeleteFunc(slices.Clone(project.defined), func(name string) bool {
		levels := project.Levels[name]
		// A file that no run loads may be data of any kind. A loop has to name its item, read or not.
		return len(project.Reads[name]) > 0 || !project.mayBeDefinedInWanted(name) ||
			len(project.AllReads(name)) > 0 || levels == 0 ||
			len(project.LoadsInto(name)) > 0 || // a namespace is read through its keys
			levels.Has(vars.LoopVar) || name == "_" || ansible.Templated(name) || xref.AnsibleReads(name) ||
			levels.Has(vars.HostLine) && len(project.Playbooks) == 0 // the playbooks are kept elsewhere
	})
	if len(names) == 0 {
		return nil
	}
	exempt := namesForOthers(project)
	computed := project.ComputedNames()
	cursor := project.NewCursor()
	return slices.DeleteFunc(names, func(name string) bool {
		mayBeRead := exempt[name] || computed.MayGive(name)
		if !mayBeRead {
			cursor.EachUnseenReader(name, func(reader xref.UnseenReader) bool {
				mayBeRead = reader.Kind != xref.Encrypted || project.Kind(reader.File) != ansible.VarsFile ||
					!project.HasVaultNames(reader.File)
				return !mayBeRead
			})
		}
		return mayBeRead
	})
}

// namesForOthers finds the names that are defined for something other than a template to read.
func namesForOthers(project *ansibleProject) map[string]bool {
	names := map[string]bool{}
	add := func(set *varfile.Set) {
		for _, v := range set.All() {
			names[v.Name] = true
		}
	}
	for _, role := range project.Roles() {
		add(role.Options())
		if role.Published() && len(role.Files("tasks", "")) == 0 { // it is there to supply them
			for _, f := range slices.Concat(role.Files("defaults", ""), role.Files("vars", "")) {
				add(f.Vars())
			}
		}
	}
	for f, use := range project.Verbatim { // lookup('file') and from_yaml read it as data
		if use != 0 && project.Kind(f) == ansible.VarsFile {
			add(f.Vars())
		}
	}
	mayPublish := len(project.Playbooks) == 0 || slices.ContainsFunc(project.Roles(), (*ansible.Role).Published)
	for task, steps := range project.Steps {
		if strings.Contains(task.Module, ".") { // a collection's action plugin sees them
			add(task.Vars)
		}
		if mayPublish || task.IsSet() || task.Arg("cacheable") != nil {
			addOutputs(names, project, task)
		}
		if load := steps[0].Load; load != nil && (load.Into != "" || len(project.Reads[load.Namespace]) > 0) {
			for _, f := range load.Files { // its names are the keys of a mapping
				add(f.Vars())
			}
		}
	}
	for _, plays := range project.Plays {
		for _, load := range plays[0].Loads {
			if len(project.Reads[load.Namespace]) > 0 {
				for _, f := range load.Files {
					add(f.Vars())
				}
			}
		}
	}
	return names
}

// addOutputs adds what a task leaves for a later run, or for the caller of a published role.
func addOutputs(names map[string]bool, project *ansibleProject, task *ansible.Task) {
	if task.Registered == nil && task.Module != "set_fact" && !task.IsSet() {
		return
	}
	role := project.RoleOf(task.File)
	isPublished := role != nil && (role.Published() || len(project.Playbooks) == 0)
	add := func(name string, isCached bool) {
		if isCached || isPublished && !strings.HasPrefix(name, "_") {
			names[name] = true
		}
	}
	for _, assignment := range task.Assignments() {
		add(assignment.Name, ansible.MayBeTrue(task.Cacheable(assignment)))
	}
	for _, registered := range task.RegisteredVars() {
		add(registered.Name, false)
	}
}

// carriesAnchor reports whether a value has an anchor from a line on. One above that is reached through an alias.
func carriesAnchor(value *yaml.Node, line int) bool {
	return value != nil && value.Line >= line && (value.Anchor != "" ||
		slices.ContainsFunc(value.Content, func(child *yaml.Node) bool { return carriesAnchor(child, line) }))
}
