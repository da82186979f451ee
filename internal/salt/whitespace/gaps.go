// Package whitespace finds where Jinja's trim_blocks and lstrip_blocks change a template's text, and makes them change
// nothing.
package whitespace

import (
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
)

// A Setting says which of the two options are on.
type Setting uint8

// The settings. Both is the other two together.
const (
	Default Setting = iota
	Trim
	Lstrip
	Both
)

var allSettings = []Setting{Default, Trim, Lstrip, Both}

// Names holds what the settings file calls each [Setting].
var Names = []string{"default", "trim", "lstrip", "both"}

// String names the options that are on, for a message.
func (s Setting) String() string {
	return []string{
		"neither trim_blocks nor lstrip_blocks",
		"trim_blocks",
		"lstrip_blocks",
		"trim_blocks and lstrip_blocks",
	}[s]
}

// A tag is what stands beside a text. The zero tag is the start or end of the file.
type tag struct {
	ast.Span
	ast.Marks
	// block is set for a statement or a comment, which the options act on.
	block   bool
	keyword string
}

// A gap is the text between two tags.
type gap struct {
	ast.Span
	before, after tag
	// value has \n for every line break, and not the one that ends the file, which Jinja drops.
	value string
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// gapsOf lists the texts of a template that are not empty, in order.
func gapsOf(text string, template *ast.Template) []*gap {
	var gaps []*gap
	var last tag
	next := func(t tag) {
		if last.End < t.Start {
			span := ast.Span{Start: last.End, End: t.Start}
			gaps = append(gaps, &gap{span, last, t, lineBreaks.Replace(span.In(text))})
		}
		last = t
	}
	ast.Walk(template, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Output:
			next(tag{Span: n.Span, Marks: n.Marks})
		case *ast.Comment:
			next(tag{Span: n.Span, Marks: n.Marks, block: true})
		case *ast.Statement:
			next(tag{n.Span, n.Marks, true, n.Keyword})
		default:
			return true
		}
		return false
	})
	next(tag{Span: ast.Span{Start: len(text), End: len(text)}})
	if len(gaps) > 0 && gaps[len(gaps)-1].End == len(text) {
		gaps[len(gaps)-1].value = strings.TrimSuffix(gaps[len(gaps)-1].value, "\n")
	}
	return gaps
}

// isSpace is Python's.
func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// indent returns the blanks that lstrip_blocks removes from the end of the gap.
func (g *gap) indent() string {
	start := strings.LastIndexByte(g.value, '\n') + 1
	if !g.after.block || g.after.Left != 0 || start == 0 && g.Start > 0 ||
		strings.TrimFunc(g.value[start:], isSpace) != "" {
		return ""
	}
	return g.value[start:]
}

func (g *gap) trims() bool {
	return g.before.block && g.before.Right == 0 && g.before.keyword != "raw" && strings.HasPrefix(g.value, "\n")
}

// under gives the text that Jinja's lexer makes of the gap.
func (g *gap) under(s Setting) string {
	text := g.value
	if s&Lstrip != 0 {
		text = strings.TrimSuffix(text, g.indent())
	}
	if s&Trim != 0 && g.trims() {
		text = text[1:]
	}
	if g.before.Right == '-' {
		text = strings.TrimLeftFunc(text, isSpace)
	}
	if g.after.Left == '-' {
		text = strings.TrimRightFunc(text, isSpace)
	}
	return text
}

func (g *gap) dependsOn(option Setting) bool { return g.under(option) != g.under(Default) }

// culprit returns the tag through which two settings give the gap different texts.
func (g *gap) culprit(a, b Setting) ast.Span {
	if (a^b)&Trim != 0 && g.dependsOn(Trim) {
		return g.before.Span
	}
	return g.after.Span
}

// FirstSite returns the first tag at which one of some settings gives another text than the intended one does.
func FirstSite(text string, template *ast.Template, intended Setting, others []Setting) (ast.Span, bool) {
	for _, g := range gapsOf(text, template) {
		for _, other := range others {
			if g.under(other) != g.under(intended) {
				return g.culprit(intended, other), true
			}
		}
	}
	return ast.Span{}, false
}
