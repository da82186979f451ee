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
			editable := task.Node.Anchor == "" && !mergesKeys(task.Node)
			if key, value := source.Key(task.Node, "args"); key != nil && value.Tag == "!!null" && task.ModuleKey != nil {
				d := check.Diagnostic{
					Place:   check.AtNode(task.File, key),
					Message: "an empty args fails from ansible-core 2.23",
					Advice:  "remove it",
				}
				if editable && value.Anchor == "" {
					d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.Remove(key) }}
				}
				p.Report(d)
			}
			if key, action := source.Key(
				task.Node,
				"action",
			); key != nil && action.Kind == yaml.MappingNode &&
				task.ModuleKey != nil {
				d := check.Diagnostic{
					Place:   check.AtNode(task.File, key),
					Message: "an action that is a mapping fails from ansible-core 2.23",
					Advice:  "use the module as the key",
				}
				moduleKey, module := source.Key(action, "module")
				if editable && moduleKey != nil && moduleName().MatchString(module.Value) && len(action.Content) > 2 && action.Anchor == "" && !mergesKeys(action) &&
					source.Get(action, "args") == nil &&
					task.Keyword(module.Value) == nil {
					d.Fix = &check.Fix{Restructure: func(e *source.Editor) {
						e.Replace(key, module.Value)
						e.RemoveKeepingComments(moduleKey)
					}}
				}
				p.Report(d)
			}
		})
	}),
}

var moduleName = lazy.Regexp(`^[a-z][\w.]*$`)
