package ansible

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A parsed is a text as Jinja reads it. Sites with the same text share one.
type parsed struct {
	tree ast.Node
	tags []jinja.Tag
	err  error
	// references is set unless there is expr, whose names depend on the project's namespaces.
	references []scoped.Reference
	hasExpr    bool
	// code is the text of the tags, one a line.
	code         string
	hasStatement bool
	onlyNames    bool
	// mayLookUp is set if the code has the name of a function for lookups.
	mayLookUp bool
	// lastUse is the latest version of [Templates] in which the text was needed.
	lastUse atomic.Int64
}

func (t *parsed) useIn(version int64) {
	for last := t.lastUse.Load(); last < version && !t.lastUse.CompareAndSwap(last, version); {
		last = t.lastUse.Load()
	}
}

// Templates holds the parsed form of texts. Versions of a project may share one, since most of their texts are the
// same. The zero value is empty, and it is safe for concurrent use.
type Templates struct {
	// byForm holds those of values, conditions and whole files, by their texts.
	byForm  [WholeFile + 1]memo[string, *parsed]
	version int64
}

// next returns those for a later version of the project. It leaves out what this version has not needed.
func (t *Templates) next() *Templates {
	later := &Templates{version: t.version + 1}
	for form := range t.byForm {
		kept := t.byForm[form].all()
		maps.DeleteFunc(kept, func(_ string, text *parsed) bool { return text.lastUse.Load() < t.version })
		later.byForm[form].results = kept
	}
	return later
}

func (t *Templates) count() (count int) {
	for form := range t.byForm {
		count += len(t.byForm[form].all())
	}
	return count
}

func (p *Project) parse(text string, form Form) *parsed {
	result := p.templates.byForm[form].get(text, func() *parsed {
		result := parseText(text, form)
		result.mayLookUp = strings.Contains(result.code, "(") && containsAny(result.code, "lookup", "q")
		result.onlyNames = !slices.ContainsFunc(result.tags, hasMoreThanNames)
		return result
	})
	result.useIn(p.templates.version)
	return result
}

func parseText(text string, form Form) *parsed {
	if form == Condition {
		root, err := jinja.ParseExpression(text)
		if err != nil {
			return &parsed{err: err}
		}
		return &parsed{
			tree:       root,
			tags:       []jinja.Tag{{Span: root.Range(), Exprs: []ast.Node{root}}},
			references: scoped.Reader{}.InExpression(root, false),
			code:       root.Range().In(text),
		}
	}
	template, err := scoped.Parse(text, jinja.Options{InValue: form == Value})
	if err != nil {
		return &parsed{err: err}
	}
	result := &parsed{tree: template, tags: jinja.Tags(template)}
	result.code = codeOf(text, result.tags)
	result.hasStatement = slices.ContainsFunc(template.Parts, isStatement)
	result.hasExpr = slices.ContainsFunc(result.tags, func(tag jinja.Tag) bool { return tag.Marks.Expr })
	if !result.hasExpr {
		result.references = scoped.Reader{}.AllInTemplate(template)
	}
	return result
}

func hasMoreThanNames(tag jinja.Tag) bool {
	return slices.ContainsFunc(tag.Exprs, func(root ast.Node) bool {
		_, isName := root.(*ast.Name)
		return !isName
	})
}

func codeOf(text string, tags []jinja.Tag) string {
	texts := make([]string, 0, 16)
	for _, tag := range tags {
		texts = append(texts, tag.In(text))
	}
	return strings.Join(texts, "\n")
}

func isStatement(part ast.Node) bool {
	switch part.(type) {
	case *ast.Statement, *ast.Block:
		return true
	}
	return false
}

// Template parses a YAML value, once.
func (p *Project) Template(text string) (*ast.Template, error) {
	result := p.parse(text, Value)
	template, _ := result.tree.(*ast.Template)
	return template, result.err
}

// Lookup returns the further arguments if a value is one call of a lookup of the scoped language, and nothing else.
func (p *Project) Lookup(value *yaml.Node, name string) ([]ast.Node, bool) {
	if !strings.Contains(source.Text(value), name) {
		return nil, false
	}
	template, _ := p.Template(source.Text(value))
	return scoped.WholeLookup(template, name)
}

// Expression parses a bare expression, once.
func (p *Project) Expression(text string) (ast.Node, error) {
	result := p.parse(text, Condition)
	return result.tree, result.err
}
