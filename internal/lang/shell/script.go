// Package shell finds out where a variable can stand for a text that is pasted into a shell script.
// It parses, and runs nothing.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/varmigrate/varmigrate/ast"
)

// A Script is a shell script with holes, into which texts are pasted before the shell reads it.
type Script struct {
	// Holes has one for each span that [Read] was given.
	Holes []Hole

	text string
	// sources is set if it reads another file's commands, which may set any variable.
	sources bool
}

// A Hole is a place at which a text is pasted in.
type Hole struct {
	ast.Span
	// Obstacle says why a variable would not give the same words here, or would still be run as code.
	Obstacle string

	quoting quoting
	// quotes is the single-quoted string that it is in.
	quotes ast.Span
}

// A quoting is the way in which the shell reads the text in a hole.
type quoting int

const (
	notAWord quoting = iota
	doubleQuoted
	singleQuoted
	hereDocument
	// splitWord is unquoted where a variable is split and globbed, and oneWord where there is room for one word only.
	splitWord
	oneWord
)

// maxScript bounds the text that is parsed, since the parser recurses for each bracket that is open.
const maxScript = 256 << 10

// Read parses a script. The holes are in order.
func Read(text string, holes []ast.Span) *Script {
	s := &Script{text: text}
	filled := []byte(text)
	for _, span := range holes {
		s.Holes = append(s.Holes, Hole{Span: span})
		// Letters join whatever a plain value would join, such as the name in $PREFIX before them.
		copy(filled[span.Start:], strings.Repeat("x", span.End-span.Start))
	}
	if len(text) > maxScript {
		s.refuse(ast.Span{End: len(text)}, "the script is longer than 256 KiB")
		return s
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(string(filled)), "")
	if err != nil {
		s.refuse(ast.Span{End: len(text)}, "the script does not parse without its values")
		return s
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		s.visit(n)
		return true
	})
	maySetSeparators := s.sources || strings.Contains(text, "IFS")
	for i := range s.Holes {
		hole := &s.Holes[i]
		switch {
		case hole.Obstacle != "":
		case hole.quoting == notAWord:
			hole.Obstacle = "it stands in a comment, a name or a pattern"
		case hole.Start > 0 && strings.ContainsRune(`\$`, rune(text[hole.Start-1])) && hole.quoting != singleQuoted:
			hole.Obstacle = "the character before it acts on the value"
		case hole.quoting == splitWord && maySetSeparators:
			hole.Obstacle = "the script may set IFS, which would split a variable in other places"
		}
	}
	return s
}

func spanOf(n syntax.Node) ast.Span {
	return ast.Span{Start: int(n.Pos().Offset()), End: int(n.End().Offset())}
}

// within returns the holes that start in a span.
func (s *Script) within(span ast.Span) []Hole {
	byStart := func(hole Hole, offset int) int { return hole.Start - offset }
	first, _ := slices.BinarySearchFunc(s.Holes, span.Start, byStart)
	end, _ := slices.BinarySearchFunc(s.Holes, span.End, byStart)
	return s.Holes[first:max(first, end)]
}

// refuse gives the holes in a span an obstacle, unless they have one.
func (s *Script) refuse(span ast.Span, obstacle string) {
	holes := s.within(span)
	for i := range holes {
		if holes[i].Obstacle == "" {
			holes[i].Obstacle = obstacle
		}
	}
}

func (s *Script) refuseAll(obstacle string) { s.refuse(ast.Span{End: len(s.text)}, obstacle) }

func (s *Script) mark(n syntax.Node, how quoting) {
	holes := s.within(spanOf(n))
	for i := range holes {
		holes[i].quoting = how
		if how == singleQuoted {
			holes[i].quotes = spanOf(n)
		}
	}
}

// markLiterals marks the holes in the literal parts of a string or a here-document.
func (s *Script) markLiterals(parts []syntax.WordPart, how quoting) {
	for _, part := range parts {
		if _, literal := part.(*syntax.Lit); literal {
			s.mark(part, how)
		}
	}
}

// markWord marks the holes of a word. Those outside its quotes get the quoting bare.
func (s *Script) markWord(word *syntax.Word, bare quoting) {
	if word == nil {
		return
	}
	expandsEarly := false
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			s.mark(part, bare)
			expandsEarly = expandsEarly || strings.ContainsAny(strings.ReplaceAll(part.Value, "~/", ""), "{~")
		case *syntax.SglQuoted:
			s.mark(part, singleQuoted)
			if part.Dollar {
				s.refuse(spanOf(part), "it stands in $'...', which reads escapes in the value")
			}
		case *syntax.DblQuoted:
			s.markLiterals(part.Parts, doubleQuoted)
			if part.Dollar {
				s.refuse(spanOf(part), `it stands in $"...", which is translated`)
			}
		}
	}
	for _, part := range word.Parts {
		if _, literal := part.(*syntax.Lit); literal && expandsEarly {
			s.refuse(spanOf(part), "the shell expands braces and ~ before variables")
		}
	}
	span := spanOf(word)
	if holes := s.within(span); len(holes) > 0 && holes[len(holes)-1].End == span.End &&
		strings.IndexAny(s.text[span.End:min(len(s.text), span.End+1)], "<>") == 0 {
		s.refuse(span, "a number here would name the file descriptor of the redirection")
	}
}
