package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// lookupAgrees reports whether a lookup gives what a use of vars does, on every release.
func lookupAgrees(site *ansibleSite, e check.Expression, n, parent ast.Node) bool {
	// Before 2.19 a condition may not have a lookup's result pasted into it.
	if site.defines("lookup") || site.IsConditional() && site.Expression == nil {
		return false
	}
	if test, ok := parent.(*ast.Binary); ok {
		return !site.defines("q") && !site.mayNameTransient(keyPattern(site, test.Left))
	}
	var pattern string
	switch access := parent.(type) {
	case *ast.Member:
		pattern = regexp.QuoteMeta(access.Name)
	case *ast.Index:
		if access.X != n {
			return false
		}
		pattern = keyPattern(site, access.Key)
	default:
		return false
	}
	fits := regexp.MustCompile("^(?:" + pattern + ")$")
	isTemplated := func(name string) bool {
		return fits.MatchString(name) && slices.ContainsFunc(site.project.Definitions[name], isTemplatedVar)
	}
	return isNeededAtOnce(site, e, parent) && !site.mayNameTransient(pattern) &&
		!slices.ContainsFunc(site.project.defined, isTemplated)
}

const anyName = ".*"

// keyPattern gives a regular expression for the names that a key may be.
func keyPattern(site *ansibleSite, key ast.Node) string {
	key = ast.Unparen(key)
	if text, ok := tree.Text(key); ok {
		return regexp.QuoteMeta(text)
	}
	if pair, ok := key.(*ast.Binary); ok && (pair.Op == ast.Concat || pair.Op == ast.Add) {
		return keyPattern(site, pair.Left) + keyPattern(site, pair.Right)
	}
	if _, isName := key.(*ast.Name); !isName || isSettable(site, key) || !site.kindOf(key).Only(types.AnyText) {
		return anyName
	}
	sources := site.project.kinds.SourcesOf(site.Site, key)
	if sources.Open || len(sources.Names) > 1 || len(sources.Texts) == 0 || len(sources.Calls) > 1 {
		return anyName
	}
	var choices []string
	for text := range sources.Texts {
		choices = append(choices, regexp.QuoteMeta(text))
	}
	return "(?:" + strings.Join(choices, "|") + ")"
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
