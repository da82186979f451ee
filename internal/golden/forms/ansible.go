package forms

import (
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/equivalence"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// Ansible gives the expressions of one project. It is safe for concurrent use.
type Ansible struct {
	project *ansible.Project
	rules   equivalence.Rules
	// reader knows the namespaces. That takes an index, which only scoped source needs.
	reader func() scoped.Reader
}

// OfAnsible prepares for a project.
func OfAnsible(project *ansible.Project) *Ansible {
	return &Ansible{
		project: project,
		rules:   equivalence.In(project),
		reader:  sync.OnceValue(func() scoped.Reader { return xref.New(project).Reader }),
	}
}

// In lists the expressions of a file. fixes are those that lint has for it.
func (a *Ansible) In(f *varfile.File, fixes []*check.Fix) (all []Expression) {
	byScalar := fixesByScalar(fixes, a.project.Release)
	for _, site := range a.project.Sites(f) {
		parts := a.partsOf(site)
		a.addFixedForms(site, parts, byScalar[site.Scalar])
		for _, p := range parts {
			found := Expression{Text: p.In(site.Text), Forms: slices.Compact(p.forms), Adds: p.adds}
			found.Line, found.Column = site.Position(p.Start)
			all = append(all, found)
		}
	}
	return all
}

// A part is one expression of a site.
type part struct {
	ast.Span
	forms, adds []string
}

func (a *Ansible) partsOf(site *ansible.Site) (parts []part) {
	whole := ast.Span{End: len(site.Text)}
	if site.Err != nil {
		return []part{{Span: whole, forms: []string{site.Text}}}
	}
	s := speller{rules: a.rules, text: site.Text}
	if site.HasExpr() {
		s.references = site.References(a.reader())
	}
	if names, ok := loadedNames(site); ok {
		return slices.DeleteFunc(s.partsOfNames(names), func(p part) bool {
			return p.forms[0] == "item" && loopsOverFirstFound(site.Task)
		})
	}
	if passesOn(site, s.references) || namesFirstFound(site) {
		return nil
	}
	for _, tag := range site.Tags() {
		readWhole := tag.Keyword == "" && site.Form != ansible.Condition && site.Variable == ""
		forms := s.accumulation(site, tag, readWhole)
		if forms == nil {
			forms = []string{s.tag(tag, readWhole)}
		}
		parts = append(parts, part{Span: tag.Span, forms: forms})
	}
	// A condition that is a template is evaluated again, so its text counts as much as its tags.
	isOneExprTag := site.HasExpr() && len(parts) == 1 && parts[0].In(site.Text) == strings.TrimSpace(site.Text)
	if site.Form == ansible.Condition && site.Template != nil && !isOneExprTag {
		return []part{{Span: whole, forms: []string{joined(site.Text, parts)}}}
	}
	return parts
}

// joined gives a text with the forms of its tags in their places.
func joined(text string, parts []part) string {
	var form strings.Builder
	done := 0
	for _, p := range parts {
		form.WriteString(text[done:p.Start] + "{{" + p.forms[0] + "}}")
		done = p.End
	}
	return form.String() + text[done:]
}

// A speller gives the forms of the tags in one text.
type speller struct {
	rules      equivalence.Rules
	text       string
	references []scoped.Reference
	// adjust, which may be nil, is applied to each expression as by [tree.Replace].
	adjust func(ast.Node) ast.Node
}

var withoutScopes = scoped.Lowering{
	Read: func(reference scoped.Reference) ast.Node { return &ast.Name{Name: reference.Name} },
	ReadOr: func(reference scoped.Reference, fallback ast.Node) ast.Node {
		return tree.Call("defined_or", &ast.Name{Name: reference.Name}, fallback)
	},
}

// asJinja turns expr into Jinja without scopes. It returns nil if Jinja cannot express it.
func (s speller) asJinja(n ast.Node) ast.Node {
	own := slices.DeleteFunc(slices.Clone(s.references), func(reference scoped.Reference) bool {
		return reference.Node.Range().Start < n.Range().Start || reference.Node.Range().End > n.Range().End
	})
	converted, err := tojinja.Convert(withoutScopes.Apply(n, own), func(string) bool { return true })
	if err != nil {
		return nil
	}
	return converted
}

func (s speller) expression(n ast.Node, isExpr, readWhole bool) string {
	written := n.Range().In(s.text)
	if isExpr {
		n = s.asJinja(n)
	}
	if n == nil {
		return written
	}
	if s.adjust != nil {
		n = tree.Replace(n, s.adjust)
	}
	return s.rules.Spelling(n, readWhole)
}

// tag gives a plain output the form of its expression, so that a condition has one form with and without {{= }}.
func (s speller) tag(tag jinja.Tag, readWhole bool) string {
	if tag.FiltersBlock() {
		return tag.In(s.text)
	}
	if tag.Keyword == "" && tag.Marks.Left == 0 && tag.Marks.Right == 0 {
		return s.expression(tag.Exprs[0], tag.Marks.Expr, readWhole)
	}
	sign := tag.SignAt()
	pieces := []string{s.text[tag.Start:sign.Start]}
	done := sign.End
	for _, n := range tag.Exprs {
		before := s.text[done:max(done, n.Range().Start)]
		pieces = append(pieces, withoutBlanks(before), s.expression(n, tag.Marks.Expr, readWhole))
		done = max(done, n.Range().End)
	}
	return strings.Join(append(pieces, withoutBlanks(s.text[done:tag.End])), " ")
}

func withoutBlanks(text string) string { return strings.Join(strings.Fields(text), "") }
