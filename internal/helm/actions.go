package helm

import (
	"fmt"
	"hash/fnv"
	"slices"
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
	last := pieces[len(pieces)-1]
	lead := ""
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
		last.kind = looseLine
		pieces = []*piece{
			{kind: added, text: "\n" + strings.Repeat(" ", indentAround(text, a))},
			last,
		}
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

// unknown makes a placeholder. Equal ones print the same text, also in other files, so that a name made by Helm can be
// followed.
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
	last := commands[len(commands)-1]
	earlier := commands[:len(commands)-1]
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
