package whitespace

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An Invalid is a place at which a template's text is no YAML, under any setting.
type Invalid struct {
	// Offset is where in the template the parser of YAML stops, and Message is what it says.
	Offset  int
	Message string
	// Stripper is the tag whose - takes away a line break or an indentation that YAML needs. It is zero if there is none.
	Stripper ast.Span
	// Repeated is set if it takes a second round of a loop.
	Repeated bool
}

// maxRoutes bounds the ways through the blocks near a fault that are tried.
const maxRoutes = 32

// NeverValid finds a place at which the text is no YAML whenever it is printed. It parses samples of the text, and
// passes over a fault that a value could mend.
func NeverValid(text string, template *ast.Template) (Invalid, bool) {
	s := newSampler(text, template)
	routes := []route{{}}
	for _, block := range ast.All[*ast.Block](template) {
		r := route{lastClause: len(block.Clauses) > 1}
		if block.Clauses[0].Tag.Keyword == "for" {
			r = route{twice: true}
		}
		isSame := func(other route) bool { return other.lastClause == r.lastClause && other.twice == r.twice }
		if !slices.ContainsFunc(routes, isSame) {
			routes = append(routes, r)
		}
	}
	for _, r := range routes {
		if invalid, found := s.invalidOn(r); found {
			return invalid, true
		}
	}
	return Invalid{}, false
}

// A fault is where the parser of YAML stops in a sample.
type fault struct {
	*sample
	offset  int
	message string
}

// faultOf returns nil for valid YAML.
func faultOf(s *sample) *fault {
	text := s.text.String()
	_, err := source.ParseYAML(source.New("", text))
	if err == nil || len(s.pieces) == 0 {
		return nil
	}
	placed := source.Placed(err)
	if placed.Line == 0 { // one of our limits, which Salt does not have
		return nil
	}
	f := &fault{sample: s, message: strings.TrimPrefix(placed.Message, "invalid YAML: ")}
	for range placed.Line - 1 {
		f.offset += strings.IndexByte(text[f.offset:], '\n') + 1
	}
	for range placed.Column - 1 {
		_, size := utf8.DecodeRuneInString(text[f.offset:])
		f.offset += size
	}
	return f
}

// origin gives the fault's offset in the template.
func (f *fault) origin() int {
	after, _ := slices.BinarySearchFunc(f.pieces, f.offset+1, func(p piece, offset int) int { return p.start - offset })
	p := f.pieces[max(0, after-1)]
	if p.kind != literal {
		return p.origin
	}
	return p.origin + f.offset - p.start
}

// has reports whether there is a kind of piece on the fault's line, or above it up to the first line that passes a test.
func (f *fault) has(kind pieceKind, isFirst func(line string) bool) bool {
	text := f.text.String()
	rest, _, _ := strings.Cut(text[f.offset:], "\n")
	end := f.offset + len(rest)
	start := strings.LastIndexByte(text[:f.offset], '\n') + 1
	for start > 0 {
		lineEnd := start - 1
		start = strings.LastIndexByte(text[:lineEnd], '\n') + 1
		line := text[start:lineEnd]
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' && isFirst(line) {
			break
		}
	}
	return slices.ContainsFunc(
		f.pieces,
		func(p piece) bool { return p.kind == kind && start <= p.start && p.start <= end },
	)
}

func (s *sampler) invalidOn(r route) (Invalid, bool) {
	f := faultOf(s.render(Default, r, sides{}))
	if f == nil || f.has(structure, func(line string) bool { return line[0] != ' ' }) {
		return Invalid{}, false
	}
	// An alias may name an anchor of a text that is included, or whose name is a value.
	if strings.HasPrefix(f.text.String()[f.offset:], "*") && slices.ContainsFunc(f.pieces, isValue) {
		return Invalid{}, false
	}
	invalid := Invalid{Offset: min(f.origin(), len(s.source)), Message: f.message, Repeated: r.twice}
	invalid.Stripper = s.stripperBefore(r, invalid.Offset)
	mayBeSamplesFault := r.twice || f.has(word, func(string) bool { return true })
	if mayBeSamplesFault && invalid.Stripper == (ast.Span{}) {
		return Invalid{}, false
	}
	for _, variant := range s.variantsNear(r, invalid.Offset) {
		for _, setting := range allSettings {
			if faultOf(s.render(setting, variant, sides{})) == nil {
				return Invalid{}, false
			}
		}
	}
	return invalid, true
}

func isValue(p piece) bool { return p.kind != literal }

// stripperBefore returns the last tag with a - before a fault, if the fault is gone without such marks.
func (s *sampler) stripperBefore(r route, offset int) (stripper ast.Span) {
	for _, unmarked := range []sides{{right: true}, {left: true}, {left: true, right: true}} {
		if f := faultOf(s.render(Default, r, unmarked)); f != nil {
			continue
		}
		for _, g := range gapsOf(s.source, s.template) {
			var culprit tag
			switch {
			case !isBroken(g.value):
			case unmarked.right && g.before.Right == '-':
				culprit = g.before
			case unmarked.left && g.after.Left == '-':
				culprit = g.after
			}
			// In a second round, the tag that ends the loop comes before the fault too.
			if culprit.End > stripper.End && (culprit.Start <= offset || r.twice && stripper.End == 0) {
				stripper = culprit.Span
			}
		}
		return stripper
	}
	return ast.Span{}
}

// variantsNear lists the routes that reach an offset as r does, and differ in the blocks nearest to it.
func (s *sampler) variantsNear(r route, offset int) []route {
	distance := func(block *ast.Block) int { return max(block.Start-offset, offset-block.End.End) }
	blocks := slices.DeleteFunc(ast.All[*ast.Block](s.template), func(block *ast.Block) bool {
		return block.Start <= offset && offset < block.End.End || len(choicesOf(block)) < 2
	})
	slices.SortStableFunc(blocks, func(a, b *ast.Block) int { return distance(a) - distance(b) })
	r.chosen = map[*ast.Block]int{}
	variants := []route{r}
	for _, block := range blocks {
		choices := choicesOf(block)
		if len(variants) > 1 && len(variants)*len(choices) > maxRoutes {
			break
		}
		var next []route
		for _, variant := range variants {
			for _, choice := range choices[:min(len(choices), maxRoutes)] {
				variant.chosen = maps.Clone(variant.chosen)
				variant.chosen[block] = choice
				next = append(next, variant)
			}
		}
		variants = next
	}
	return append(variants, r)
}
