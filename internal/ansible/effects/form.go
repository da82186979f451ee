package effects

import (
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// inherited holds the keywords that change what a task does, and that it may have from a block, role or play.
var inherited = strings.Fields(`any_errors_fatal become become_exe become_flags become_method become_user check_mode
	connection delegate_facts delegate_to diff ignore_errors ignore_unreachable no_log notify port remote_user run_once
	throttle timeout`)

var (
	ownKeywords       = strings.Fields(`async delay poll retries`)
	conditionKeywords = strings.Fields(`changed_when failed_when until`)
	commandModules    = strings.Fields(`command shell script raw win_command win_shell`)
	// expressionOptions gives the option that a module evaluates as an expression.
	expressionOptions = map[string]string{"assert": "that", "debug": "var"}
)

// A form is a task as it is written, with all that it inherits.
type form struct {
	task *ansible.Task
	// entries are weakest first.
	entries   []entry
	private   bool
	noLog     bool
	templated bool
	// constant is set once the action of a form without templates has been asked for.
	constant atomic.Pointer[Action]
}

// An entry gives one argument or keyword.
type entry struct {
	name  string
	value *yaml.Node
	// spreads is set if the value is a template that gives a mapping, each of whose members is an entry.
	spreads             bool
	keyword, expression bool
}

func (e *Evaluator) formOf(step *plan.Step) *form {
	lineage := eval.Of(step.Play.Play)
	for at := step; at != nil; at = at.Parent {
		lineage = lineage.Then(eval.Of(at.Task))
	}
	if known, ok := e.forms.Load(lineage); ok {
		return known.(*form)
	}
	f := newForm(step)
	if eval.Reuses() { // most ways to a task give it the same keywords, and can then share its results
		known, _ := e.sameForms.LoadOrStore(f.digest(), f)
		f = known.(*form)
	}
	e.forms.Store(lineage, f)
	return f
}

func (f *form) digest() eval.Digest {
	digest := eval.Of(f.task).Then(eval.Of([2]bool{f.private, f.noLog}))
	for _, entry := range f.entries {
		if entry.value.Kind == yaml.ScalarNode {
			digest = digest.Then(eval.Of(entry.value.Value)).Then(eval.Of(entry.value.Tag)).Then(eval.Of(entry.value.Style))
			entry.value = nil
		}
		digest = digest.Then(eval.Of(entry))
	}
	return digest
}

func newForm(step *plan.Step) *form {
	f := &form{task: step.Task, noLog: secret.UnderNoLog(step)}
	for at := range step.Lineage() {
		f.private = f.private || at.Task.File.Private()
	}
	f.addModuleDefaults(step)
	f.addArguments()
	f.addKeywords(step)
	f.templated = slices.ContainsFunc(f.entries, func(e entry) bool { return !e.expression && holdsTemplate(e.value) })
	return f
}

func isTemplate(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Tag != "!unsafe" && (ansible.Templated(n.Value) || render.HasHeader(n.Value))
}

// holdsTemplate counts a vaulted value in, since what stands for one depends on the world.
func holdsTemplate(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || source.IsVaulted(n) || isTemplate(n) ||
		slices.ContainsFunc(n.Content, holdsTemplate)
}

func (f *form) add(e entry) {
	e.value = source.Resolve(e.value)
	if e.value != nil {
		f.entries = append(f.entries, e)
	}
}

// addAll adds the members of a mapping, or a template that gives one. Their names follow that of like.
func (f *form) addAll(mapping *yaml.Node, like entry) {
	if isTemplate(mapping) {
		like.value = mapping
		like.spreads = true
		f.add(like)
	}
	for key, value := range source.Pairs(mapping) {
		f.add(entry{name: like.name + key.Value, value: value, keyword: like.keyword})
	}
}

// layersOf lists the values of a keyword that adds to what it inherits, from the play's to the task's own.
func layersOf(step *plan.Step, keyword string) []*yaml.Node {
	var layers []*yaml.Node
	for at := range step.Lineage() {
		value := at.Task.Keyword(keyword)
		if at != step && at.Task.Dynamic() {
			value = source.Get(at.Task.Apply(), keyword)
		}
		layers = slices.Concat(ansible.Listed(value), layers)
	}
	return slices.Concat(ansible.Listed(source.Get(step.Play.Node, keyword)), layers)
}

func (f *form) addModuleDefaults(step *plan.Step) {
	var nearest *yaml.Node
	for _, layer := range layersOf(step, "module_defaults") {
		for key, options := range source.Pairs(layer) {
			module := ansible.ShortModule(key.Value)
			switch own := f.task.Module; {
			case module == own || module == ansible.LastPart(own) || ansible.LastPart(module) == own:
				nearest = options
			case strings.HasPrefix(module, "group/") && keywords.Options[own] == nil:
				// Only the collection can tell whether the module is in the group.
				f.addAll(options, entry{name: "module_defaults." + module + ".", keyword: true})
			}
		}
	}
	if nearest != nil {
		f.addAll(nearest, entry{})
	}
}

func (f *form) addArguments() {
	task := f.task
	if args := source.Resolve(task.Keyword("args")); args != nil && isTemplate(args) {
		f.addAll(args, entry{})
	}
	switch free := varfile.String(task.Free); {
	case task.Free == "":
	case slices.Contains(commandModules, ansible.LastPart(task.Module)):
		f.add(entry{name: "cmd", value: free})
	case strings.HasPrefix(task.Module, "include"):
		f.add(entry{name: "file", value: free})
	case strings.HasPrefix(task.Free, "{{") && task.Module != "meta":
		f.addAll(free, entry{})
	default:
		f.add(entry{name: "free_form", value: free})
	}
	isAction := task.ModuleKey != nil && (task.ModuleKey.Value == "action" || task.ModuleKey.Value == "local_action")
	for _, arg := range task.Args.All() {
		if arg.Name == "apply" && task.Dynamic() || arg.Name == "module" && isAction {
			continue
		}
		f.add(entry{name: arg.Name, value: arg.Value, expression: expressionOptions[task.Module] == arg.Name})
	}
	if isAction && ansible.Templated(task.Module+" }}") {
		f.add(entry{name: "action", value: task.ModuleValue, keyword: true})
	}
}

func (f *form) addKeywords(step *plan.Step) {
	for _, name := range inherited {
		f.add(entry{name: name, value: step.Keyword(name), keyword: true})
	}
	if key := f.task.ModuleKey; key != nil && key.Value == "local_action" {
		f.add(entry{name: "delegate_to", value: varfile.String("localhost"), keyword: true})
	}
	for _, name := range ownKeywords {
		f.add(entry{name: name, value: f.task.Keyword(name), keyword: true})
	}
	for _, name := range conditionKeywords {
		f.add(entry{name: name, value: f.task.Keyword(name), keyword: true, expression: true})
	}
	for _, layer := range layersOf(step, "environment") {
		f.addAll(layer, entry{name: "environment.", keyword: true})
	}
}
