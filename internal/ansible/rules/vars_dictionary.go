package rules

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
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
| Form | Fix |
|---|---|
| ´vars[k]´ | ´lookup('vars', k)´ |
| ´vars[k] \| default(1)´, ´vars.get(k, 1)´ | ´lookup('vars', k, default=1)´, for a literal other than null |
| ´k in vars´, ´vars[k] is defined´ | A count of what the ´varnames´ lookup finds |
| ´vars \| dict2items \| selectattr('key', 'match', p)´, ´vars.keys() \| select('match', p)´ | ´q('varnames', p)´, with the values if they are used |

´hostvars´ is no substitute, since it lacks the play's variables.

Before 2.19 ´vars´ leaves a value's templates unevaluated, and lacks loop variables, so there is no fix if the key may name such a
variable. A loop over a written list shows which names it may be. There a lookup also fails at once on a name that is undefined, so
there is none in a place where the value may go unused.`),
	Example: `-- site.yml --
- hosts: all
  vars: {stage: prod, port_prod: 443}
  tasks:
    - debug: {msg: "{{ vars['port_' ~ stage] | default(80) }}"}
`,
	Harm: check.Doc(`
The port is 443 today. From 2.24 ´vars´ is undefined, so it is 80; without ´default´ the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			read := site.project.ReadAt(site.Site, n)
			if read != nil && site.reads(n, "vars") && len(site.project.Definitions["vars"]) == 0 {
				parents := tree.Parents(e.Root)
				d := check.Diagnostic{
					Place:   site.At(n.Range()),
					Message: "vars is undefined from ansible-core 2.24",
					Advice:  "use the vars or varnames lookup",
				}
				if e.Dialect == check.Jinja && !read.MaybeLocal && site.mayUseLookups() {
					d.Fix = e.Edit(replaceVars(site, e, read, parents)...)
				}
				if s, ok := selectionFrom(n, parents); ok && s.isMapping && s.whole == e.Root && site.IsConditional() {
					d.Fix = d.Fix.With(check.Restores) // it also makes a boolean of the condition
				}
				if v := templatedValueRead(site, n, parents[n]); d.Fix == nil && v != nil {
					const label = "before 2.19 vars gives this template unevaluated, and the lookup gives its value"
					d.Related = []check.Related{check.AtVar(v).Labeled(label)}
				}
				p.Report(d)
			}
		}, "vars")
	}),
}

// replaceVars gives the edits that do without one read of vars, or nil if none keep the result on every release.
func replaceVars(site *ansibleSite, e check.Expression, read *xref.Read, parents map[ast.Node]ast.Node) []source.Edit {
	n := read.Node
	if selection, ok := selectionFrom(n, parents); ok {
		return selection.edits(site, e, parents)
	}
	if test, ok := parents[n].(*ast.Binary); ok {
		if test.Right != n || test.Op != ast.In && test.Op != ast.NotIn || isGuarded(read) ||
			site.mayNameTransient(keyPattern(site, test.Left)) {
			return nil
		}
		return []source.Edit{check.Replace(test, countOfName(e, test.Left, test.Op == ast.In))}
	}
	access := parents[n]
	key := keyOf(n, access)
	var fallback ast.Node
	if call, ok := parents[access].(*ast.Call); ok && call.Func == access {
		if _, method, _ := tree.Keyed(access); method != "get" || len(call.Args) != 2 {
			return nil
		}
		access = call
		key = call.Args[0]
		fallback = call.Args[1]
	}
	if key == nil || !lookupAgrees(site, keyPattern(site, key)) {
		return nil
	}
	lookup := "lookup(" + e.Quoted("vars") + ", "
	switch name, args, isTest := types.Applied(parents[access]); {
	case fallback != nil:
	case isTest && args[0] == access && (name == "defined" || name == "undefined") && site.isSurelyDefined(key):
		test := parents[access].(*ast.Test)
		count := countOfName(e, key, name == "defined" != test.Negated)
		if outer, ok := parents[test].(*ast.Binary); test != e.Root && (!ok || !tree.IsLogical(outer.Op)) {
			count = "(" + count + ")"
		}
		return []source.Edit{check.Replace(test, count)}
	case jinjanames.IsDefault(name) && len(args) == 2 && args[0] == access:
		access = parents[access]
		fallback = args[1]
	case isGuarded(read) || !isNeededAtOnce(site, e, access):
		return nil
	default:
		if index, ok := access.(*ast.Index); ok { // the key stays as it is written, with its line breaks
			return []source.Edit{
				{Start: index.Start, End: key.Range().Start, Text: lookup},
				{Start: key.Range().End, End: index.End, Text: ")"},
			}
		}
		return []source.Edit{check.Replace(access, lookup+spellKey(e, key)+")")}
	}
	if !isPlainDefault(fallback) || !site.isSurelyDefined(key) {
		return nil
	}
	option := ", default=" + fallback.Range().In(e.Value)
	return []source.Edit{check.Replace(access, lookup+spellKey(e, key)+option+")")}
}

// keyOf returns the k of vars[k], or a string with no place for that of vars.k.
func keyOf(dictionary, access ast.Node) ast.Node {
	switch access := access.(type) {
	case *ast.Member:
		if !jinjanames.IsDictMethod(access.Name) {
			return &ast.String{Value: access.Name}
		}
	case *ast.Index:
		if access.X == dictionary {
			return access.Key
		}
	}
	return nil
}

func spellKey(e check.Expression, key ast.Node) string {
	if text, ok := tree.Text(key); ok && key.Range() == (ast.Span{}) {
		return e.Quoted(text)
	}
	return key.Range().In(e.Value)
}

var variableName = lazy.Regexp(`^\w+$`)

// countOfName spells the test of whether there is a variable of some name, or whether there is none.
func countOfName(e check.Expression, key ast.Node, exists bool) string {
	name := spellKey(e, key)
	if !tree.IsPlain(key) && ast.Unparen(key) == key {
		name = "(" + name + ")"
	}
	pattern := e.Quoted("^") + " ~ (" + name + " | regex_escape) ~ " + e.Quoted("$")
	if text, written := tree.Text(key); written && variableName().MatchString(text) {
		pattern = e.Quoted("^" + text + "$")
	}
	comparison := "== 0"
	if exists {
		comparison = "> 0"
	}
	return "q(" + e.Quoted("varnames") + ", " + pattern + ") | length " + comparison
}

// isPlainDefault reports whether a value can be the default of the vars lookup, which takes null for no default and
// evaluates the tags in any other.
func isPlainDefault(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.String:
		return !strings.Contains(n.Value, "{") && !strings.HasPrefix(n.Value, "[")
	case *ast.Int, *ast.Float, *ast.Bool:
		return true
	case *ast.List:
		return len(n.Items) == 0
	case *ast.Map:
		return len(n.Pairs) == 0
	}
	return false
}
