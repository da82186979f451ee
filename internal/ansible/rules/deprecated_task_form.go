package rules

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var deprecatedTaskForm = &check.Rule{
	Name:     "deprecated-task-form",
	Severity: check.Warning,
	Summary:  "An empty `args`, `args` beside key=value arguments, or `action` as a mapping, which fail from ansible-core 2.23",
	Doc: check.Doc(`
The fix removes the empty ´args´, writes key=value arguments as a mapping, and makes the module of ´action´ or ´local_action´ the key.
Options within a command line are left for you to move.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - action:
        module: debug
        msg: hello
`,
	Harm: check.Doc(`
Since 2.19 every run prints a deprecation warning, and 2.23 is to refuse the form.`),
	LocalFix: true,
	Run: check.InBackground(func(p *check.Pass, project *ansibleProject) {
		project.eachWantedTask(func(task *ansible.Task) {
			if task.ModuleKey != nil {
				checkEmptyArgs(p, task)
				checkMergedArgs(p, task)
				checkActionMapping(p, task)
			}
		})
	}),
}

// isEditable reports whether a change to a mapping's keys neither shows elsewhere nor uncovers a merged key.
func isEditable(mapping *yaml.Node) bool { return mapping.Anchor == "" && !mergesKeys(mapping) }

func checkEmptyArgs(p *check.Pass, task *ansible.Task) {
	if task.Keyword("args") == nil {
		return
	}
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

func checkMergedArgs(p *check.Pass, task *ansible.Task) {
	line := task.ModuleValue
	if task.Keyword("args") == nil || line.Kind != yaml.ScalarNode ||
		ansible.ShortModule(task.ModuleKey.Value) != task.Module {
		return
	}
	written, rest := keyvalue.Split(line.Value, takesCommandLine(task))
	if len(written) == 0 || task.Keyword("args").Tag == "!!null" {
		return
	}
	d := check.Diagnostic{
		Place:   check.AtNode(task.File, line),
		Message: "key=value arguments beside args fail from ansible-core 2.23",
		Advice:  "write them as a mapping",
	}
	var entries []string
	seen := map[string]bool{}
	for _, arg := range written {
		if variableName().MatchString(arg.Key) && !seen[arg.Key] {
			entries = append(entries, arg.Key+": "+source.QuoteLine(arg.Value, true))
		}
		seen[arg.Key] = true
	}
	if len(rest) == 0 && len(entries) == len(written) && isEditable(task.Node) && isPlainScalar(line) {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.ReplaceValue(task.ModuleKey, entries) }}
	}
	p.Report(d)
}

func takesCommandLine(task *ansible.Task) bool {
	module := ansible.LastPart(task.Module)
	return slices.Contains([]string{"command", "shell", "script", "raw", "win_command", "win_shell"}, module)
}

// isPlainScalar reports whether a value is a scalar that is used in one place, and has no tag such as !unsafe.
func isPlainScalar(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Anchor == "" && n.Style&yaml.TaggedStyle == 0
}

var moduleName = lazy.Regexp(`^[a-z][\w.]*$`)

func checkActionMapping(p *check.Pass, task *ansible.Task) {
	key := task.ModuleKey
	action := task.ModuleValue
	isLocal := key.Value == "local_action"
	if key.Value != "action" && !isLocal || action.Kind != yaml.MappingNode {
		return
	}
	d := check.Diagnostic{
		Place:   check.AtNode(task.File, key),
		Message: "an action that is a mapping fails from ansible-core 2.23",
		Advice:  "use the module as the key",
	}
	if isLocal {
		d.Advice += ", with delegate_to: localhost"
	}
	moduleKey, module := source.Key(action, "module")
	canBeKey := moduleKey != nil && moduleName().MatchString(module.Value) && task.Keyword(module.Value) == nil
	hasPlainArguments := len(action.Content) > 2 && source.Get(action, "args") == nil
	delegatesTwice := isLocal && task.Keyword("delegate_to") != nil
	if canBeKey && hasPlainArguments && !delegatesTwice && isEditable(task.Node) && isEditable(action) {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) {
			switch {
			case !isLocal:
				e.Replace(key, module.Value)
			case e.InFlow(task.Node):
				e.Replace(key, "delegate_to: localhost, "+module.Value)
			default:
				e.Replace(key, "delegate_to: localhost\n"+e.Indent(task.Node)+module.Value)
			}
			e.RemoveKeepingComments(moduleKey)
		}}
	}
	p.Report(d)
}
