package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const blanks = " \t\r\n"

// A piece is a part of a template that may print: text, a tag, or a block. From ansible-core 2.19 the type of a
// template's result depends on how many of them print: none gives None, one its own value, and more give text.
type piece struct {
	ast.Span
	// text is what the tags beside it have left of it.
	text string
	tag  *ast.Output
	// block is an if or a for, and branches holds the pieces of each clause. A piece with no field set prints what
	// cannot be seen, as an include does.
	block    *ast.Block
	branches [][]piece
}

func (p piece) isIf() bool { return p.block != nil && p.block.Clauses[0].Tag.Keyword == "if" }

func (p piece) hasElse() bool { return p.block.Clauses[len(p.block.Clauses)-1].Tag.Keyword == "else" }

func (p piece) isBlank() bool { return p.text != "" && strings.Trim(p.text, blanks) == "" }

var (
	keepsBlockNewlines = lazy.Regexp(`trim_blocks\s*:\s*False`)
	stripsBlockIndents = lazy.Regexp(`lstrip_blocks\s*:\s*(True|['"])`)
)

// piecesOf lists what some nodes of a site print.
func (site *ansibleSite) piecesOf(nodes []ast.Node) []piece {
	var pieces []piece
	for _, n := range nodes {
		switch n := n.(type) {
		case *ast.Text:
			if span := site.trimmed(n.Span); span.Start < span.End {
				pieces = append(pieces, piece{Span: span, text: span.In(site.Value)})
			}
		case *ast.Output:
			pieces = append(pieces, piece{Span: n.Span, tag: n})
		case *ast.Statement:
			if n.Keyword == "include" || n.Keyword == "extends" {
				pieces = append(pieces, piece{Span: n.Span})
			}
		case *ast.Block:
			pieces = append(pieces, site.piecesOfBlock(n)...)
		}
	}
	return pieces
}

func (site *ansibleSite) piecesOfBlock(block *ast.Block) []piece {
	switch block.Clauses[0].Tag.Keyword {
	case "set", "macro":
		return nil
	case "if", "for":
		found := piece{Span: block.Span, block: block}
		prints := false
		for _, clause := range block.Clauses {
			branch := site.piecesOf(clause.Body)
			prints = prints || len(branch) > 0
			found.branches = append(found.branches, branch)
		}
		if !prints {
			return nil
		}
		return []piece{found}
	}
	return []piece{{Span: block.Span}}
}

// trimmed gives what Jinja keeps of a text.
func (site *ansibleSite) trimmed(span ast.Span) ast.Span {
	header := ansible.Header(site.Value)
	if header != "" {
		span.Start = min(span.End, max(span.Start, strings.IndexByte(site.Value, '\n')+1))
	}
	before := site.Value[:span.Start]
	after := site.Value[span.End:]
	text := span.In(site.Value)
	switch {
	case after == "":
		text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	case hasAnyPrefix(after, "{%-", "{{-", "{#-"):
		text = strings.TrimRight(text, blanks)
	case hasAnyPrefix(after, "{%", "{#") && !hasAnyPrefix(after, "{%+", "{#+") && site.isStrippedIndent(span.End):
		text = strings.TrimRight(text, " \t")
	}
	span.End = span.Start + len(text)
	switch {
	case hasAnySuffix(before, "-%}", "-}}", "-#}"):
		text = strings.TrimLeft(text, blanks)
	case hasAnySuffix(before, "+%}", "+#}") || header != "" && keepsBlockNewlines().MatchString(header):
	case hasAnySuffix(before, "%}", "#}"):
		text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
	}
	span.Start = span.End - len(text)
	return span
}

// isStrippedIndent reports whether lstrip_blocks takes blanks away before a statement at an offset.
func (site *ansibleSite) isStrippedIndent(offset int) bool {
	header := ansible.Header(site.Value)
	if header == "" || !stripsBlockIndents().MatchString(header) {
		return false
	}
	rest := strings.TrimRight(site.Value[:offset], " \t")
	return len(rest) < offset && strings.HasSuffix(rest, "\n")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// isStockTemplate reports whether a site is a template with the usual delimiters.
func (site *ansibleSite) isStockTemplate() bool {
	return site.Template != nil && site.Err == nil &&
		(!strings.HasPrefix(site.Value, "#") || !strings.Contains(ansible.Header(site.Value), "_string"))
}

// isValue reports whether a site is such a template, and its result is a value of its own.
func (site *ansibleSite) isValue() bool { return site.Form == ansible.Value && site.isStockTemplate() }

// outcomesOf takes apart the ifs that are all of some pieces. Each outcome is then all that is printed in some case.
func outcomesOf(pieces []piece) [][]piece {
	if len(pieces) != 1 || !pieces[0].isIf() {
		return [][]piece{pieces}
	}
	var outcomes [][]piece
	for _, branch := range pieces[0].branches {
		outcomes = append(outcomes, outcomesOf(branch)...)
	}
	return outcomes
}

// eachResult visits the expressions of a site that may be all of its value.
func (site *ansibleSite) eachResult(visit func(ast.Node)) {
	parts := site.Template.Parts
	if len(parts) == 0 {
		return
	}
	if tag, isTag := parts[0].(*ast.Output); isTag && len(parts) == 1 {
		eachChoice(tag.X, visit)
		return
	}
	if !site.mayPrintOnePiece() {
		return
	}
	for _, outcome := range outcomesOf(site.piecesOf(parts)) {
		if len(outcome) == 1 && outcome[0].tag != nil {
			eachChoice(outcome[0].tag.X, visit)
		}
	}
}

// mayPrintOnePiece tells from its ends alone whether a template may print one tag, and perhaps blanks after it.
func (site *ansibleSite) mayPrintOnePiece() bool {
	text := strings.TrimRight(site.Value, blanks)
	if strings.HasPrefix(text, "{{") {
		return len(site.Template.Parts) <= 2 && strings.HasSuffix(text, "}}")
	}
	return hasAnyPrefix(text, "{%", "{#", "#jinja2")
}

// eachChoice visits an expression, and each one that an inline if, ternary or default passes on as its value.
func eachChoice(n ast.Node, visit func(ast.Node)) {
	if n == nil {
		return
	}
	n = ast.Unparen(n)
	visit(n)
	switch n := asJinja(n).(type) {
	case *ast.Conditional:
		eachChoice(n.Then, visit)
		eachChoice(n.Else, visit)
	case *ast.Filter:
		for i, arg := range n.Args {
			if filterName(n) == "ternary" || isDefault(n) && i == 0 {
				eachChoice(arg, visit)
			}
		}
	}
}

// eachPiece visits some pieces and all those within them, in the order in which they are written.
func eachPiece(pieces []piece, visit func(piece)) {
	for _, p := range pieces {
		visit(p)
		for _, branch := range p.branches {
			eachPiece(branch, visit)
		}
	}
}

// mayPrintNothing reports whether there is a way through some pieces on which none prints.
func mayPrintNothing(pieces []piece) bool {
	for _, p := range pieces {
		if p.block == nil || p.hasElse() && !slices.ContainsFunc(p.branches, mayPrintNothing) {
			return false
		}
	}
	return true
}
