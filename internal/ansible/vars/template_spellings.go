package vars

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A spelling is what a [secretFinder] takes from the text of an expression, whatever its values are.
type spelling struct {
	// accesses holds the distinct ones, in order.
	accesses []access

	isEmpty, looksUpFile, encodes, onlyAccesses, mapsItems bool
}

var (
	accessPath = lazy.Regexp(`\w+(?:\.\w+|\[\s*(?:'[^']*'|"[^"]*"|\d+)\s*\])*`)
	accessKey  = lazy.Regexp(`[^.\['"\]\s]+`)
	// onlyAccess matches an expression that picks a part of a value and makes nothing new of it.
	onlyAccess = lazy.Regexp(`^[\w.\[\]'" -]+(?:\|\s*(?:default|d)\([^()|~+]*\))?$`)
	// mapsFilter matches one that makes something new of each item.
	mapsFilter = lazy.Regexp(`map\(\s*['"]|[~%]|to_|join|format`)
	fileLookup = lazy.Regexp(`\b(?:lookup|query|q)\(\s*['"](?:ansible\.\w+\.)?(?:file|template)['"]`)
)

// An access is one a.b['c'] in an expression.
type access struct {
	keys []string
	// startsQuoted is set if the first word may be a key too.
	startsQuoted bool
}

func newSpelling(expression string) *spelling {
	s := &spelling{
		isEmpty:      expression == "",
		looksUpFile:  strings.Contains(expression, "(") && fileLookup().MatchString(expression),
		encodes:      strings.Contains(expression, "b64encode"),
		onlyAccesses: onlyAccess().MatchString(expression),
		mapsItems:    mapsFilter().MatchString(expression),
	}
	seen := map[string]bool{}
	for _, path := range accessPath().FindAllString(expression, -1) {
		if !seen[path] {
			seen[path] = true
			keys := accessKey().FindAllString(path, -1)
			s.accesses = append(s.accesses, access{keys, isQuotedIn(expression, keys[0])})
		}
	}
	return s
}

var noSpelling = &spelling{isEmpty: true}

func isQuotedIn(expression, word string) bool {
	return strings.Contains(expression, word+"'") || strings.Contains(expression, word+`"`)
}

// spellings holds each spelling once, since every rendering meets the same definitions. It is safe for concurrent use.
type spellings struct {
	byText, byValue sync.Map
}

func (s *spellings) ofText(expression string) *spelling {
	known, ok := s.byText.Load(expression)
	if !ok {
		known, _ = s.byText.LoadOrStore(expression, newSpelling(expression))
	}
	return known.(*spelling)
}

// ofDefinition gives the spelling of all the templates in the value of a definition, which may be nil.
func (s *spellings) ofDefinition(definition *Candidate) *spelling {
	if definition == nil || definition.Value == nil {
		return noSpelling
	}
	value := definition.Value
	if definition.Level == Fact { // whose node may be made for the occasion
		return s.ofText(templatesIn(value))
	}
	known, ok := s.byValue.Load(value)
	if !ok {
		known, _ = s.byValue.LoadOrStore(value, s.ofText(templatesIn(value)))
	}
	return known.(*spelling)
}

func templatesIn(value *yaml.Node) string {
	var templates strings.Builder
	source.EachScalar(value, func(n *yaml.Node) {
		if isTemplate(n.Value) {
			templates.WriteString(n.Value)
			templates.WriteByte('\n')
		}
	})
	return templates.String()
}
