package assist

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func shifted(span ast.Span, by int) ast.Span {
	return ast.Span{Start: span.Start + by, End: span.End + by}
}

// spanInFile returns where a part of a scalar's value is written. A nil scalar stands for the whole file.
func spanInFile(f *varfile.File, scalar *yaml.Node, span ast.Span) ast.Span {
	if scalar == nil {
		return span
	}
	parsed, _ := f.YAML() // the scalar came from it
	// What follows the last byte may be on another line.
	lastByte := parsed.Offset(scalar, max(span.Start, span.End-1))
	return ast.Span{Start: parsed.Offset(scalar, span.Start), End: min(parsed.Offset(scalar, span.End), lastByte+1)}
}

// wordAt returns the run of a name's letters that touches an offset. It may be empty.
func wordAt(text string, offset int) ast.Span {
	return ast.Span{
		Start: len(strings.TrimRightFunc(text[:offset], isNameLetter)),
		End:   len(text) - len(strings.TrimLeftFunc(text[offset:], isNameLetter)),
	}
}

// lineAt returns the line that holds an offset, without its break.
func lineAt(text string, offset int) ast.Span {
	line := ast.Span{Start: strings.LastIndexByte(text[:offset], '\n') + 1, End: len(text)}
	if length := strings.IndexAny(text[offset:], "\r\n"); length >= 0 {
		line.End = offset + length
	}
	return line
}
