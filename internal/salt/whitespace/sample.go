package whitespace

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A route says which way a sample takes through each block of a template.
type route struct {
	// chosen holds the clause of an if, or the rounds of a loop. An index past the clauses takes none.
	chosen map[*ast.Block]int
	// Where nothing is chosen, an if takes its first clause or its last, and a loop goes round once or twice.
	lastClause, twice bool
}

// A sample is the text that a template gives on one route, with a word in place of each value.
type sample struct {
	text   strings.Builder
	pieces []piece
}

// A piece is a part of a sample, up to the next.
type piece struct {
	start int
	// origin is its offset in the template.
	origin int
	kind   pieceKind
}

type pieceKind int

const (
	literal   pieceKind = iota
	word                // a value that is taken to be a word
	structure           // a value that may be lines of YAML, for which the sample has nothing
)

// A sampler renders samples of one template.
type sampler struct {
	source   string
	template *ast.Template
	gaps     map[int]*gap // by start
	// captured holds the names of the texts that the template sets with a block.
	captured map[string]bool

	setting Setting
	route   route
	// unmarked says which - marks are ignored.
	unmarked sides
	loops    int
	out      *sample
}

type sides struct{ left, right bool }

func newSampler(text string, template *ast.Template) *sampler {
	s := &sampler{source: text, template: template, gaps: map[int]*gap{}, captured: map[string]bool{}}
	for _, g := range gapsOf(text, template) {
		s.gaps[g.Start] = g
	}
	for _, block := range ast.All[*ast.Block](template) {
		if first := block.Clauses[0].Tag; first.Keyword == "set" || first.Keyword == "load_text" {
			for _, name := range ast.All[*ast.Name](first) {
				s.captured[name.Name] = true
			}
		}
	}
	return s
}

func (s *sampler) render(setting Setting, r route, unmarked sides) *sample {
	s.setting = setting
	s.route = r
	s.unmarked = unmarked
	s.out = &sample{}
	s.body(s.template.Parts)
	return s.out
}

func (s *sampler) write(text string, origin int, kind pieceKind) {
	s.out.pieces = append(s.out.pieces, piece{s.out.text.Len(), origin, kind})
	s.out.text.WriteString(text)
}

func (s *sampler) body(parts []ast.Node) {
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Text:
			s.gap(s.gaps[part.Start])
		case *ast.Output:
			s.output(part)
		case *ast.Statement:
			if part.Keyword == "include" || part.Keyword == "print" {
				s.write("", part.Start, structure)
			}
		case *ast.Block:
			s.block(part)
		}
	}
}

func (s *sampler) gap(written *gap) {
	if written == nil {
		return
	}
	g := *written
	if s.unmarked.right && g.before.Right == '-' {
		g.before.Right = 0
	}
	if s.unmarked.left && g.after.Left == '-' {
		g.after.Left = 0
	}
	text := g.under(s.setting)
	// Each line is a piece, since the template's own line breaks may be longer.
	skipped := g.value[:max(0, strings.Index(g.value, text))]
	origin := g.Start
	for line := range strings.Lines(skipped) {
		origin = s.after(origin, line)
	}
	for line := range strings.Lines(text) {
		s.write(line, origin, literal)
		origin = s.after(origin, line)
	}
}

// after returns the offset that follows a line of a gap's value.
func (s *sampler) after(origin int, line string) int {
	end := min(len(s.source), origin+len(line))
	if strings.HasSuffix(line, "\n") && strings.HasPrefix(s.source[end-1:], "\r\n") {
		end++
	}
	return end
}

func (s *sampler) output(output *ast.Output) {
	if text, constant := tree.Text(output.X); constant {
		s.write(text, output.Start, literal)
		return
	}
	before := s.source[strings.LastIndexByte(s.source[:output.Start], '\n')+1 : output.Start]
	after, _, _ := strings.Cut(s.source[output.End:], "\n")
	if strings.TrimSpace(before+after) == "" || s.maySpanLines(output.X) {
		s.write("", output.Start, structure)
	} else {
		s.write("x", output.Start, word)
	}
}

// maySpanLines reports whether an expression calls a macro, or shows otherwise that it may give lines.
func (s *sampler) maySpanLines(x ast.Node) (may bool) {
	ast.Walk(x, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Call:
			method, isMethod := n.Func.(*ast.Member)
			_, isModule := n.Func.(*ast.Index) // as in salt['pillar.get']
			may = may || !isModule && (!isMethod || method.Name != "get")
		case *ast.Filter:
			may = may || slices.Contains([]string{"indent", "yaml", "json", "tojson"}, n.Name)
		case *ast.String:
			may = may || strings.Contains(n.Value, "\n")
		case *ast.Name:
			may = may || s.captured[n.Name]
		}
		return !may
	})
	return may
}

func (s *sampler) block(block *ast.Block) {
	first := block.Clauses[0]
	choice, chosen := s.route.chosen[block]
	switch first.Tag.Keyword {
	case "if":
		if !chosen && s.route.lastClause {
			choice = len(block.Clauses) - 1
		}
		if choice < len(block.Clauses) {
			s.body(block.Clauses[choice].Body)
		}
	case "for":
		if !chosen {
			choice = 1
		}
		if !chosen && s.route.twice && s.loops < maxRepeating {
			choice = 2
		}
		s.loops++
		for range choice {
			s.body(first.Body)
		}
		s.loops--
		if choice == 0 && len(block.Clauses) > 1 {
			s.body(block.Clauses[1].Body)
		}
	case "set", "macro", "load_yaml", "load_json", "load_text":
	case "raw", "with":
		s.body(first.Body)
	default:
		s.write("", block.Start, structure)
	}
}

// choicesOf lists the ways through a block, for [route.chosen].
func choicesOf(block *ast.Block) (choices []int) {
	first := block.Clauses[0].Tag
	switch first.Keyword {
	case "if":
		for i := range block.Clauses {
			choices = append(choices, i)
		}
		if block.Clauses[len(block.Clauses)-1].Tag.Keyword != "else" {
			choices = append(choices, len(block.Clauses))
		}
	case "for":
		if list, ok := first.Exprs[0].(*ast.List); !ok || len(list.Items) == 0 || len(first.Exprs) > 1 {
			choices = append(choices, 0)
		}
		choices = append(choices, 1)
	}
	return choices
}
