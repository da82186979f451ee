package rules

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
)

var (
	// notPlainYAML matches a renderer's shebang, and a library of Scheme, whose files also end in .sls.
	notPlainYAML = lazy.Regexp(`^\x{feff}?\s*(#!|#\||[(;])`)
	jinjaToYAML  = lazy.Regexp(`^\x{feff}?#!\s*jinja\s*\|\s*yaml\s*(\|\s*gpg\s*)?\n`)
)

// CheckSyntax reports a state or pillar whose text is no YAML under any whitespace setting.
func (t stateTemplate) CheckSyntax(p *check.Pass) {
	if !t.isWholeYAML() || !p.Asked(t.Abs) {
		return
	}
	invalid, found := whitespace.NeverValid(t.Text, t.Tree)
	if !found {
		return
	}
	d := check.Diagnostic{
		Place:   check.Between(t.File, invalid.Offset, min(len(t.Text), invalid.Offset+1), ""),
		Message: "what Jinja gives here is no YAML, under any whitespace setting: " + invalid.Message,
	}
	if invalid.Stripper != (ast.Span{}) {
		d.Place = check.Between(t.File, invalid.Stripper.Start, invalid.Stripper.End, "")
		d.Message = "a - in this tag strips a line break or an indentation that YAML needs, under any whitespace setting: " +
			invalid.Message
		d.Advice = "remove the - on one side"
	}
	if invalid.Repeated {
		d.Message = "from a loop's second round on, " + d.Message
	}
	d.Subject = t.Line(d.Line)
	p.Report(d)
}

// isWholeYAML reports whether the template's own text is all that Salt reads as one YAML document.
func (t stateTemplate) isWholeYAML() bool {
	if t.Tree == nil || t.Err != nil || !salt.IsState(t.Abs) || !t.TopLevel || len(t.Importers) > 0 {
		return false
	}
	extends := func(statement *ast.Statement) bool { return statement.Keyword == "extends" }
	return (!notPlainYAML().MatchString(t.Text) || jinjaToYAML().MatchString(t.Text)) &&
		!slices.ContainsFunc(ast.All[*ast.Statement](t.Tree), extends)
}
