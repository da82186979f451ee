package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var nestedTemplate = &check.Rule{
	Name:     "nested-template",
	Severity: check.Warning,
	Summary:  "A tag inside a string that is passed to a lookup, or that ends up in a fact or a loop",
	Doc: check.Doc(`
Ansible evaluates such a tag today, with a warning, and takes it for plain text from 2.23. The fix passes the value itself, and joins
text to it with ´~´. A value that may be null gets a test, since a tag prints nothing for it and ´~´ prints ´None´.

There is no fix where a release before 2.19 would give the lookup another term: a lone tag that computes a number, text that looks like
a list or mapping, or a task's result. Nor is there one for joined text under ´default´, which does not catch the failure of ´~´.

A string in a fact, in a loop's item, or joined into a lookup's term was rendered once more before 2.19, and now keeps its braces. The
fix is the same, unless a task may change the value between the setting of the fact and its reading.`),
	Example: `-- site.yml --
- hosts: all
  vars: {user: deploy}
  tasks:
    - debug: {msg: "{{ lookup('file', 'keys/{{ user }}.pub') }}"}
`,
	Harm: check.Doc(
		`Today it reads ´keys/deploy.pub´, with a warning. From 2.23 it looks for a file with braces in its name, and fails.`,
	),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			name, args := tree.Called(n)
			if !jinjanames.IsLookup(name) || len(args) < 2 || e.Dialect != check.Jinja || site.IsConditional() {
				return
			}
			for _, term := range args[1:] {
				terms := []ast.Node{term}
				if list, ok := term.(*ast.List); ok {
					terms = list.Items
				}
				for _, term := range terms {
					if literal, ok := term.(*ast.String); ok {
						checkLookupTerm(p, site, e, n, literal)
					}
				}
			}
		}, "lookup", "query", "q(")
		checkTagsInResults(p, project)
	}),
}

func checkLookupTerm(p *check.Pass, site *ansibleSite, e check.Expression, call ast.Node, literal *ast.String) {
	parts, found := embeddedParts(site, literal)
	if !found {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(literal.Span),
		Message: "a tag inside a lookup's string is plain text from ansible-core 2.23",
		Advice:  "join the parts with ~, without braces",
	}
	// The tag does not see what a template has set, which the expression around it would.
	if len(parts) > 0 && !strings.Contains(site.Value, "{%") {
		if term, ok := termOf(parts, call, isGuardedIn(e.Root, call)); ok {
			d.Fix = site.Edit(check.Replace(literal, term))
		}
	}
	p.Report(d)
}

// termOf gives the expression that passes a lookup the same term as the parts of a string do, on every release.
func termOf(parts []part, call ast.Node, guarded bool) (term string, ok bool) {
	// Before 2.19 a lookup evaluates its terms, and joined text has lost the mark that forbids that.
	isUnsafe := func(p part) bool { return p.tag != nil && p.sources.Unsafe }
	first := parts[0]
	switch {
	case looksLikeData(first):
		return "", false
	case len(parts) > 1:
		term, ok = joinParts(parts)
		return term, ok && !guarded && !slices.ContainsFunc(parts, isUnsafe)
	}
	// Before 2.19 only a bare name keeps the type of a number or of null.
	if _, isName := first.tag.(*ast.Name); isName || !first.kind.May(types.Number|types.Null|types.Unknown) {
		return first.operand, true
	}
	_, args := tree.Called(call)
	takesName := slices.ContainsFunc(
		[]string{"file", "template", "vars"},
		func(plugin string) bool { return isText(args[0], plugin) },
	)
	return first.operand + " | string", takesName && !isUnsafe(first)
}

// looksLikeData reports whether text that starts with a part may be taken for a list, mapping or boolean, as it is
// before 2.19.
func looksLikeData(first part) bool {
	spellsData := func(text string) bool {
		return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") || text == "True" || text == "False"
	}
	if first.tag == nil {
		return spellsData(first.operand[1:])
	}
	return first.kind.May(types.AnyText) &&
		(first.sources.HasText(spellsData) || first.sources.HasCall("to_json", "to_nice_json", "to_yaml"))
}
