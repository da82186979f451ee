package render

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
)

// Syntax holds the options of Jinja's lexer. The zero value has Ansible's defaults.
type Syntax struct {
	VariableStart, VariableEnd, BlockStart, BlockEnd, CommentStart, CommentEnd string

	NoTrimBlocks, LstripBlocks, KeepTrailingNewline bool
	Newline                                         string
}

func (s Syntax) newline() string { return cmp.Or(s.Newline, "\n") }

func (s Syntax) header() header {
	return header{
		trimBlocks:   !s.NoTrimBlocks,
		lstripBlocks: s.LstripBlocks,
		keepNewline:  s.KeepTrailingNewline,
		newline:      s.Newline,
		kinds: []tagKind{
			{"variable", cmp.Or(s.VariableStart, "{{"), cmp.Or(s.VariableEnd, "}}"), "{{", "}}"},
			{"block", cmp.Or(s.BlockStart, "{%"), cmp.Or(s.BlockEnd, "%}"), "{%", "%}"},
			{"comment", cmp.Or(s.CommentStart, "{#"), cmp.Or(s.CommentEnd, "#}"), "{#", "#}"},
		},
	}
}

func (h header) syntax() Syntax {
	return Syntax{
		VariableStart:       h.kinds[0].start,
		VariableEnd:         h.kinds[0].end,
		BlockStart:          h.kinds[1].start,
		BlockEnd:            h.kinds[1].end,
		CommentStart:        h.kinds[2].start,
		CommentEnd:          h.kinds[2].end,
		NoTrimBlocks:        !h.trimBlocks,
		LstripBlocks:        h.lstripBlocks,
		KeepTrailingNewline: h.keepNewline,
		Newline:             h.newline,
	}
}

// trimmed gives a text as Jinja's lexer does: with one kind of line end, and with the whitespace marks of the tags
// beside it, trim_blocks and lstrip_blocks applied.
func (s Syntax) trimmed(text string, left, right ast.Node) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if block, ok := left.(*ast.Block); ok {
		left = block.End
	}
	if block, ok := right.(*ast.Block); ok {
		right = block.Clauses[0].Tag
	}
	_, beforeOutput := right.(*ast.Output)
	switch {
	case right == nil:
		if !s.KeepTrailingNewline {
			text = strings.TrimSuffix(text, "\n")
		}
	case marksOf(right).Left == '-':
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	case s.LstripBlocks && !beforeOutput && marksOf(right).Left != '+':
		lineStart := strings.LastIndexByte(text, '\n') + 1
		if (lineStart > 0 || left == nil) && strings.TrimSpace(text[lineStart:]) == "" {
			text = text[:lineStart]
		}
	}
	_, afterOutput := left.(*ast.Output)
	statement, _ := left.(*ast.Statement)
	switch {
	case left == nil:
	case marksOf(left).Right == '-':
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	case !s.NoTrimBlocks && !afterOutput && marksOf(left).Right != '+' &&
		(statement == nil || statement.Keyword != "raw"):
		text = strings.TrimPrefix(text, "\n")
	}
	return strings.ReplaceAll(text, "\n", s.newline())
}

func marksOf(tag ast.Node) ast.Marks {
	switch tag := tag.(type) {
	case *ast.Output:
		return tag.Marks
	case *ast.Comment:
		return tag.Marks
	default:
		return tag.(*ast.Statement).Marks
	}
}
