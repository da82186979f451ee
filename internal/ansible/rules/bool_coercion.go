package rules

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var boolCoercion = &check.Rule{
	Name:     "bool-coercion",
	Severity: check.Warning,
	Summary:  "`bool` of a value that spells no boolean, which fails from ansible-core 2.23",
	Doc: check.Doc(`
Today ´bool´ gives false for null, ´''´, ´'abc'´ and 3, with a warning. For null, ´''´ and an environment variable that may be unset, the fix
puts ´default(false, true)´ first. A name that may be undefined gets ´or false´ instead, so that it still fails.

Before 2.19 ´bool´ keeps null, so null has a fix only where it is tested for truth. For any other value false was probably not meant,
so there is no fix. That includes a variable's name without braces in a loop's item, as in ´{path: /src, when: self_build}´.`),
	Example: `-- site.yml --
- hosts: all
  vars: {use_proxy: ""}
  tasks:
    - debug: {msg: proxied}
      when: use_proxy | bool
`,
	Harm: check.Doc(`The task is skipped, with a deprecation warning. From 2.23 it fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			name, args, _ := types.Applied(n)
			if name != "bool" || len(args) != 1 {
				return
			}
			x := args[0]
			checkNamesInLoop(p, site, x)
			d := check.Diagnostic{Place: site.At(n.Range()), Related: site.definitionsOf(x, types.Null|types.Empty)}
			lookup, terms := tree.Called(ast.Unparen(x))
			readsEnvironment := lookup == "lookup" && len(terms) == 2 && isText(terms[0], "env")
			switch odd := oddDefinitions(site, x); {
			case len(odd) > 0:
				d.Message = fmt.Sprintf("`%s` spells no boolean", site.Brief(x))
				d.Advice = "compare it, or use is truthy"
				d.Related = odd
				d.Quoted = quotedDefinitions(site, x)
			case project.kinds.TypeOf(site.Site, x).Seen().May(types.Null|types.Empty) && !isTestedFirst(site, x),
				readsEnvironment:
				d.Message = fmt.Sprintf("`%s` may be null or empty", site.Brief(x))
				d.Advice = "put default(false, true) before bool"
				fixEmptyForBool(&d, site, e, n, x)
			default:
				return
			}
			d.Message += ", for which bool gives false today and fails from ansible-core 2.23"
			p.Report(d)
		}, "bool")
	}),
}

// checkNamesInLoop finds the items of a loop that give bool the name of a variable, where its value was meant.
func checkNamesInLoop(p *check.Pass, site *ansibleSite, x ast.Node) {
	for _, value := range site.valuesOfLoop(ast.Unparen(x)) {
		if !isConstantText(value) || len(site.project.Definitions[value.Value]) == 0 {
			continue
		}
		p.Report(check.Diagnostic{
			Place: check.AtNode(site.Site.File, value),
			Message: "without braces this is the text " + value.Value + ", and not the variable; " +
				"bool gives false for it today, and fails from ansible-core 2.23",
			Advice:  "put it in quotes and braces",
			Related: []check.Related{site.At(x.Range()).Labeled("it goes to bool here")},
		})
	}
}

func fixEmptyForBool(d *check.Diagnostic, site *ansibleSite, e check.Expression, call, x ast.Node) {
	switch {
	case site.kindOf(x).May(types.Null|types.Unknown) && !isOnlyTested(site, e, call):
		d.Advice += "; before 2.19 that turns a result of null into false"
	case isAlwaysDefined(site, x) && e.Dialect == check.Expr:
		d.Fix = e.Edit(check.Wrap(x, "default(", ", false, true)")...)
	case isAlwaysDefined(site, x):
		d.Fix = e.Edit(check.Wrap(x, "", " | default(false, true)")...)
	case e.Dialect == check.Jinja && !isGuardedIn(e.Root, call):
		d.Advice = "put `or false` before bool"
		d.Fix = e.Edit(check.Wrap(x, "(", " or false)")...)
	}
}

// isAlwaysDefined reports whether a value is sure to be there: it is a lookup's, has a default, or is a constant of its
// play or role.
func isAlwaysDefined(site *ansibleSite, x ast.Node) bool {
	x = ast.Unparen(x)
	name, args, _ := types.Applied(x)
	if name == "lookup" ||
		jinjanames.IsDefault(name) && len(args) > 1 && tree.IsLiteral(args[1]) {
		return true
	}
	project := site.project
	read := project.ReadAt(site.Site, x)
	if read == nil || slices.ContainsFunc(project.Definitions[read.Name], isTemplatedVar) {
		return false
	}
	steps := project.Steps[site.Task]
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(step *plan.Step) bool {
		inRole := step.Use != nil &&
			slices.ContainsFunc(slices.Concat(step.Use.Defaults, step.Use.Vars), func(set *varfile.Set) bool {
				return set.Get(read.Name) != nil
			})
		return !inRole && step.Play.Vars.Get(read.Name) == nil
	})
}

func isTemplatedVar(v *varfile.Var) bool {
	return slices.ContainsFunc(types.Leaves(v.Value), func(scalar *yaml.Node) bool {
		return ansible.Templated(scalar.Value) && scalar.Tag != "!unsafe"
	})
}

var ifStatement = lazy.Regexp(`^\{%[-+=]*\s*(el)?if\b`)

// isOnlyTested reports whether nothing but the truth of a node matters, so that null and false are alike there.
func isOnlyTested(site *ansibleSite, e check.Expression, n ast.Node) bool {
	parents := tree.Parents(e.Root)
	for ; n != e.Root; n = parents[n] {
		switch parent := parents[n].(type) {
		case *ast.Paren:
		case *ast.Unary:
			return parent.Op == ast.Not
		case *ast.Conditional:
			if parent.Cond == n {
				return true
			}
		case *ast.Binary:
			if !tree.IsLogical(parent.Op) {
				return false
			}
		default:
			name, args, _ := types.Applied(parent)
			return (name == "truthy" || name == "falsy" || name == "ternary" && len(args) == 3) && args[0] == n
		}
	}
	if _, whole := scoped.WholeTag(site.Template); site.IsConditional() && (site.Expression != nil || whole) {
		return true
	}
	for _, tag := range site.Tags() {
		if slices.Contains(tag.Exprs, e.Root) {
			return ifStatement().MatchString(tag.In(site.Value))
		}
	}
	return false
}

// isTestedFirst reports whether a site, or another condition of its task, also reads the name without bool, as it would
// to keep null from it.
func isTestedFirst(site *ansibleSite, x ast.Node) bool {
	read := site.project.ReadAt(site.Site, ast.Unparen(x))
	return read != nil && slices.ContainsFunc(site.project.Reads[read.Name], func(other *xref.Read) bool {
		if other.Site != site.Site &&
			(!site.IsConditional() || !other.Site.IsConditional() || other.Site.Task != site.Task) {
			return false
		}
		name, _, _ := types.Applied(tree.Parent(other.Root, other.Node))
		return other != read && name != "bool"
	})
}

// oddDefinitions lists a name's definitions if each is a constant that bool does not know.
func oddDefinitions(site *ansibleSite, x ast.Node) []check.Related {
	read := site.project.ReadAt(site.Site, ast.Unparen(x))
	if read == nil || isTestedFirst(site, x) {
		return nil
	}
	var places []check.Related
	for _, v := range site.project.Definitions[read.Name] {
		if !isOddConstant(site, v) {
			return nil
		}
		places = append(places, check.AtVar(v).Labeled(isHere(v, v.Value.Value)))
	}
	return places
}

func quotedDefinitions(site *ansibleSite, x ast.Node) []check.QuotedValue {
	var values []check.QuotedValue
	for _, v := range site.project.Definitions[site.project.ReadAt(site.Site, ast.Unparen(x)).Name] {
		values = append(values, check.QuotedValue{
			Name:   v.Name,
			Value:  v.Value.Value,
			File:   v.File,
			Shown:  isHere(v, v.Value.Value),
			Masked: isHere(v, secret.Masked),
		})
	}
	return values
}

func isHere(v *varfile.Var, value string) string {
	return v.Name + " is " + check.Shorten(value) + " here"
}

func isOddConstant(site *ansibleSite, v *varfile.Var) bool {
	if v.Value == nil || ansible.Templated(v.Value.Value) {
		return false
	}
	kind := site.project.kinds.OfDefinition(v)
	number := jinja.ResolvePlain(v.Value.Value)
	return kind == types.Text || kind == types.Number && number != 0 && number != 1 && number != 0.0 && number != 1.0
}
