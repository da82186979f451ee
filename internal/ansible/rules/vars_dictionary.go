package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var varsDictionary = &check.Rule{
	Name:     "vars-dictionary",
	Severity: check.Warning,
	Summary:  "The variable `vars`, which ends in ansible-core 2.24",
	Doc: check.Doc(`
´vars[k]´ becomes ´lookup('vars', k)´, and ´k in vars´ asks the ´varnames´ lookup. ´hostvars´ is no substitute, since it lacks the play's
variables.

Before 2.19 a lookup fails at once on a name that is undefined, so there is no fix under ´default´, a test, or an argument that may go
unused. There ´vars´ also leaves a value's templates unevaluated, and lacks loop variables, so there is none if the key may name such a
variable.`),
	Example: `-- site.yml --
- hosts: all
  vars: {stage: prod, port_prod: 443}
  tasks:
    - debug: {msg: "{{ vars['port_' ~ stage] }}"}
`,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			read := site.project.ReadAt(site.Site, n)
			if read != nil && site.reads(n, "vars") && len(site.project.Definitions["vars"]) == 0 {
				parent := tree.Parents(e.Root)[n]
				d := check.Diagnostic{
					Place:   site.At(n.Range()),
					Message: "vars is undefined from ansible-core 2.24",
					Advice:  "use the vars or varnames lookup",
				}
				if e.Dialect == check.Jinja && !isGuarded(read) && lookupAgrees(site, e, n, parent) {
					d.Fix = e.Edit(withoutVars(e, n, parent)...)
				}
				p.Report(d)
			}
		}, "vars")
	}),
}

var variableName = lazy.Regexp(`^\w+$`)

func withoutVars(e check.Expression, n, parent ast.Node) []source.Edit {
	lookup := "lookup(" + e.Quoted("vars") + ", "
	switch parent := parent.(type) {
	case *ast.Member:
		if !jinjanames.IsDictMethod(parent.Name) {
			return []source.Edit{check.Replace(parent, lookup+e.Quoted(parent.Name)+")")}
		}
	case *ast.Index:
		if key := parent.Key.Range(); parent.X == n {
			return []source.Edit{
				{Start: parent.Start, End: key.Start, Text: lookup},
				{Start: key.End, End: parent.End, Text: ")"},
			}
		}
	case *ast.Binary:
		name, literal := tree.Text(parent.Left)
		if parent.Right != n || parent.Op != ast.In && parent.Op != ast.NotIn {
			return nil
		}
		pattern := e.Quoted("^") + " ~ ((" + parent.Left.Range().In(e.Value) + ") | regex_escape) ~ " + e.Quoted("$")
		if literal && variableName().MatchString(name) {
			pattern = e.Quoted("^" + name + "$")
		} else if _, isName := parent.Left.(*ast.Name); isName {
			pattern = e.Quoted("^") + " ~ (" + parent.Left.Range().In(e.Value) + " | regex_escape) ~ " + e.Quoted("$")
		}
		comparison := "> 0"
		if parent.Op == ast.NotIn {
			comparison = "== 0"
		}
		names := "q(" + e.Quoted("varnames") + ", " + pattern + ")"
		return []source.Edit{check.Replace(parent, names+" | length "+comparison)}
	}
	return nil
}
