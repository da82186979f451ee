package scoped

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

var (
	// exprOpening matches the start of an expr tag, up to its first expression.
	exprOpening = lazy.Regexp(`\{\{[-+]?=|\{%[-+]?=\s*(?:for\s[^%]*?\sin\b|set\s[^=%]*=|\w+)`)
	tagClosing  = lazy.Regexp(`-?\}\}|[-+]?%\}`)
)

// withExprForm adds the expr form to the syntax error of an expr tag that holds Jinja.
func withExprForm(text string, options jinja.Options, err error) error {
	syntax, ok := errors.AsType[*ast.SyntaxError](err)
	if !ok {
		return err
	}
	if form, ok := exprFormAt(text, options, syntax.Start); ok {
		return ast.Errorf(text, syntax.Span, "this is Jinja, and the tag holds expr; write %s", form)
	}
	if hint := hintAt(text, syntax.Start); hint != "" {
		return ast.Errorf(text, syntax.Span, "%s; %s", syntax.Message, hint)
	}
	return err
}

// expressionStart returns where the expression starts of the last expr tag before an offset.
func expressionStart(text string, offset int) (start int, ok bool) {
	openings := exprOpening().FindAllStringIndex(text[:offset], -1)
	if openings == nil {
		return 0, false
	}
	return openings[len(openings)-1][1], true
}

// maxClosings bounds the search for a tag's end, before which }} may close nested mappings.
const maxClosings = 8

// exprFormAt reads the expr tag around an offset as Jinja, and translates it.
func exprFormAt(text string, options jinja.Options, offset int) (string, bool) {
	start, ok := expressionStart(text, offset)
	if !ok {
		return "", false
	}
	for _, closing := range tagClosing().FindAllStringIndex(text[start:], maxClosings) {
		end := start + closing[0]
		template, err := jinja.ParseTemplate("{{ "+text[start:end]+" }}", options)
		if err != nil {
			continue
		}
		if end < offset || len(template.Parts) != 1 {
			break
		}
		root := template.Parts[0].(*ast.Output).X
		translated, _, err := toexpr.FromJinja(root)
		if err != nil || holdsExpr(root) {
			break
		}
		return printed(translated), true
	}
	return "", false
}

// holdsExpr reports whether what parses as Jinja has words of expr in it, which a translation would mangle.
func holdsExpr(root ast.Node) bool {
	isExprFunction := func(filter *ast.Filter) bool {
		_, inJinja := jinjanames.Filter(filter.Name)
		_, _, inLibrary := jinjanames.FromExpr(filter.Name)
		_, inExpr := builtin.Index[filter.Name]
		return !inJinja && (inLibrary || inExpr || jinjanames.IsSyntax(filter.Name))
	}
	return slices.ContainsFunc(ast.All[*ast.Filter](root), isExprFunction) ||
		slices.ContainsFunc(ast.All[*ast.Name](root), func(name *ast.Name) bool { return name.Name == "nil" })
}

// A hint gives the expr form of one of Jinja's constructs, for a tag that mixes both languages.
type hint struct {
	pattern func() *regexp.Regexp
	advice  string
}

var hints = []hint{
	{lazy.Regexp(`~`), "expr joins text with +, as in str(a) + str(b)"},
	{lazy.Regexp(`//`), "// starts a comment in expr, which divides with floordiv(a, b)"},
	{lazy.Regexp(`\bis\s+\w`), "a test is a function in expr, as in defined(x) and !defined(x)"},
	{lazy.Regexp(`\S\s+if\b`), "expr writes a if b else c as b ? a : c"},
	{lazy.Regexp(`[(,]\s*\w+\s*=[^=]`), "expr passes arguments by name as in combine(a, b, named({recursive: true}))"},
	{lazy.Regexp(`[^|]\|\s*\w+\s*(?:[^\w\s(]|\s\w|$)`), "a filter is a call in expr, as in x | lower() or len(x)"},
}

func hintAt(text string, offset int) string {
	start, ok := expressionStart(text, offset)
	if !ok {
		return ""
	}
	code := stringOrComment().ReplaceAllStringFunc(text[start:], func(found string) string {
		if strings.HasPrefix(found, "//") {
			return found
		}
		return strings.Repeat("0", len(found))
	})
	if closing := tagClosing().FindStringIndex(code); closing != nil {
		code = code[:closing[0]]
	}
	if start+len(code) < offset {
		return "" // the error lies after that tag
	}
	for _, h := range hints {
		if h.pattern().MatchString(code) {
			return h.advice
		}
	}
	return ""
}
