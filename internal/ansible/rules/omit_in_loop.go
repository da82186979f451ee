package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var omitInLoop = &check.Rule{
	Name:     "omit-in-loop",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "`omit` in a loop's item, which no longer reaches the task from 2.19",
	Doc: check.Doc(`
From ansible-core 2.19 a key whose value is ´omit´ is dropped from the item, so reading it fails, or gives its ´default´. The fix is
´| default(omit)´ where the key is all of an argument or is compared with ´omit´. An item that is ´omit´ itself is dropped, and gets a note.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - file: {path: "{{ item.path }}", state: touch, mode: "{{ item.mode }}"}
      loop:
        - {path: /tmp/a, mode: "0600"}
        - {path: /tmp/b, mode: "{{ omit }}"}
`,
	Harm: check.Doc(
		`Before 2.19 the second file gets the default mode. From then on the task fails on it, as it has no ´mode´.`,
	),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		if len(project.Reads["omit"]) == 0 {
			return
		}
		project.eachTask(func(task *ansible.Task) {
			if how, over := task.Loop(); over != nil && (how == "" || how == "items" || how == "list") {
				checkOmittedKeys(p, project, task, over)
			}
		})
	}),
}

// itemsOf lists the items that a loop is written with, in its task or in the variable that it names.
func (p *ansibleProject) itemsOf(over *yaml.Node) []*yaml.Node {
	items := source.Items(over)
	if over.Kind != yaml.ScalarNode {
		return items
	}
	template, _ := p.Template(over.Value) // what does not parse has no whole tag
	if tag, whole := scoped.WholeTag(template); whole {
		if name, isName := tag.X.(*ast.Name); isName {
			for _, v := range p.Definitions[name.Name] {
				items = append(items, source.Items(v.Value)...)
			}
		}
	}
	return items
}

func (p *ansibleProject) mayBeOmit(value *yaml.Node) (found bool) {
	if !strings.Contains(value.Value, "omit") {
		return false
	}
	template, _ := p.Template(value.Value) // what does not parse has no whole tag
	if tag, whole := scoped.WholeTag(template); whole {
		eachChoice(tag.X, func(n ast.Node) { found = found || isOmit(n) })
	}
	return found
}

func isOmit(n ast.Node) bool {
	if scope, key, isKeyed := tree.Keyed(ast.Unparen(n)); isKeyed {
		name, isName := scope.(*ast.Name)
		return isName && name.Name == string(scoped.Ansible) && key == "omit"
	}
	name, isName := ast.Unparen(n).(*ast.Name)
	return isName && name.Name == "omit"
}

func checkOmittedKeys(p *check.Pass, project *ansibleProject, task *ansible.Task, over *yaml.Node) {
	items := project.itemsOf(over)
	var omitted []string
	for _, item := range items {
		if project.mayBeOmit(item) && over.Kind == yaml.SequenceNode {
			p.Report(check.Diagnostic{
				Place:   check.AtNode(task.File, item),
				Message: "from ansible-core 2.19 the task does not run for an item that is omit",
				Advice:  "make the item a mapping, and read its key with default(omit)",
				Minor:   true,
			})
		}
		for i := 1; item.Kind == yaml.MappingNode && i < len(item.Content); i += 2 {
			if project.mayBeOmit(source.Resolve(item.Content[i])) {
				omitted = append(omitted, item.Content[i-1].Value)
			}
		}
	}
	if len(omitted) == 0 {
		return
	}
	for _, read := range project.Reads[task.LoopVars()[0]] {
		site := project.siteOf[read.Site]
		if site == nil || site.Task != task {
			continue
		}
		above := site.ancestors(read.Node)
		if len(above) == 0 {
			continue
		}
		if owner, key, isKeyed := tree.Keyed(above[0]); isKeyed && owner == read.Node && slices.Contains(omitted, key) {
			inAll := !slices.ContainsFunc(items, func(item *yaml.Node) bool { return source.Get(item, key) == nil })
			checkOmittedRead(p, site, above, inAll)
		}
	}
}

// checkOmittedRead looks at the first of some nodes, which reads such a key. The others are its ancestors.
func checkOmittedRead(p *check.Pass, site *ansibleSite, nodes []ast.Node, inAllItems bool) {
	n := nodes[0]
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: "from ansible-core 2.19 `" + site.Brief(n) + "` is undefined where the item has omit",
		Advice:  "add default(omit)",
	}
	passesOn := site.isResult(n)
	if len(nodes) > 1 {
		switch parent := asJinja(nodes[1]).(type) {
		case *ast.Filter:
			if isDefault(parent) && parent.X == n {
				if len(parent.Args) > 0 && isOmit(parent.Args[0]) {
					return
				}
				d.Message += ", so the default applies in place of omit"
				d.Advice = "use default(omit), if that is what is meant"
				inAllItems = false
			}
		case *ast.Binary:
			passesOn = isOmit(parent.Left) || isOmit(parent.Right)
		}
	}
	if passesOn && inAllItems {
		d.Fix = site.Edit(site.piped(n, "default(omit)")...)
	}
	p.Report(d)
}
