package toexpr

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// An Original is the text that a Jinja expression was parsed from. Through it, a translation keeps the author's
// pipelines, brackets, quotes, spacing and line breaks. The result is for a tag of scoped Ansible, where x | d(1)
// means x | default(1).
type Original struct {
	Text string
	// RawQuote is the quote of the strings that may become raw strings, to keep their backslashes single.
	RawQuote byte
	// RawBreaks lets a raw string keep its line breaks too.
	RawBreaks bool
	// NoDoubleQuotes writes a raw string for one in double quotes, where the text around it would need escapes.
	NoDoubleQuotes bool
}

// Translate is [FromJinja] for a tree that [Original.Print] will print.
func (o Original) Translate(n ast.Node) (ast.Node, error) {
	translated, _, err := fromJinja(n, layout.Text(o.Text))
	return translated, err
}

// Print is [Print] with the layout of the original. The style is for what the original does not have.
func (o Original) Print(n ast.Node, style Style) string {
	p := printer{style: style, original: o, source: layout.Text(o.Text)}
	p.print(n, place{})
	return p.String()
}

// text spells a string as the author did, or as nearly as expr allows.
func (p *printer) text(n *ast.String) string {
	written := p.source.Of(n)
	if !isQuoted(written) {
		return quote(n.Value, p.style)
	}
	mark := written[0]
	inner := written[1 : len(written)-1]
	isLiteral := layout.Unfolded(inner) == n.Value
	canBeRaw := isLiteral && !strings.ContainsAny(inner, "`\r")
	hasBreak := strings.Contains(inner, "\n")
	switch {
	case isLiteral && !strings.ContainsAny(inner, "\\\n\r"):
		if mark != '"' || !canBeRaw || !p.original.NoDoubleQuotes {
			return written
		}
		if inner == "" {
			return "''"
		}
		return "`" + inner + "`"
	case canBeRaw && mark == p.original.RawQuote && (!hasBreak || p.original.RawBreaks):
		return "`" + inner + "`"
	}
	if read, err := expr.Parse(layout.Unfolded(written)); err == nil {
		if same, ok := read.(*ast.String); ok && same.Value == n.Value {
			return written
		}
	}
	return quote(n.Value, Style{SingleQuotes: mark == '\''})
}

func isQuoted(text string) bool {
	return len(text) >= 2 && strings.Contains("'\"`", text[:1]) && text[len(text)-1] == text[0]
}

// number keeps a spelling such as 0o644 or 1.50.
func (p *printer) number(n ast.Node) string {
	usual := number(n)
	if written := p.source.Of(n); written != "" && written != usual {
		switch read, _ := expr.Parse(written); read.(type) {
		case *ast.Int, *ast.Float:
			if number(read) == usual {
				return written
			}
		}
	}
	return usual
}

// not spells a negation. The word stays in not(a) and in not a is defined, which sets them apart from not (a) and from
// a is not defined.
func (p *printer) not(n *ast.Unary) string {
	gap := p.source.Leading(n, n.X)
	if p.source.FirstWord(n) == "not" && n.Start < n.X.Range().Start {
		name, _ := tree.Called(n.X)
		_, isTest, _ := jinjanames.FromExpr(name)
		_, isCall := n.X.(*ast.Call)
		_, isBracketed := n.X.(*ast.Paren)
		if isCall && (isTest || name == jinjanames.Is) && gap != "" || isBracketed && gap == "" {
			return "not" + gap
		}
	}
	return p.spelling(ast.Not) + layout.BreakOr(gap, "")
}

func (p *printer) pipe(n *ast.Pipe) {
	p.print(n.X, place{atLeast: pipeLevel})
	call := n.Call
	stage, ok := p.source.StageOf(n, n.X)
	if !ok {
		stage = layout.Stage{Before: layout.BreakOr(p.source.Trailing(n, n.X), " "), After: " "}
	}
	if name, _ := tree.Called(call); name == "default" && p.source.FirstWord(stage) == jinjanames.ShortDefault {
		call = &ast.Call{Span: call.Span, Func: &ast.Name{Name: jinjanames.ShortDefault}, Args: call.Args}
	}
	p.write(stage.Before, "|", stage.After)
	p.call(call, 1)
}
