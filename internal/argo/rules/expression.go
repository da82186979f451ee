package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// An expression is the expr of a tag or of a whole field.
type expression struct {
	ast.Span
	env argo.Environment
	// text is the site's, with a name of the same length in place of each tag that is pasted into the expression.
	text   string
	pasted []*ast.Tag
	// root is nil if the expression does not parse.
	root ast.Node
	// reads leaves out what a tag supplies, and the pieces of a hyphenated name.
	reads      []argo.Read
	hyphenated []hyphenatedName
	compiled   func() engine.Compilation
}

// addExpression parses a span of the site, and hands the tree to the rules of every language.
func (w *workflowSite) addExpression(s *check.Session, use argo.Use, at ast.Span, pasted []*ast.Tag) (ast.Node, error) {
	e := &expression{Span: at, env: argo.Environment{Use: use, Scope: w.Scope}, pasted: pasted}
	var names []source.Edit
	for _, tag := range pasted {
		names = append(names, check.Replace(tag, strings.Repeat("_", tag.End-tag.Start)))
	}
	e.text, _ = source.Apply(w.Value, names) // tags do not overlap
	e.hyphenated = e.findHyphenated()
	e.compiled = sync.OnceValue(e.compile)
	w.expressions = append(w.expressions, e)
	root, err := expr.ParseIn(e.text, at)
	if err != nil {
		if len(e.hyphenated) > 0 {
			return nil, nil // that has a finding of its own
		}
		return nil, err
	}
	e.root = root
	e.reads = slices.DeleteFunc(argo.Reads(root), func(read argo.Read) bool {
		return e.isPasted(read) ||
			slices.ContainsFunc(e.hyphenated, func(name hyphenatedName) bool { return overlap(name, read) })
	})
	parsed := check.Expression{Snippet: w.Snippet, Root: root, Dialect: check.Expr, Values: siteValues{w, e}}
	parsed.ReadOnly = w.ReadOnly || len(pasted) > 0
	s.Supply(parsed)
	return root, nil
}

// addField adds a site whose whole text is expr.
func (w *workflowSite) addField(s *check.Session, tags []*ast.Tag) {
	if strings.TrimSpace(w.Value) == "" || w.Site.Scalar.Tag == "!!null" || w.fieldAwaitsRendering() ||
		w.Use == argo.WorkflowExitHook || len(w.unclosed) > 0 {
		return
	}
	_, err := w.addExpression(s, w.Use, ast.Span{End: len(w.Value)}, tags)
	// A value may supply the missing syntax, and so may envsubst or Kustomize.
	if err != nil && len(tags) == 0 && !strings.Contains(w.Value, "${") && !strings.Contains(w.Value, "$(") {
		fault := check.Rejected(w.Snippet, string(check.Expr), err)
		if strings.Contains(w.Value, "{{") {
			fault.Advice = "Argo fills in no tags here; write the expression without braces"
		}
		s.Supply(check.Malformed(fault))
	}
}

func overlap(a, b ast.Node) bool {
	return a.Range().Start < b.Range().End && b.Range().Start < a.Range().End
}

// isPasted reports whether a tag supplies a part of a node.
func (e *expression) isPasted(n ast.Node) bool {
	return slices.ContainsFunc(e.pasted, func(tag *ast.Tag) bool { return overlap(tag, n) })
}

// kindOf gives the type of a node that only reads a variable, and zero for any other.
func (e *expression) kindOf(n ast.Node) kinds.Kind {
	name, dotted := argo.DottedName(ast.Unparen(n))
	at := ast.Unparen(n).Range()
	if !dotted || !slices.ContainsFunc(e.reads, func(read argo.Read) bool { return read.Span == at }) {
		return 0
	}
	return e.env.Kind(name)
}

// siteValues tells the rules of every language what is known of an expression's variables.
type siteValues struct {
	site       *workflowSite
	expression *expression
}

func (v siteValues) KindOf(n ast.Node) kinds.Kind {
	return cmp.Or(v.expression.kindOf(n), kinds.Unknown)
}

func (v siteValues) HasText(n ast.Node, wanted func(string) bool) bool {
	return slices.ContainsFunc(argo.Reads(n), func(read argo.Read) bool {
		return slices.ContainsFunc(v.site.writtenFor(read.Name), wanted)
	}) || slices.ContainsFunc(ast.All[*ast.String](n), func(text *ast.String) bool { return wanted(text.Value) })
}

func (e *expression) compile() engine.Compilation {
	if e.root == nil || len(e.hyphenated) > 0 {
		return engine.Compilation{Result: kinds.Unknown}
	}
	if _, onlyReads := argo.DottedName(e.root); onlyReads {
		return engine.Compilation{Result: e.kindOf(e.root)}
	}
	variables := map[string]kinds.Kind{}
	for _, read := range argo.Reads(e.root) {
		if read.Guarded || e.isPasted(read) {
			variables[read.Name] = kinds.Unknown
		} else if variables[read.Name] == 0 {
			variables[read.Name] = e.env.Kind(read.Name)
		}
	}
	return engine.Compile(e.In(e.text), variables)
}

// isLoneTag reports whether the site is one expr tag, and nothing else.
func (w *workflowSite) isLoneTag() bool {
	return len(w.tags) == 1 && w.tags[0].In(w.Value) == strings.TrimSpace(w.Value) && argo.IsExpression(w.tags[0].Tag)
}

// editWithQuotes is a fix that brings single quotes into an expression. There is none where they could end a string
// around a tag that is still unfilled.
func (w *workflowSite) editWithQuotes(e *expression, edits ...source.Edit) *check.Fix {
	if e.env.Use == argo.InTag && !w.isLoneTag() && w.Field != argo.Text && w.Field != argo.Argument {
		return nil
	}
	return w.Edit(edits...)
}
