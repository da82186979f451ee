package rules

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var deprecatedTaskForm = &check.Rule{
	Name:     "deprecated-task-form",
	Severity: check.Warning,
	Summary:  "An empty `args`, or `action` as a mapping, which fail from ansible-core 2.23",
	Doc:      check.Doc(`The fix removes the empty ´args´, and makes the action's module the key.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - action:
        module: debug
        msg: hello
`,
	LocalFix: true,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachTask(func(task *ansible.Task) {
			if task.ModuleKey != nil {
				checkEmptyArgs(p, task)
				checkActionMapping(p, task)
			}
		})
	}),
}

// isEditable reports whether a change to a mapping's keys neither shows elsewhere nor uncovers a merged key.
func isEditable(mapping *yaml.Node) bool { return mapping.Anchor == "" && !mergesKeys(mapping) }

func checkEmptyArgs(p *check.Pass, task *ansible.Task) {
	key, value := source.Key(task.Node, "args")
	if key == nil || value.Tag != "!!null" {
		return
	}
	d := check.Diagnostic{
		Place:   check.AtNode(task.File, key),
		Message: "an empty args fails from ansible-core 2.23",
		Advice:  "remove it",
	}
	if isEditable(task.Node) && value.Anchor == "" {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.Remove(key) }}
	}
	p.Report(d)
}

var moduleName = lazy.Regexp(`^[a-z][\w.]*$`)

func checkActionMapping(p *check.Pass, task *ansible.Task) {
	key, action := source.Key(task.Node, "action")
	if key == nil || action.Kind != yaml.MappingNode {
		return
	}
	d := check.Diagnostic{
		Place:   check.AtNode(task.File, key),
		Message: "an action that is a mapping fails from ansible-core 2.23",
		Advice:  "use the module as the key",
	}
	moduleKey, module := source.Key(action, "module")
	canBeKey := moduleKey != nil && moduleName().MatchString(module.Value) && task.Keyword(module.Value) == nil
	hasPlainArguments := len(action.Content) > 2 && source.Get(action, "args") == nil
	if canBeKey && hasPlainArguments && isEditable(task.Node) && isEditable(action) {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) {
			e.Replace(key, module.Value)
			e.RemoveKeepingComments(moduleKey)
		}}
	}
	p.Report(d)
}
