package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// checkTagsInResults finds a tag in a string that ends up in a fact, a loop's item or a part of a lookup's term. Before
// 2.19 those were rendered once more.
func checkTagsInResults(p *check.Pass, project *ansibleProject) {
	for _, site := range project.sites {
		if site.OnlyNames() || site.Template == nil || site.HasExpr() || site.IsConditional() {
			continue
		}
		for e := range site.expressions {
			if !strings.Contains(e.Root.Range().In(site.Value), "{{") {
				continue
			}
			for _, literal := range ast.All[*ast.String](e.Root) {
				checkTagsInResult(p, site, e, literal)
			}
		}
	}
}

func checkTagsInResult(p *check.Pass, site *ansibleSite, e check.Expression, literal *ast.String) {
	project := site.project
	parts, found := embeddedParts(site, literal)
	// Other tools' tags are put in strings to keep them from Ansible.
	if !found || !slices.ContainsFunc(project.Embedded(literal), func(name string) bool {
		return len(project.Definitions[name]) > 0 || isBuiltIn(name)
	}) {
		return
	}
	holder, isComputed := site.holderOf(literal)
	name, _ := tree.Called(holder)
	inLookup := jinjanames.IsLookup(name)
	switch {
	case inLookup && isComputed:
	case holder != nil || !site.isValue() || !site.usesOfValue().has(rendersAgain):
		return
	case project.kinds.SourcesOf(site.Site, e.Root).HasCall("lookup", "query", "q"):
		return // what a lookup had a part in was never rendered again
	}
	d := check.Diagnostic{
		Place:   site.At(literal.Span),
		Message: "a tag inside this string was rendered later, and is plain text from ansible-core 2.19",
		Advice:  "join the parts with ~, without braces",
	}
	isSettled := func(p part) bool { return p.tag == nil || project.isSettled(p) }
	if len(parts) > 1 && !strings.Contains(site.Value, "{%") && !looksLikeData(parts[0]) &&
		!isGuardedIn(e.Root, literal) && !slices.ContainsFunc(parts, func(p part) bool { return !isSettled(p) }) {
		if joined, ok := joinParts(parts); ok {
			if _, isItem := site.parentOf(literal).(*ast.List); !isItem {
				joined = "(" + joined + ")"
			}
			d.Fix = site.Edit(check.Replace(literal, joined)).With(check.Restores)
		}
	}
	p.Report(d)
}

// holderOf returns the first node above a string that does not pass it on unchanged, or nil if it reaches the result.
// isJoined is set if it is joined to something on the way.
func (site *ansibleSite) holderOf(n ast.Node) (holder ast.Node, isJoined bool) {
	for _, parent := range site.ancestors(n) {
		passesOn := false
		switch parent := parent.(type) {
		case *ast.Paren, *ast.List, *ast.Map:
			passesOn = true
		case *ast.Conditional:
			passesOn = parent.Cond != n
		case *ast.Binary:
			passesOn = parent.Op == ast.Add || parent.Op == ast.Concat
			isJoined = true
		case *ast.Filter:
			passesOn = slices.Contains([]string{"default", "d", "ternary", "combine", "union", "list"}, filterName(parent))
		}
		if !passesOn {
			return parent, isJoined
		}
		n = parent
	}
	return nil, isJoined
}

// isSettled reports whether a tag has the same value when a fact is set as when the fact is read.
func (p *ansibleProject) isSettled(tag part) bool {
	if tag.sources.Unsafe || variesByRead(tag.sources) {
		return false
	}
	for name := range tag.sources.Names {
		if p.Levels[name].Has(vars.SetFact, vars.Register, vars.LoopVar, vars.IncludeVars, vars.TaskVars) ||
			name == "item" {
			return false
		}
	}
	return true
}
