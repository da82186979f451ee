package helm

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A StandIn is the YAML that one route through a template renders, with placeholders for what only Helm knows.
type StandIn struct {
	Template *Template
	Manifest *argo.Manifest

	yaml   *source.YAML
	route  route
	pieces []*piece
	starts []int // of each piece in the YAML
}

func (t *Template) standIns() ([]*StandIn, error) {
	routes, complete := t.routes()
	if !complete {
		return nil, &source.Error{
			Path:    t.File.Path,
			Message: fmt.Sprintf("it has more than %d ways through its branches", maxRoutes),
		}
	}
	var all []*StandIn
	for _, r := range routes {
		s := &StandIn{Template: t, route: r}
		var text strings.Builder
		for _, p := range t.pieces {
			if r.takes(p.branch) {
				s.pieces = append(s.pieces, p)
				s.starts = append(s.starts, text.Len())
				text.WriteString(p.text)
			}
		}
		if slices.ContainsFunc(all, func(other *StandIn) bool { return slices.Equal(other.pieces, s.pieces) }) {
			continue
		}
		if err := s.parse(source.New(t.File.Path, text.String())); err != nil {
			return nil, err
		}
		if s.Manifest != nil {
			all = append(all, s)
		}
	}
	return all, nil
}

func (s *StandIn) parse(file *source.File) (err error) {
	if s.yaml, err = source.ParseYAML(file); err == nil {
		s.markUncertain()
		s.Manifest, err = argo.Recognise(s.yaml)
	}
	if err != nil {
		return s.placed(file, source.Placed(err))
	}
	if s.Manifest != nil {
		s.Manifest.Locate = func(n *yaml.Node) (line, column int) {
			return s.Template.File.Position(s.Source(n, ast.Span{}).Start)
		}
	}
	return nil
}

// placed moves an error from the stand-in to the template.
func (s *StandIn) placed(file *source.File, err *source.Error) error {
	offset := sort.Search(len(file.Text)-1, func(i int) bool {
		line, column := file.Position(i)
		return line > err.Line || line == err.Line && column >= err.Column
	})
	at := s.output(offset)
	return s.Template.File.ErrorAt(s.Template.Source(ast.Span{Start: at, End: at}).Start, err.Message)
}

// output gives the offset in the template's output of a byte of the stand-in.
func (s *StandIn) output(offset int) int {
	i := sort.SearchInts(s.starts, offset+1) - 1
	return min(s.pieces[i].at+offset-s.starts[i], s.pieces[i].end()-1)
}

func (s *StandIn) outputSpan(spelt ast.Span) ast.Span {
	start := s.output(spelt.Start)
	if spelt.End <= spelt.Start {
		return ast.Span{Start: start, End: start}
	}
	return ast.Span{Start: start, End: s.output(spelt.End-1) + 1}
}

const quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle

// spanOf gives the part of the stand-in that spells a part of a scalar's value.
func (s *StandIn) spanOf(scalar *yaml.Node, span ast.Span) ast.Span {
	start := s.yaml.Offset(scalar, span.Start)
	end := s.yaml.Offset(scalar, span.End)
	if span.End > span.Start && scalar.Style&quotedStyles == 0 &&
		!strings.Contains(blanks, scalar.Value[span.End-1:span.End]) {
		end = s.yaml.Offset(scalar, span.End-1) + 1 // or it would take in the line break that ends a block
	}
	return ast.Span{Start: start, End: end}
}

// Output gives the part of the template's output that spells a part of a scalar. It is the same in every stand-in that
// has it.
func (s *StandIn) Output(scalar *yaml.Node, span ast.Span) ast.Span {
	return s.outputSpan(s.spanOf(scalar, span))
}

// Source gives the part of the template that prints a part of a scalar.
func (s *StandIn) Source(scalar *yaml.Node, span ast.Span) ast.Span {
	return s.Template.Source(s.Output(scalar, span))
}

// Varies reports whether a branch starts or ends inside a scalar, or Helm may add to its end.
func (s *StandIn) Varies(scalar *yaml.Node) bool {
	t := s.Template
	span := s.Output(scalar, ast.Span{End: len(scalar.Value)})
	if scalar.Style&quotedStyles != 0 {
		span = ast.Span{Start: max(span.Start-1, 0), End: min(span.End+1, len(t.output))}
	} else if rest := t.output[span.End:]; scalar.Style == 0 {
		next := len(t.output) - len(strings.TrimLeft(rest, blanks))
		if next < len(t.output) && t.pieces[t.pieceAt(next)].kind == looseLine {
			return true
		}
		line, _, _ := strings.Cut(rest, "\n")
		span.End += len(strings.TrimRight(line, blanks))
	}
	return span.End > span.Start && !inOneBranch(t.touched(span))
}

func inOneBranch(pieces []*piece) bool {
	return !slices.ContainsFunc(pieces, func(p *piece) bool { return p.branch != pieces[0].branch })
}

// Renderings counts the stand-ins that have an offset of the output.
func (t *Template) Renderings(offset int) (count int) {
	p := t.pieces[t.pieceAt(offset)]
	for _, s := range t.StandIns {
		if s.route.takes(p.branch) {
			count++
		}
	}
	return count
}

// A Use is one of Argo's sites in one stand-in.
type Use struct {
	argo.Site
	In *StandIn
}

// Uses lists the sites of all stand-ins. Those that have the same text from the same place stand together.
func (t *Template) Uses() [][]Use {
	type identity struct {
		start int
		value string
		style yaml.Style
	}
	var groups [][]Use
	index := map[identity]int{}
	for _, s := range t.StandIns {
		for _, site := range s.Manifest.Sites() {
			key := identity{s.Output(site.Scalar, ast.Span{}).Start, site.Scalar.Value, site.Scalar.Style}
			if _, seen := index[key]; !seen {
				index[key] = len(groups)
				groups = append(groups, nil)
			}
			groups[index[key]] = append(groups[index[key]], Use{site, s})
		}
	}
	return groups
}
