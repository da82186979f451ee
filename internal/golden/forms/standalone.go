package forms

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/pass/driver"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Standalone lists the expressions of a manifest, a chart's template, a file of rules or Go source. The form of each is
// the expr that rewrite gives for it. The inputs must have been linked.
func Standalone(found *workspace.Workspace, in *workspace.Input, fixes []*check.Fix) (all []Expression) {
	fixed := fixedValues(fixes)
	sites := append(expressionFields(in), driver.RewriteInput(found, in, pass.Options{}).Sites...)
	slices.SortStableFunc(sites, func(a, b pass.Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	for len(sites) > 0 {
		site := sites[0]
		sites = sites[1:]
		migrated := cmp.Or(site.After, site.Before)
		if site.Dialect == pass.ArgoWhen && site.Status == pass.Skipped {
			migrated, sites = withTagsMigrated(site.Before, sites)
		}
		forms := []string{exprForm(migrated)}
		if text, ok := fixed[site.Before]; ok && site.Status == pass.Skipped {
			forms = append(forms, exprForm(text))
		}
		if text, ok := inOtherForm(site); ok && exprForm(text) != forms[0] {
			forms = append(forms, exprForm(text))
		}
		all = append(all, Expression{Line: site.Line, Column: site.Column, Text: site.Before, Forms: forms})
	}
	return all
}

// inOtherForm translates a rule of govaluate to the form that the settings do not ask for, since a flag may.
func inOtherForm(site pass.Site) (string, bool) {
	if site.Dialect != pass.Govaluate && site.Dialect != pass.GovaluateCasbin || site.Status == pass.Skipped {
		return "", false
	}
	translate, _ := driver.Translator(site.Dialect) // both have one
	translation, err := translate(site.Before, pass.Options{Plain: !site.Plain})
	return translation.Text, err == nil
}

// expressionFields gives the fields that hold bare expr, such as valueFrom.expression. Like a condition that is
// skipped, each stays as it is but for its tags.
func expressionFields(in *workspace.Input) (sites []pass.Site) {
	add := func(text string, offset int) {
		site := pass.Site{Dialect: pass.ArgoWhen, Status: pass.Skipped, Before: strings.TrimSpace(text)}
		site.Line, site.Column = in.File.Position(offset)
		samePlace := func(other pass.Site) bool { return other.Line == site.Line && other.Column == site.Column }
		if !slices.ContainsFunc(sites, samePlace) {
			sites = append(sites, site)
		}
	}
	switch {
	case in.Err != nil:
	case in.Template != nil:
		for _, standIn := range in.Template.StandIns {
			for _, site := range standIn.Manifest.SitesWith("") {
				if site.Field == argo.Expression {
					add(in.Template.Show(site.Scalar.Value), standIn.Source(site.Scalar, ast.Span{}).Start)
				}
			}
		}
	case in.Manifest != nil:
		parsed, _ := in.File.YAML() // or there would be no manifest
		for _, site := range in.Manifest.SitesWith("") {
			if site.Field == argo.Expression {
				add(site.Scalar.Value, parsed.Offset(site.Scalar, 0))
			}
		}
	}
	return sites
}

// withTagsMigrated takes the sites that are tags of a text from the start of a list, and makes their rewrites in it.
func withTagsMigrated(text string, sites []pass.Site) (migrated string, rest []pass.Site) {
	for ; len(sites) > 0 && sites[0].Dialect == pass.Fasttemplate; sites = sites[1:] {
		before, after, holds := strings.Cut(text, sites[0].Before)
		if !holds {
			break
		}
		migrated += before + exprForm(cmp.Or(sites[0].After, sites[0].Before))
		text = after
	}
	return migrated + text, sites
}

var doubleQuotedResult = lazy.Regexp(`\b(steps|tasks)\["[^"]*"\]\.outputs\.result`)

// exprForm prints expr, bare or in one tag, without its author's blanks, quotes and brackets. Other texts stay.
func exprForm(text string) string {
	body, tagged := strings.CutPrefix(text, "{{=")
	if tagged {
		body = strings.TrimSuffix(body, "}}")
	}
	root, err := expr.Parse(body)
	if err != nil {
		return text
	}
	form := toexpr.Print(withoutBrackets(root), toexpr.Style{})
	// Argo looks for the text of such a read, and drops the result unless it has single quotes.
	form += strings.Join(doubleQuotedResult().FindAllString(body, -1), "")
	if tagged {
		return "{{=" + form + "}}"
	}
	return form
}

func withoutBrackets(n ast.Node) ast.Node { return tree.Rebuild(ast.Unparen(n), withoutBrackets) }
