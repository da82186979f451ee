package rules

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var dataThatWasText = &check.Rule{
	Name:     "data-that-was-text",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "A computed number or date that is used as the text it was before 2.19",
	Doc: check.Doc(`
A template that computed a number or a date used to give its text. From ansible-core 2.19 ´length´, ´+´ with text and the methods of a
string fail on it, and it equals no string. The fix puts ´| string´ where it is read. There is none if another definition of the name
may be no text on older releases, or where a name that users can set is compared or measured.`),
	Example: `-- site.yml --
- hosts: all
  vars: {major: "{{ '9.4' | int }}"}
  tasks:
    - debug: {msg: "{{ 'supported' if major == '9' else 'unsupported' }}"}
`,
	Harm: check.Doc(`It prints ´supported´ before 2.19, and ´unsupported´ from then on, with no warning.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		done := map[string]bool{}
		for _, site := range project.sites {
			tag, whole := scoped.WholeTag(site.Template)
			if !whole || !mayComputeScalar(ast.Unparen(tag.X)) || !site.isValue() {
				continue
			}
			v, keys := site.definition()
			if v == nil || len(keys) > 0 || done[v.Name] {
				continue
			}
			done[v.Name] = true
			checkComputedScalar(p, site, v, ast.Unparen(tag.X))
		}
	}),
}

// mayComputeScalar tells from an expression's last step alone whether it may give a number or date.
func mayComputeScalar(n ast.Node) bool {
	switch n := asJinja(n).(type) {
	case *ast.Filter:
		switch filterName(n) {
		case "int", "float", "length", "count", "round", "abs", "sum", "random":
			return true
		}
	case *ast.Binary:
		return tree.IsArithmetic(n.Op) && n.Op != ast.Concat
	case *ast.Conditional:
		return tree.IsNumber(n.Then) || mayComputeScalar(n.Then)
	case *ast.Member:
		return n.Name == "rc"
	}
	return isDate(n)
}

func isDate(n ast.Node) bool {
	switch n := asJinja(ast.Unparen(n)).(type) {
	case *ast.Filter:
		return filterName(n) == "to_datetime"
	case *ast.Call:
		name, args := tree.Called(n)
		// A second argument, or fmt, makes it text.
		return name == "now" && !slices.ContainsFunc(args, func(arg ast.Node) bool {
			option, isNamed := arg.(*ast.Keyword)
			return isNamed && option.Name == "fmt" || !isNamed && arg != args[0]
		})
	}
	return false
}

func checkComputedScalar(p *check.Pass, site *ansibleSite, v *varfile.Var, computed ast.Node) {
	project := site.project
	what := "a number"
	if isDate(computed) {
		what = "a date"
	} else if !site.kindOf(computed).Only(types.Number) {
		return
	}
	definitions := project.Definitions[v.Name]
	// Where another definition is a list, what measures the name may well be meant for that one.
	if slices.ContainsFunc(definitions, func(other *varfile.Var) bool {
		return project.kinds.OfDefinition(other).May(types.List | types.Mapping | types.Result)
	}) {
		return
	}
	wasAlwaysText := !slices.ContainsFunc(definitions, func(other *varfile.Var) bool { return !project.wasText(other) })
	for _, use := range project.usesOfName(v.Name) {
		if use.need&(needsText|measures|comparesText) == 0 || use.node == nil ||
			!use.site.reads(use.node, v.Name) || use.site.comparesWithEmptyText(use.node) || site.wasNative() {
			continue
		}
		d := check.Diagnostic{
			Place:   use.site.At(use.node.Range()),
			Message: v.Name + " was text before ansible-core 2.19, and is now " + what + ", on which this fails",
			Advice:  "pass it through string",
			Related: []check.Related{check.AtVar(v).Labeled("it is computed here")},
		}
		if use.need == comparesText {
			d.Message = v.Name + " was text before ansible-core 2.19, and is now " + what + ", which equals no text"
		}
		if wasAlwaysText && (use.need == needsText || !isSettable(use.site, use.node)) {
			d.Fix = use.site.Edit(use.site.piped(use.node, "string")...)
		}
		p.Report(d)
	}
}

// comparesWithEmptyText reports whether a node is compared with the empty string, which no number ever spelt.
func (site *ansibleSite) comparesWithEmptyText(n ast.Node) bool {
	pair, isPair := site.parentOf(n).(*ast.Binary)
	return isPair && tree.IsComparison(pair.Op) && (isText(pair.Left, "") || isText(pair.Right, ""))
}

// wasText reports whether a definition gave text before 2.19.
func (p *ansibleProject) wasText(v *varfile.Var) bool {
	if v.Value == nil {
		return false
	}
	if p.kinds.OfDefinition(v).Only(types.AnyText) {
		return true
	}
	template, _ := p.Template(source.Resolve(v.Value).Value) // what does not parse has no whole tag
	tag, whole := scoped.WholeTag(template)
	// A sum or a random choice may as well be a list.
	return whole && mayComputeScalar(ast.Unparen(tag.X)) &&
		(isDate(tag.X) || p.kinds.OfDefinition(v).Only(types.Number|types.AnyText))
}
