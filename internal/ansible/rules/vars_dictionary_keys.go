package rules

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// mayUseLookups reports whether a fix may bring lookups into a site.
func (site *ansibleSite) mayUseLookups() bool {
	// Before 2.19 a condition may not have a lookup's result pasted into it.
	return !site.defines("lookup") && !site.defines("q") && (!site.IsConditional() || site.Expression != nil)
}

// lookupAgrees reports whether the vars lookup gives what vars does for the names that fit a pattern, on every release.
func lookupAgrees(site *ansibleSite, pattern string) bool {
	return !site.mayNameTransient(pattern) && site.project.templatedFitting(pattern) == nil
}

// templatedFitting returns a definition that has a template, and whose name fits a pattern, or nil.
func (p *ansibleProject) templatedFitting(pattern string) *varfile.Var {
	fits := regexp.MustCompile("^(?:" + pattern + ")$")
	prefix, _ := regexp.MustCompile(pattern).LiteralPrefix()
	first, _ := slices.BinarySearch(p.defined, prefix)
	for _, name := range p.defined[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if i := slices.IndexFunc(p.Definitions[name], isTemplatedVar); i >= 0 && fits.MatchString(name) {
			return p.Definitions[name][i]
		}
	}
	return nil
}

// templatedValueRead returns a definition with a template that vars[k] is seen to read, or nil.
func templatedValueRead(site *ansibleSite, dictionary, access ast.Node) *varfile.Var {
	if key := keyOf(dictionary, access); key != nil {
		if pattern := keyPattern(site, key); pattern != anyName {
			return site.project.templatedFitting(pattern)
		}
	}
	return nil
}

// isSurelyDefined reports whether a key is made of parts that have a value, so that a guard around it is for the
// variable that it names.
func (site *ansibleSite) isSurelyDefined(key ast.Node) bool {
	key = ast.Unparen(key)
	if pair, ok := key.(*ast.Binary); ok && (pair.Op == ast.Concat || pair.Op == ast.Add) {
		return true // an undefined part fails there, whatever guards the whole
	}
	return len(site.textsOf(key)) > 0
}

const anyName = ".*"

// keyPattern gives a regular expression for the names that a key may be.
func keyPattern(site *ansibleSite, key ast.Node) string {
	key = ast.Unparen(key)
	if pair, ok := key.(*ast.Binary); ok && (pair.Op == ast.Concat || pair.Op == ast.Add) {
		return keyPattern(site, pair.Left) + keyPattern(site, pair.Right)
	}
	var choices []string
	for _, text := range site.textsOf(key) {
		choices = append(choices, regexp.QuoteMeta(text))
	}
	if len(choices) == 0 {
		return anyName
	}
	return "(?:" + strings.Join(choices, "|") + ")"
}

// textsOf lists all the strings that a node may be, or returns nil if they are not known.
func (site *ansibleSite) textsOf(n ast.Node) []string {
	if text, ok := tree.Text(n); ok {
		return []string{text}
	}
	if texts := site.textsOfLoop(n); texts != nil {
		return texts
	}
	if _, isName := n.(*ast.Name); !isName || isSettable(site, n) || !site.kindOf(n).Only(types.AnyText) {
		return nil
	}
	sources := site.project.kinds.SourcesOf(site.Site, n)
	if sources.Open || len(sources.Names) > 1 || len(sources.Calls) > 1 {
		return nil
	}
	return slices.Sorted(maps.Keys(sources.Texts))
}

// textsOfLoop is textsOf for the item of a loop over a written list, and for a field of that item.
func (site *ansibleSite) textsOfLoop(n ast.Node) (texts []string) {
	for _, value := range site.valuesOfLoop(n) {
		if !isConstantText(value) {
			return nil
		}
		texts = append(texts, value.Value)
	}
	return texts
}

func isConstantText(value *yaml.Node) bool {
	return value != nil && value.Tag == "!!str" && !ansible.Templated(value.Value)
}

// valuesOfLoop lists what a node is in each round of a loop over a written list, if it is the item or a field of it.
// A missing field is nil.
func (site *ansibleSite) valuesOfLoop(n ast.Node) (values []*yaml.Node) {
	if site.Task == nil || !site.Task.Loops() {
		return nil
	}
	item, field, hasField := tree.Keyed(n)
	if !hasField {
		item = n
	}
	kind, over := site.Task.Loop()
	if kind != "" && kind != "items" && kind != "list" || !site.reads(item, site.Task.LoopVars()[0]) {
		return nil
	}
	for _, value := range source.Items(over) {
		if hasField {
			value = source.Get(value, field)
		}
		values = append(values, value)
	}
	return values
}

// mayNameTransient reports whether a pattern is meant for a name that is set after vars is made: by the task, or by
// template_vars.
func (site *ansibleSite) mayNameTransient(pattern string) bool {
	var names []string
	if site.Task != nil {
		names = slices.Clone(site.Task.LoopVars())
		for _, registered := range site.Task.RegisteredVars() {
			names = append(names, registered.Name)
		}
	}
	if site.Task == nil || site.Variable != "" {
		names = append(names, "item")
		for name := range site.project.hidden().templateVars {
			names = append(names, name)
		}
		for name, levels := range site.project.Levels {
			if levels.Has(vars.LoopVar) {
				names = append(names, name)
			}
		}
	}
	return pattern != anyName && slices.ContainsFunc(names, regexp.MustCompile("^(?:"+pattern+")$").MatchString)
}

// isNeededAtOnce reports whether an expression fails anyway if a part of it is undefined.
func isNeededAtOnce(site *ansibleSite, e check.Expression, n ast.Node) bool {
	parents := tree.Parents(e.Root)
	for ; n != e.Root; n = parents[n] {
		switch parent := parents[n].(type) {
		case *ast.Paren, *ast.Member, *ast.Index, *ast.Conditional:
		case *ast.Unary, *ast.Chain:
			return true
		case *ast.Binary:
			if !tree.IsLogical(parent.Op) {
				return true
			}
		case *ast.Filter:
			return parent.X == n
		case *ast.Call:
			return parent.Func == n
		default:
			return false
		}
	}
	for _, tag := range site.Tags() {
		if slices.Contains(tag.Exprs, e.Root) {
			return !bindingStatement().MatchString(tag.In(site.Value))
		}
	}
	return true
}

var bindingStatement = lazy.Regexp(`^\{%[-+]?\s*(set|with|macro)\b`)
