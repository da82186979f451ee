package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// writtenData is a list or mapping that a template spells out in Python's or JSON's notation.
type writtenData struct {
	ast.Span
	isMapping bool
	// hasItems is set if it has quotes, a comma or nothing between its brackets.
	hasItems bool
	// isConstant is set if it has no tag, and blankAfter if blanks are printed after it.
	isConstant, blankAfter bool
	// likeYAML is set if YAML reads it as Python did.
	likeYAML bool
}

func (w writtenData) name() string {
	if w.isMapping {
		return "a mapping"
	}
	return "a list"
}

var dataWord = lazy.Regexp(`[A-Za-z_]\w*`)

// writtenData reports whether all that some pieces print is a list or mapping.
func (site *ansibleSite) writtenData(pieces []piece) (w writtenData, isData bool) {
	if len(pieces) == 0 || !hasAnyPrefix(pieces[0].text, "[", "{") {
		return w, false
	}
	last := pieces[len(pieces)-1]
	end := strings.TrimRight(last.text, blanks)
	w.isMapping = pieces[0].text[0] == '{'
	if w.isMapping && !strings.HasSuffix(end, "}") || !w.isMapping && !strings.HasSuffix(end, "]") {
		return w, false
	}
	w.Span = ast.Span{Start: pieces[0].Start, End: last.Start + len(end)}
	w.isConstant = len(pieces) == 1
	w.blankAfter = len(end) < len(last.text)
	scanner := dataScanner{site: site, likeYAML: true}
	eachPiece(pieces, scanner.scan)
	bare := scanner.bare.String()
	for _, word := range dataWord().FindAllString(bare, -1) {
		if !slices.Contains([]string{"true", "false", "null", "True", "False", "None"}, word) {
			return w, false
		}
	}
	w.hasItems = w.isConstant || strings.ContainsAny(bare, `,'"`)
	w.likeYAML = scanner.likeYAML && scanner.quote == 0 && !strings.Contains(bare, "None") &&
		!strings.ContainsAny(bare, "()#") && !unlikeYAML().MatchString(bare)
	return w, !strings.ContainsAny(bare, "/=$@*;<>|")
}

// unlikeYAML matches what the two read differently, outside of strings. A tag or a branch leaves a ^ there.
var unlikeYAML = lazy.Regexp(`['"]\s*['"]` + // two strings in a row, which Python joins
	`|[^'"\s]\s*:\S` + // 8:22, which is one number to YAML
	`|\n\s*:` + // a key on another line than its colon
	`|[^\d.^]0\d`) // 0644, which Python refuses

// A dataScanner reads pieces in the order in which they are written, and tells what is inside quotes.
type dataScanner struct {
	site  *ansibleSite
	quote rune
	// bare holds the text outside of strings, with one quote for each string.
	bare     strings.Builder
	likeYAML bool
	end      int
}

func (s *dataScanner) scan(p piece) {
	if s.quote == 0 && p.Start > s.end {
		s.bare.WriteByte('^')
	}
	s.end = p.End
	switch {
	case p.tag != nil:
		s.likeYAML = s.likeYAML && s.site.fitsYAML(p.tag.X, s.quote)
	case p.text == "" && p.block == nil:
		s.likeYAML = false
	}
	escaped := false
	for _, r := range p.text {
		switch {
		case escaped:
			escaped = false
			s.likeYAML = s.likeYAML && s.quote == '"' && strings.ContainsRune(`"\nt`, r)
		case r == '\\':
			escaped = true
		case r == s.quote:
			s.quote = 0
		case s.quote == 0:
			s.bare.WriteRune(r)
			if r == '\'' || r == '"' {
				s.quote = r
			}
		}
	}
}

// fitsYAML reports whether what a tag prints, between some quotes or none, is the same to YAML as to Python.
func (site *ansibleSite) fitsYAML(n ast.Node, quote rune) bool {
	if quote != 0 {
		// Each has escapes that the other lacks: \P is one only to YAML, and \. passes only in Python.
		sources := site.project.kinds.SourcesOf(site.Site, n)
		return !sources.HasText(hasBackslash) && !sources.HasCall("regex_escape", "to_json", "to_nice_json")
	}
	// A bare word is a string to YAML, where Python gave up and left all as text.
	kind := site.kindOf(n)
	return isJSONDump(n) || kind.Only(types.Number|types.Boolean) ||
		kind.Only(types.Number|types.Boolean|types.List|types.Mapping) && site.printsAsYAML(n)
}

func hasBackslash(text string) bool { return strings.Contains(text, `\`) }

func isJSONDump(n ast.Node) bool {
	filter, isFilter := asJinja(ast.Unparen(n)).(*ast.Filter)
	return isFilter && (filterName(filter) == "to_json" || filterName(filter) == "to_nice_json")
}

// printsAsYAML reports whether a value is seen to hold no null, and no text that Python prints with an escape.
func (site *ansibleSite) printsAsYAML(n ast.Node) bool {
	sources := site.project.kinds.SourcesOf(site.Site, n)
	return !sources.Open && !sources.Unsafe && !sources.HasCall("lookup", "query", "q", "regex_search", "none") &&
		!sources.HasText(func(text string) bool {
			isNull := text == "" || text == "~" || strings.EqualFold(text, "null")
			return isNull || strings.ContainsAny(text, "\\\n\t'")
		})
}

// isConstantData reports whether a text is a list or mapping of constants, to Jinja as to Python.
func (site *ansibleSite) isConstantData(text string) bool {
	root, err := site.project.Expression(text)
	isConstant := err == nil && !hasBackslash(text)
	if isConstant {
		tree.Walk(root, func(n ast.Node) bool {
			switch n.(type) {
			case *ast.List, *ast.Map, *ast.String, *ast.Int, *ast.Float, *ast.Bool:
			default:
				isConstant = false
			}
			return isConstant
		})
	}
	return isConstant
}

// asData gives the edits that make a value of the text, or none.
func (w writtenData) asData(site *ansibleSite) []source.Edit {
	trim := ""
	if w.blankAfter {
		trim = "-"
	}
	switch {
	case w.isConstant && site.isConstantData(w.In(site.Value)):
		return []source.Edit{insertion(w.Start, "{{ "), insertion(w.End, " "+trim+"}}")}
	// Older releases join a template's parts as text, and fail on the block's list or mapping.
	case w.likeYAML && site.project.Release.Has(release.LiteralsOnly):
		return []source.Edit{insertion(w.Start, "{% filter from_yaml %}"), insertion(w.End, "{% endfilter "+trim+"%}")}
	}
	return nil
}
