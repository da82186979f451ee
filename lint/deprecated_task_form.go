package lint

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var deprecatedTaskForm = Rule{
	Name:     "deprecated-task-form",
	Severity: Warning,
	Summary:  "An empty `args`, or `action` as a mapping, which fail from ansible-core 2.23",
	Doc:      doc(`The fix removes the empty ´args´, and makes the action's module the key.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - action:
        module: debug
        msg: hello
`,
	run: func(p *pass) {
		p.eachTask(func(_ *ansibleProject, task *ansible.Task) {
			editable := task.Node.Anchor == "" && !mergesKeys(task.Node)
			if key, value := source.Key(task.Node, "args"); key != nil && value.Tag == "!!null" && task.ModuleKey != nil {
				d := diagnostic{
					place:   atNode(task.File, key),
					message: "an empty args fails from ansible-core 2.23",
					advice:  "remove it",
				}
				if editable && value.Anchor == "" {
					d.fix = &fix{restructure: func(e *source.Editor) { e.Remove(key) }}
				}
				p.report(d)
			}
			if key, action := source.Key(
				task.Node,
				"action",
			); key != nil && action.Kind == yaml.MappingNode &&
				task.ModuleKey != nil {
				d := diagnostic{
					place:   atNode(task.File, key),
					message: "an action that is a mapping fails from ansible-core 2.23",
					advice:  "use the module as the key",
				}
				moduleKey, module := source.Key(action, "module")
				if editable && moduleKey != nil && moduleName().MatchString(module.Value) && len(action.Content) > 2 && action.Anchor == "" && !mergesKeys(action) &&
					source.Get(action, "args") == nil &&
					task.Keyword(module.Value) == nil {
					d.fix = &fix{restructure: func(e *source.Editor) {
						e.Replace(key, module.Value)
						e.RemoveKeepingComments(moduleKey)
					}}
				}
				p.report(d)
			}
		})
	},
}

var moduleName = lazy.Regexp(`^[a-z][\w.]*$`)
