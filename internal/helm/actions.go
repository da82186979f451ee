package helm

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// addAction adds what an action prints. The pipeline is nil for {{ template }}.
func (t *Template) addAction(node parse.Node, pipe *parse.PipeNode, in *branch) {
	a := t.actionAt(int(node.Position()))
	e := evaluator{t, a, in}
	pieces := []*piece{e.unknown(node)}
	if pipe != nil {
		pieces = e.pipeline(pipe.Cmds)
	}
	a.constant = !slices.ContainsFunc(pieces, func(p *piece) bool { return !p.known() })
	t.add(in, a, t.asLines(a, pieces)...)
}

// asLines turns the placeholder of an action that prints whole lines into a YAML comment, which fits wherever they do.
func (t *Template) asLines(a *action, pieces []*piece) []*piece {
	text := t.File.Text
	before := text[len(strings.TrimRight(text[:a.Start], " \t")):a.Start]
	lineStart := a.Start - len(before)
	after := strings.TrimLeft(text[a.End:], " \t\r")
	alone := (lineStart == 0 || text[lineStart-1] == '\n' || text[:lineStart] == "\ufeff") &&
		(after == "" || after[0] == '\n' || strings.HasPrefix(after, "{{- end") || strings.HasPrefix(after, "{{ end"))
	if len(pieces) == 0 || pieces[len(pieces)-1].kind != unknown {
		return pieces
	}
	last, lead := pieces[len(pieces)-1], ""
	for _, p := range pieces[:len(pieces)-1] {
		lead += p.text
	}
	trimmed := a.outer.Start < a.Start
	switch {
	case strings.Trim(lead, blanks) != "" || !alone && !strings.HasPrefix(lead, "\n"):
		return pieces
	case strings.HasPrefix(lead, "\n") || !trimmed && before+lead != "":
		last.kind = lines
	default:
		last.kind, pieces = looseLine, []*piece{{kind: added, text: "\n" + strings.Repeat(" ", indentAround(text, a))}, last}
	}
	last.text = "#" + last.text
	if eaten := text[a.End:a.outer.End]; strings.Contains(eaten, "\n") {
		pieces = append(pieces, &piece{kind: added, text: eaten[strings.LastIndexByte(eaten, '\n'):]})
	}
	return pieces
}

var blockHeader = lazy.Regexp(`\s[|>][-+]?$`)

// indentAround gives an indentation at which a line in place of an action leaves any block scalar around it whole.
func indentAround(text string, a *action) int {
	above := strings.TrimRight(text[:a.Start], blanks)
	above = above[strings.LastIndexByte(above, '\n')+1:]
	indent := len(above) - len(strings.TrimLeft(above, " "))
	if blockHeader().MatchString(above) {
		indent = len(above) - len(strings.TrimLeft(above, " -")) + 1
	}
	below := text[a.End : len(text)-len(strings.TrimLeft(text[a.End:], blanks))]
	return max(indent, len(below)-strings.LastIndexByte(below, '\n')-1)
}

// An evaluator works out what one action prints, as far as its own text shows that.
type evaluator struct {
	*Template
	action *action
	in     *branch
}

var localVariable = lazy.Regexp(`\$\w`)

// unknown makes a placeholder. Equal ones print the same text, also in other files, so that a name made by Helm can be followed.
func (e evaluator) unknown(node fmt.Stringer) *piece {
	digest := fnv.New64a()
	fmt.Fprint(digest, node)
	if e.in.movesDot || localVariable().MatchString(node.String()) {
		fmt.Fprint(digest, e.File.Path, len(e.placeholders))
	}
	word := fmt.Sprintf("%s%016X", argo.Unknown, digest.Sum64())
	e.placeholders[word] = "{{ " + strings.TrimSuffix(strings.TrimPrefix(node.String(), "{{"), "}}") + " }}"
	return &piece{kind: unknown, text: word}
}

func (e evaluator) operand(node parse.Node) []*piece {
	switch node := node.(type) {
	case *parse.StringNode:
		return []*piece{newLiteral(node.Quoted, int(node.Pos))}
	case *parse.PipeNode:
		if len(node.Decl) == 0 {
			return e.pipeline(node.Cmds)
		}
	}
	return []*piece{e.unknown(node)}
}

