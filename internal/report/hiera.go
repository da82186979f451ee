package report

import (
	"fmt"
	"io"

	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// A hieraPlace is a line of a data file. Its scope is the layer: Environment or Module.
type hieraPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Level  string `json:"level,omitempty"`
	Scope  string `json:"scope,omitempty"`
	Module string `json:"owner,omitempty"`
}

func hieraPlaceAt(s *hiera.Source, line int) hieraPlace {
	p := hieraPlace{File: s.Path, Line: line, Level: s.Level(), Scope: "Environment", Module: s.Module()}
	if p.Module != "" {
		p.Scope = "Module"
	}
	return p
}

func hieraPlaceOf(v *hiera.Value) hieraPlace { return hieraPlaceAt(v.Source, v.Node.Line) }

func (p hieraPlace) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

type hieraPart struct {
	hieraPlace
	Path  string       `json:"path,omitempty"`
	Value *hiera.Value `json:"value"`
	// By is the marker that removed it.
	By    *hieraPlace `json:"by,omitempty"`
	Why   string      `json:"why,omitempty"`
	Doubt bool        `json:"doubt,omitempty"`
}

type hieraInput struct {
	Name   string       `json:"name"`
	Value  *hiera.Value `json:"value"`
	Winner *hieraPlace  `json:"winner"`
	Inputs []hieraInput `json:"inputs,omitempty"`
}

type hieraSearched struct {
	File   string `json:"file"`
	Level  string `json:"level"`
	Exists bool   `json:"exists"`
}

type hieraAnswer struct {
	Value   *hiera.Value `json:"value"`
	Certain bool         `json:"certain"`
	Winner  *hieraPlace  `json:"winner"`
	Others  []hieraPart  `json:"others"`

	Undefined bool            `json:"undefined,omitempty"`
	Error     string          `json:"error,omitempty"`
	Sensitive bool            `json:"sensitive,omitempty"`
	Merge     hiera.Merge     `json:"merge"`
	Options   *hieraPlace     `json:"lookup_options,omitempty"`
	Elements  []hieraPart     `json:"elements,omitempty"`
	Removed   []hieraPart     `json:"removed,omitempty"`
	Inputs    []hieraInput    `json:"inputs,omitempty"`
	Searched  []hieraSearched `json:"searched,omitempty"`
	DependsOn []string        `json:"depends_on,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
}

func describeLookup(a *hiera.Answer, masks LookupMasks) hieraAnswer {
	d := hieraAnswer{
		Value:     masks.Asked.Show(a.Value),
		Certain:   a.Certain(),
		Winner:    hieraWinner(a),
		Others:    []hieraPart{},
		Undefined: a.Value == nil && a.Err == nil,
		Sensitive: a.Sensitive,
		Merge:     a.Merge,
		Inputs:    hieraInputs(a, masks.Unasked),
		Notes:     a.Notes,
	}
	if a.Err != nil {
		d.Error = a.Err.Error()
	}
	if a.Entry.Name != nil {
		d.Options = new(hieraPlaceOf(a.Entry.Name))
	}
	why := "merged by " + a.Merge.Strategy
	if a.Merge.Strategy == hiera.First {
		why = "a higher level has the key"
	}
	for _, other := range a.Found {
		if other != a.Winner {
			d.Others = append(
				d.Others,
				hieraPart{
					hieraPlace: hieraPlaceAt(other.Source, other.Line),
					Value:      masks.definition(a, other),
					Why:        why,
				},
			)
		}
	}
	for _, doubt := range a.Doubts {
		d.Others = append(
			d.Others,
			hieraPart{hieraPlace: hieraPlace{File: doubt.File, Line: doubt.Line}, Why: doubt.Reason, Doubt: true},
		)
		d.DependsOn = append(d.DependsOn, doubt.Reason)
	}
	for _, s := range a.Searched {
		if s.Path != "" {
			d.Searched = append(d.Searched, hieraSearched{s.Path, s.Level(), s.File != nil})
		}
	}
	if a.Value != nil {
		d.Elements = hieraElements(a, d.Value)
		d.Removed = hieraRemovals(a, masks.Unasked)
	}
	return d
}

func hieraWinner(a *hiera.Answer) *hieraPlace {
	if a.Winner == nil {
		return nil
	}
	return new(hieraPlaceAt(a.Winner.Source, a.Winner.Line))
}

func hieraInputs(a *hiera.Answer, mask *secret.LookupMask) (inputs []hieraInput) {
	for _, input := range a.Inputs {
		inputs = append(inputs, hieraInput{input.Key, mask.Show(input.Value), hieraWinner(input), hieraInputs(input, mask)})
	}
	return inputs
}

func hieraElements(a *hiera.Answer, shown *hiera.Value) (elements []hieraPart) {
	shown.Walk(func(path string, part, parent *hiera.Value) {
		if parent == nil || len(part.Items) > 0 {
			return
		}
		element := hieraPart{hieraPlace: hieraPlaceOf(part), Path: path[1:], Value: part}
		if _, marked := a.Target(part); marked {
			element.Why = "has the knockout prefix, and stays"
		}
		elements = append(elements, element)
	})
	return elements
}

func hieraRemovals(a *hiera.Answer, mask *secret.LookupMask) (removed []hieraPart) {
	for _, effect := range a.Effects {
		by := hieraPlaceOf(effect.Marker)
		why := "dropped in the merge with " + effect.Lower.Path + ", where it matches nothing"
		switch effect.Outcome {
		case hiera.Removed:
			why = fmt.Sprintf("knocked out by %s at %s (%s)", mask.Show(effect.Marker), by, by.Level)
		case hiera.Lost:
			why = fmt.Sprintf(
				"lost with %s at %s, since %s lacks the hash around it",
				mask.Show(effect.Marker),
				by,
				effect.Lower.Path,
			)
		case hiera.Blanked:
			why = "emptied, since a line of it starts with the knockout prefix"
		}
		removed = append(
			removed,
			hieraPart{hieraPlace: hieraPlaceOf(effect.Target), Value: mask.Show(effect.Target), By: &by, Why: why},
		)
	}
	return removed
}

// LookupJSON writes the answer to a Hiera lookup for a program to read.
func LookupJSON(w io.Writer, a *hiera.Answer, masks LookupMasks) error {
	return JSON(w, describeLookup(a, masks))
}
