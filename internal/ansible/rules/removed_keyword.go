package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var removedKeyword = &check.Rule{
	Name:     "removed-keyword",
	Severity: check.Error,
	Fixes:    check.Repairs,
	Summary:  "A keyword, action or module option that ansible-core no longer has",
	Doc: check.Doc(`
| Removed | Fix |
|---|---|
| ´include´ | ´import_playbook´ among plays. ´import_tasks´ where it was static. ´include_tasks´ where it was dynamic, unless it has keywords to pass on, such as ´tags´ |
| ´static´ | Removed, where the action says the same |
| ´vars´ as a list | One mapping, if no name is there twice |
| ´sudo´, ´sudo_user´ | ´become´, ´become_user´, unless the project sets a ´become_method´. None on a role's entry, where they are now ignored |
| ´always_run´ | ´check_mode: false´ |
| ´su´, ´su_user´, ´sudo_pass´, ´first_available_file´, ´accelerate´ | None |
| ´warn´ of ´command´ and ´shell´, ´install_repoquery´ of ´dnf´ | Removed |
| ´thirsty´, and ´vaultid´ of the vault filters | ´force´, ´vault_id´ |
| ´keepcache´ of ´yum_repository´, ´sha256sum´ of ´get_url´, a string as ´extensions´ of ´include_vars´ | None |`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - include: users.yml
-- users.yml --
- user: {name: deploy}
`,
	Harm: check.Doc(`From 2.16 Ansible refuses the whole playbook before it runs a task.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachPlay(func(f *varfile.File, play *ansible.Play) {
			checkRemovedKeys(p, project, f, play.Node, nil)
		})
		findPlaybooksWithInclude(p, project)
		project.eachWantedTask(func(task *ansible.Task) {
			checkRemovedKeys(p, project, task.File, task.Node, task)
			if task.Module == "include" {
				checkInclude(p, project, task)
			}
			checkOptions(p, task, removedOptions)
		})
		findVaultIDs(p, project)
	}),
}

func (p *ansibleProject) eachPlay(visit func(*varfile.File, *ansible.Play)) {
	for _, f := range p.files {
		if p.Kind(f) == ansible.PlaybookFile {
			for _, play := range p.Playbook(f).Plays {
				visit(f, play)
			}
		}
	}
}

// successorOf says what to write for a keyword that is gone, or returns "".
func successorOf(keyword string) string {
	switch keyword {
	case "sudo":
		return "become"
	case "sudo_user":
		return "become_user"
	case "su":
		return "become, with become_method: su"
	case "su_user":
		return "become_user, with become_method: su"
	case "sudo_pass", "su_pass":
		return "the variable ansible_become_password"
	case "always_run":
		return "check_mode: false"
	case "first_available_file":
		return "with_first_found"
	case "accelerate":
		return "pipelining = true in ansible.cfg"
	case "static":
		return "import_tasks or include_tasks alone"
	}
	return ""
}

// checkRemovedKeys checks the keys of a play or, if it is not nil, a task.
func checkRemovedKeys(p *check.Pass, project *ansibleProject, f *varfile.File, node *yaml.Node, task *ansible.Task) {
	if node.Kind != yaml.MappingNode {
		return
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		value := node.Content[i+1]
		if key.Value == "vars" && source.Resolve(value).Kind == yaml.SequenceNode {
			reportVarsList(p, f, key, value)
		}
		successor := successorOf(key.Value)
		if successor == "" || task != nil && !isKeywordOf(task, key) {
			continue
		}
		d := check.Diagnostic{
			Place:   check.AtNode(f, key),
			Message: "the keyword " + key.Value + " is gone, and Ansible refuses the file",
			Advice:  "write " + successor,
		}
		if task != nil && task.Module == ansible.RoleModule {
			d.Message = key.Value + " is no keyword any more, so the role takes it for a variable"
			d.Minor = len(project.Reads[key.Value]) > 0
		} else if isEditable(node) && isPlainScalar(value) {
			d.Fix = keywordFix(project, node, key, value, task)
		}
		p.Report(d)
	}
}

// isKeywordOf reports whether a key stands where a keyword does, and is not the task's module or a role's parameter.
func isKeywordOf(task *ansible.Task, key *yaml.Node) bool {
	switch {
	case task.Module == ansible.RoleModule:
		return key.Value == "sudo" || key.Value == "sudo_user"
	case task.Module == "include" && key.Value == "static":
		return false // it is a part of that finding
	case task.ModuleKey == nil:
		return task.Module == ansible.BlockModule
	}
	return key != task.ModuleKey || task.UnknownKey != nil
}

func keywordFix(project *ansibleProject, node, key, value *yaml.Node, task *ansible.Task) *check.Fix {
	switch key.Value {
	case "sudo", "sudo_user":
		successor := successorOf(key.Value)
		if source.Get(node, successor) == nil && !project.mayChooseBecomeMethod() {
			return &check.Fix{Restructure: func(e *source.Editor) { e.Replace(key, successor) }}
		}
	case "always_run":
		if ansible.IsTrue(value) && source.Get(node, "check_mode") == nil {
			return &check.Fix{Restructure: func(e *source.Editor) {
				e.Replace(key, "check_mode")
				e.Replace(value, "false")
			}}
		}
	case "static":
		if task != nil && (task.Dynamic() && !ansible.MayBeTrue(value) ||
			strings.HasPrefix(task.Module, "import_") && ansible.IsTrue(value)) {
			return &check.Fix{Restructure: func(e *source.Editor) { e.RemoveKeepingComments(key) }}
		}
	}
	return nil
}

// namesBecomeMethod reports whether become may mean something other than sudo.
func (p *ansibleProject) namesBecomeMethod() bool {
	isOtherMethod := func(s settingLine) bool { return s.key == "become_method" && s.value != "sudo" }
	return slices.ContainsFunc(p.settingLines(), isOtherMethod) ||
		slices.ContainsFunc(p.files, func(f *varfile.File) bool { return strings.Contains(f.Text, "become_method") })
}
