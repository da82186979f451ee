// Package helm is the host for the templates of Helm charts, which are not YAML until they are rendered.
//
// It never renders one. It reads a template as a row of pieces of output, and joins them into YAML stand-ins, one for
// each way through the template's branches, with a placeholder where only Helm knows the text. Edits are carried back
// piece by piece.
package helm

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Template is one file of a chart's templates.
type Template struct {
	File *source.File
	// StandIns holds the ways to render it that have a workflow in them.
	StandIns []*StandIn
	// Unreadable is set if it has no stand-ins although it seems to hold a workflow.
	Unreadable error
	// Clashes holds Argo's tags that have no escape.
	Clashes []ast.Span

	// output is that of all pieces in the order of the source, whatever their branches.
	output   string
	pieces   []*piece
	actions  []*action
	branches []*branch
	// placeholders gives the action that each stands for.
	placeholders map[string]string
}

// An action is one {{ }} of Helm's.
type action struct {
	ast.Span
	// outer includes the blanks that its - marks trim.
	outer ast.Span
	// constant is set if all that it prints is known, so that it can be written in another way.
	constant bool
	pieces   []*piece
}

// Parse reads a template. An error is a [*source.Error].
func Parse(file *source.File) (*Template, error) {
	t, err := read(file)
	if err != nil || !argo.Mentioned(t.output) {
		return t, err
	}
	if t.StandIns, err = t.standIns(); err != nil && len(t.actions) == 0 && len(t.Clashes) == 0 {
		return nil, err // it is plain YAML, and broken
	}
	if argo.Resembles(t.output) {
		t.Unreadable = err
	}
	return t, nil
}

func read(file *source.File) (*Template, error) {
	t := &Template{File: file, placeholders: map[string]string{}}
	text := file.Text
	spans, clashes := scan(text)
	for _, span := range spans {
		a := &action{Span: span, outer: span}
		if inner := span.In(text); strings.HasPrefix(inner, "{{-") && strings.ContainsAny(inner[3:4], blanks) {
			a.outer.Start = len(strings.TrimRight(text[:span.Start], blanks))
		}
		inner := span.In(text)
		if strings.HasSuffix(inner, "-}}") && strings.ContainsAny(inner[len(inner)-4:len(inner)-3], blanks) {
			a.outer.End = len(text) - len(strings.TrimLeft(text[span.End:], blanks))
		}
		t.actions = append(t.actions, a)
	}
	// A clash is hidden from the parser, and so is read as the text that it was meant to be.
	masked := []byte(text)
	for _, clash := range clashes {
		for i := clash.Start; i < clash.End; i++ {
			if masked[i] == '{' {
				masked[i] = '_'
			}
		}
	}
	main := parse.New("-")
	trees := map[string]*parse.Tree{}
	main.Mode = parse.SkipFuncCheck
	if _, err := main.Parse(string(masked), "", "", trees); err != nil {
		return nil, syntaxError(file, err)
	}
	t.Clashes = clashes
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		t.addList(trees[name].Root, &branch{named: trees[name] != main})
	}
	slices.SortStableFunc(t.pieces, func(a, b *piece) int { return cmp.Compare(a.extent().Start, b.extent().Start) })
	var output strings.Builder
	for _, p := range t.pieces {
		p.at = output.Len()
		output.WriteString(p.text)
	}
	t.output = output.String()
	return t, nil
}

var parserPrefix = lazy.Regexp(`^template: -:(\d+): `)

func syntaxError(file *source.File, err error) error {
	placed := &source.Error{
		Path:    file.Path,
		Message: "Helm cannot parse this template: " + parserPrefix().ReplaceAllString(err.Error(), ""),
	}
	if match := parserPrefix().FindStringSubmatch(err.Error()); match != nil {
		placed.Line, _ = strconv.Atoi(match[1])
	}
	return placed
}

func (t *Template) addList(list *parse.ListNode, in *branch) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			start := int(node.Pos)
			t.add(in, nil, &piece{text: t.File.Text[start : start+len(node.Text)], start: start})
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 && node.Pipe.Cmds[0].Args[0].String() != "fail" {
				t.addAction(node, node.Pipe, in)
			}
		case *parse.TemplateNode:
			t.addAction(node, nil, in)
		case *parse.IfNode:
			t.addChoice(&node.BranchNode, in)
		case *parse.WithNode:
			t.addChoice(&node.BranchNode, in)
		case *parse.RangeNode:
			t.addChoice(&node.BranchNode, in)
		}
	}
}

func (t *Template) add(in *branch, by *action, pieces ...*piece) {
	for _, p := range pieces {
		if p.text == "" {
			continue
		}
		p.branch = in
		p.action = by
		t.pieces = append(t.pieces, p)
		if by != nil {
			by.pieces = append(by.pieces, p)
		}
	}
}

func (t *Template) actionAt(offset int) *action {
	return t.actions[sort.Search(len(t.actions), func(i int) bool { return t.actions[i].End > offset })]
}

// pieceAt returns the index of the piece that has a byte of the output.
func (t *Template) pieceAt(offset int) int {
	return sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].end() > offset })
}

// touched returns the pieces that have a part of a span of the output.
func (t *Template) touched(span ast.Span) []*piece {
	return t.pieces[t.pieceAt(span.Start) : t.pieceAt(span.End-1)+1]
}

// Source gives the part of the file that prints a span of the output.
func (t *Template) Source(span ast.Span) ast.Span {
	pieces := t.touched(ast.Span{Start: span.Start, End: max(span.End, span.Start+1)})
	return ast.Span{Start: pieces[0].source(span.Start, false), End: pieces[len(pieces)-1].source(span.End, true)}
}

var placeholder = lazy.Regexp(argo.Unknown + `[0-9A-F]{16}`)

// Show puts Helm's actions back in place of their placeholders, for a message.
func (t *Template) Show(text string) string {
	return placeholder().ReplaceAllStringFunc(
		text,
		func(word string) string { return cmp.Or(t.placeholders[word], "{{ ... }}") },
	)
}

var namedFile = lazy.Regexp("\\.Files\\.(?:Get|Lines)\\s+[\"`]([^\"`]+)")

// Reads lists the files of the chart whose text the template is seen to print.
func (t *Template) Reads() (names []string) {
	if strings.Contains(t.File.Text, ".Values") {
		names = append(names, "values.yaml")
	}
	for _, match := range namedFile().FindAllStringSubmatch(t.File.Text, -1) {
		names = append(names, match[1])
	}
	return names
}
