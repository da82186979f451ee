package jinja

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// body reads text and tags up to the end, or up to a tag that continues or closes a block, which it returns.
func (p *parser) body() (parts []ast.Node, stop *ast.Statement) {
	for {
		start := nextTag(p.text, p.offset)
		parts = p.textUpTo(start, parts)
		if start == len(p.text) {
			return parts, nil
		}
		switch p.text[start+1] {
		case '#':
			parts = append(parts, p.comment())
		case '{':
			parts = append(parts, p.output())
		default:
			statement := p.statement()
			switch keyword := statement.Keyword; {
			case keyword == "elif" || keyword == "else" || strings.HasPrefix(keyword, "end"):
				return parts, statement
			case opensBlock(statement):
				parts = append(parts, p.block(statement))
			default:
				parts = append(parts, statement)
			}
		}
	}
}

func nextTag(text string, from int) int {
	for {
		i := strings.IndexByte(text[from:], '{')
		from += i + 1
		if i < 0 || from == len(text) {
			return len(text)
		}
		if next := text[from]; next == '{' || next == '%' || next == '#' {
			return from - 1
		}
	}
}

func (p *parser) textUpTo(end int, parts []ast.Node) []ast.Node {
	if span := (ast.Span{Start: p.offset, End: end}); span.Start < span.End {
		parts = append(parts, &ast.Text{Span: span, Value: span.In(p.text)})
	}
	p.offset = end
	return parts
}

// opening reads a tag's first delimiter and its signs.
func (p *parser) opening() (ast.Span, ast.Marks) {
	span := ast.Span{Start: p.offset, End: p.offset + 2}
	var marks ast.Marks
	if rest := p.text[span.End:]; strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, "+") {
		marks.Left = rest[0]
		span.End = span.End + 1
	}
	if p.text[span.Start+1] != '#' && strings.HasPrefix(p.text[span.End:], "=") {
		marks.Expr = true
		span.End = span.End + 1
	}
	return span, marks
}

func (p *parser) openTag(closer string) (ast.Span, ast.Marks) {
	span, marks := p.opening()
	p.inExpr = marks.Expr
	p.rawStrings = p.options.InValue && closer == "}}"
	p.scan(span, closer)
	last := p.tokens[len(p.tokens)-1]
	if len(last.text) > len(closer) {
		marks.Right = last.text[0]
	}
	span.End = last.End
	p.offset = last.End
	return span, marks
}

func (p *parser) comment() ast.Node {
	span, marks := p.opening()
	inside, _, closed := strings.Cut(p.text[span.End:], "#}")
	if !closed {
		p.fail(span, "this comment is never closed; expected #}")
	}
	if strings.HasSuffix(inside, "-") || strings.HasSuffix(inside, "+") {
		marks.Right = inside[len(inside)-1]
	}
	span.End += len(inside + "#}")
	p.offset = span.End
	return &ast.Comment{Span: span, Marks: marks}
}

// plainOutput reads a tag such as {{ port }}, as most are, and returns nil for any other.
func (p *parser) plainOutput() ast.Node {
	rest, spaced := strings.CutPrefix(p.text[p.offset:], "{{ ")
	length := 0
	for length < len(rest) && isPlainNamePart(rest[length], length == 0) {
		length++
	}
	if !spaced || length == 0 || rest[:length] == "not" || !strings.HasPrefix(rest[length:], " }}") {
		return nil
	}
	start := p.offset + len("{{ ")
	name := token{Span: ast.Span{Start: start, End: start + length}, kind: nameToken, text: rest[:length]}
	span := ast.Span{Start: p.offset, End: name.End + len(" }}")}
	p.offset = span.End
	return &ast.Output{Span: span, X: word(name)}
}

func isPlainNamePart(c byte, first bool) bool {
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || !first && '0' <= c && c <= '9'
}

func (p *parser) output() ast.Node {
	if plain := p.plainOutput(); plain != nil {
		return plain
	}
	span, marks := p.openTag("}}")
	x := p.values(p.conditional)
	p.expectEnd()
	return &ast.Output{Span: span, Marks: marks, X: x}
}

// blockEnds gives the keyword that closes each kind of block.
var blockEnds = map[string]string{
	"if": "endif", "for": "endfor", "set": "endset", "with": "endwith", "macro": "endmacro", "call": "endcall",
	"filter": "endfilter", "block": "endblock", "autoescape": "endautoescape", "raw": "endraw",
	"load_yaml": "endload", "load_json": "endload", "load_text": "endload", "profile": "endprofile",
}

func opensBlock(s *ast.Statement) bool {
	return blockEnds[s.Keyword] != "" && (s.Keyword != "set" || slices.Contains(s.Options, blockOption))
}

var endRaw = lazy.Regexp(`\{%[-+]?\s*endraw\s*[-+]?%\}`)

func (p *parser) block(first *ast.Statement) ast.Node {
	p.nesting.Enter(p.text, first.Span)
	defer p.nesting.Leave()
	block := &ast.Block{}
	end := blockEnds[first.Keyword]
	for tag := first; ; {
		var body []ast.Node
		var stop *ast.Statement
		if first.Keyword != "raw" {
			body, stop = p.body()
		} else if at := endRaw().FindStringIndex(p.text[p.offset:]); at != nil {
			body = p.textUpTo(p.offset+at[0], nil)
			stop = p.statement()
		}
		block.Clauses = append(block.Clauses, ast.Clause{Tag: tag, Body: body})
		switch {
		case stop == nil:
			p.fail(first, "this %s is never closed; expected %s", first.Keyword, end)
		case stop.Keyword == end:
			block.Span = ast.Span{Start: first.Start, End: stop.End}
			block.End = stop
			return block
		case tag.Keyword == "else",
			stop.Keyword != "else" && stop.Keyword != "elif",
			first.Keyword != "if" && (first.Keyword != "for" || stop.Keyword != "else"):
			p.fail(stop, "expected %s, found %s", end, stop.Keyword)
		}
		tag = stop
	}
}
