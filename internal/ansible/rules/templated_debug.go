package rules

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// checkBuiltDebugVar finds an expression for debug that a template puts together. From 2.19 only text that is written
// in the project is evaluated.
func checkBuiltDebugVar(p *check.Pass, site *ansibleSite) {
	written := source.Text(site.Task.Arg("var"))
	start := strings.Index(site.Value, written)
	if !ansible.Templated(written) || start < 0 || !site.isArgument() {
		return
	}
	template, err := site.project.Template(written)
	if _, whole := scoped.WholeTag(template); err != nil || whole || strings.HasPrefix(written, "{%") {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(ast.Span{Start: start, End: start + len(written)}),
		Message: "ansible-core 2.19 and later fail on a var of debug that mixes tags with other text",
		Advice:  "write one expression without braces, with lookup('vars', …) for a computed name",
	}
	// The expression is printed as the key of its value, so a task that registers that gets no fix.
	if site.Task.Registered == nil {
		d.Fix = site.Edit(site.unquotedKeys(template, written, start)...).With(check.Repairs)
	}
	p.Report(d)
}

// unquotedKeys gives the edits that turn each ["{{ k }}"] into [k], or none if a tag stands anywhere else. The template
// is that of a text at an offset in the site.
func (site *ansibleSite) unquotedKeys(template *ast.Template, text string, offset int) (edits []source.Edit) {
	for _, part := range template.Parts {
		if _, isText := part.(*ast.Text); isText {
			continue
		}
		tag, isTag := part.(*ast.Output)
		if !isTag || !tree.IsPlain(tag.X) || !isQuotedKey(text[:tag.Start], text[tag.End:]) {
			return nil
		}
		key := tag.X.Range().In(text)
		if !site.project.kinds.OfTag(site.Site, tag.X).Only(types.AnyText) {
			key += "|string"
		}
		edits = append(edits, source.Edit{Start: offset + tag.Start - 1, End: offset + tag.End + 1, Text: key})
	}
	return edits
}

func isQuotedKey(before, after string) bool {
	return strings.HasSuffix(before, `["`) && strings.HasPrefix(after, `"]`) ||
		strings.HasSuffix(before, `['`) && strings.HasPrefix(after, `']`)
}