func (e evaluator) pipeline(commands []*parse.CommandNode) []*piece {
	last, earlier := commands[len(commands)-1], commands[:len(commands)-1]
	function, called := last.Args[0].(*parse.IdentifierNode)
	if !called && len(commands) == 1 && len(last.Args) == 1 {
		return e.operand(last.Args[0])
	}
	if called && printers[function.Ident] != nil {
		var args [][]*piece
		for _, arg := range last.Args[1:] {
			if number, ok := arg.(*parse.NumberNode); ok && len(args) == 0 && strings.HasSuffix(function.Ident, "indent") {
				args = append(args, []*piece{{kind: added, text: number.Text}})
			} else {
				args = append(args, e.operand(arg))
			}
		}
		if len(earlier) > 0 {
			args = append(args, e.pipeline(earlier))
		}
		if pieces, ok := printers[function.Ident](args); ok {
			return pieces
		}
	}
	return []*piece{e.unknown(&parse.PipeNode{Cmds: commands})}
}

// printers holds the functions that pass their arguments' text on.
var printers = map[string]func(args [][]*piece) ([]*piece, bool){
	"print": func(args [][]*piece) ([]*piece, bool) {
		// It puts a blank between two operands if neither is a string, which only adds to what is unknown.
		return slices.Concat(args...), true
	},
	"printf": printf,
	"quote": func(args [][]*piece) ([]*piece, bool) {
		return quoted(slices.Concat(args...)), len(args) == 1
	},
	"squote": func(args [][]*piece) ([]*piece, bool) {
		return between("'", slices.Concat(args...)), len(args) == 1
	},
	"indent":  func(args [][]*piece) ([]*piece, bool) { return indented("", args) },
	"nindent": func(args [][]*piece) ([]*piece, bool) { return indented("\n", args) },
}

func between(mark string, pieces []*piece) []*piece {
	return slices.Concat([]*piece{{kind: added, text: mark}}, pieces, []*piece{{kind: added, text: mark}})
}

func quoted(pieces []*piece) []*piece {
	for _, p := range pieces {
		p.convert(goEscaped, func(text string) (string, bool) {
			plain, err := strconv.Unquote(`"` + text + `"`)
			return plain, err == nil && goEscaped(plain) == text
		})
	}
	return between(`"`, pieces)
}

// maxIndent keeps a stand-in in proportion to its template.
const maxIndent = 200

func indented(lead string, args [][]*piece) ([]*piece, bool) {
	if len(args) != 2 || len(args[0]) != 1 {
		return nil, false
	}
	width, err := strconv.Atoi(args[0][0].text)
	if err != nil || width < 0 || width > maxIndent {
		return nil, false
	}
	pad := strings.Repeat(" ", width)
	for _, p := range args[1] {
		p.convert(func(char string) string { return strings.Replace(char, "\n", "\n"+pad, 1) }, func(text string) (string, bool) {
			return strings.ReplaceAll(text, "\n"+pad, "\n"), strings.Count(text, "\n") == strings.Count(text, "\n"+pad)
		})
	}
	return append([]*piece{{kind: added, text: lead + pad}}, args[1]...), true
}

func printf(args [][]*piece) (pieces []*piece, ok bool) {
	if len(args) == 0 || len(args[0]) != 1 || args[0][0].kind != literal {
		return nil, false
	}
	format, args := args[0][0], args[1:]
	format.spellThrough(func(text string) (string, bool) { return strings.ReplaceAll(text, "%", "%%"), true })
	run := format.slice(0, 0)
	run.offsets = slices.Clone(run.offsets)
	for at := 0; ; {
		plain, rest, found := strings.Cut(format.text[at:], "%")
		run.text, run.offsets = run.text+plain, append(run.offsets, format.offsets[at+1:at+len(plain)+1]...)
		at += len(plain) + len("%s")
		switch {
		case !found:
			return append(pieces, run), len(args) == 0
		case strings.HasPrefix(rest, "%"):
			run.text, run.offsets = run.text+"%", append(run.offsets, format.offsets[at])
			continue
		case rest == "" || len(args) == 0:
			return nil, false
		case rest[0] == 'q':
			args[0] = quoted(args[0])
		case rest[0] != 's' && rest[0] != 'v' && (rest[0] != 'd' || len(args[0]) != 1 || args[0][0].known()):
			return nil, false
		}
		pieces, args = append(append(pieces, run), args[0]...), args[1:]
		run = format.slice(at, at)
		run.offsets = slices.Clone(run.offsets)
	}
}
