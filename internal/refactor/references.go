package refactor

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// References are the places of one name, each list in order.
type References struct {
	Definitions []Definition
	Reads       []Place
	// Possible holds what may read or define the name without spelling it, and the files that could not be searched.
	Possible []Remark
}

// A search finds the places of one name.
type search struct {
	*xref.Index
	definitions []Definition
	reads       []Place
	// doubts holds what is only possible.
	doubts []Remark
	name   string
	// obstacles holds why a place that is certain cannot simply take another name.
	obstacles []Remark
	// readers holds the sites that read the name as a name, with the nodes that do.
	readers map[*ansible.Site][]ast.Node
	// defining counts how often each scalar is met as a definition, which is more than once through aliases.
	defining map[*yaml.Node]int
	files    *variableFiles
	values   *evaluator
}

// Find lists the definitions and reads of a name.
func Find(x *xref.Index, name string) *References {
	s := newSearch(x, name)
	s.findPossible()
	return &References{s.definitions, s.reads, inOrder(s.doubts)}
}

// newSearch finds the places that are certain.
func newSearch(x *xref.Index, name string) *search {
	s := &search{
		Index:    x,
		name:     name,
		readers:  map[*ansible.Site][]ast.Node{},
		defining: map[*yaml.Node]int{},
		files:    findVariableFiles(x),
		values:   newEvaluator(x, name),
	}
	s.findDefinitions()
	s.findReads()
	s.findComputedReads()
	slices.SortStableFunc(s.definitions, func(a, b Definition) int { return comparePlaces(a.Place, b.Place) })
	s.definitions = slices.CompactFunc(s.definitions, func(a, b Definition) bool { return a.Place == b.Place })
	slices.SortFunc(s.reads, comparePlaces)
	s.reads = slices.Compact(s.reads)
	return s
}

func (s *search) findPossible() {
	s.findComputedDefinitions()
	s.findComputedHandovers()
	s.findInTemplatedConditions()
	s.findUnseen()
	s.findInOutsideSources()
	s.findInUnusedFiles()
	for _, f := range s.Files() {
		s.findInRareForms(f)
	}
}

func (s *search) possible(at Place, why string) { s.doubts = append(s.doubts, Remark{at, why}) }

func (s *search) obstacle(at Place, why string) { s.obstacles = append(s.obstacles, Remark{at, why}) }

// places lists the definitions and the reads.
func (s *search) places() []Place {
	places := slices.Clone(s.reads)
	for _, definition := range s.definitions {
		places = append(places, definition.Place)
	}
	return places
}

// NameAt returns the variable whose definition or read is at a byte offset of a file, or ends there.
func NameAt(x *xref.Index, f *varfile.File, offset int) (name string, at Place, ok bool) {
	if offset < 0 || offset > len(f.Text) {
		return "", Place{}, false
	}
	at = atOffset(f, offset)
	for isWordByte(f.Text, at.Start-1) {
		at.Start--
	}
	for isWordByte(f.Text, at.End) {
		at.End++
	}
	name = f.Text[at.Start:at.End]
	if name == "" || !slices.Contains(newSearch(x, name).places(), at) {
		return "", Place{}, false
	}
	return name, at, true
}
