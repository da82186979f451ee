package verify

import (
	"fmt"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/varmigrate/varmigrate/ast"
)

// A pongoPlace is a variable, or something that the expression looks up in one.
type pongoPlace struct {
	slot   int
	probes []any
	fields map[string]*pongoPlace
	item   *pongoPlace // stands for every position and every computed key
	result *pongoPlace // of calling it
}

type pongoVariables struct {
	top    pongoPlace
	places []*pongoPlace
	found  map[ast.Node]*pongoPlace
	probes []any
}

// pongoBuilt is the probe that stands for a value with all that the expression looks up in it.
type pongoBuilt struct{}

// pongoUncalled is the probe that stands for a method, which pongo2 calls although it has no brackets.
type pongoUncalled struct{}

func pongoVariablesOf(tree ast.Node) *pongoVariables {
	v := &pongoVariables{found: map[ast.Node]*pongoPlace{}, probes: pongoProbes(tree)}
	ast.Walk(tree, func(n ast.Node) bool {
		v.place(n)
		return true
	})
	for _, place := range v.places {
		switch {
		case place.result != nil:
			place.probes = []any{pongoBuilt{}, nil}
		case place.fields != nil || place.item != nil:
			place.probes = append(slices.Repeat([]any{pongoBuilt{}}, len(v.probes)), place.probes...)
		}
	}
	return v
}

func (v *pongoVariables) place(n ast.Node) *pongoPlace {
	if place, seen := v.found[n]; seen {
		return place
	}
	var place *pongoPlace
	switch n := n.(type) {
	case *ast.Name:
		place = v.field(&v.top, n.Name)
	case *ast.Member:
		if place = v.field(v.place(n.X), n.Name); token.IsExported(n.Name) {
			place.probes = append(slices.Clip(v.probes), pongoUncalled{})
		}
	case *ast.Index:
		if key, literal := n.Key.(*ast.String); literal {
			place = v.field(v.place(n.X), key.Value)
		} else {
			place = v.ensure(&v.place(n.X).item)
		}
	case *ast.Call:
		place = v.ensure(&v.place(n.Func).result)
	}
	v.found[n] = place
	return place
}

func (v *pongoVariables) ensure(place **pongoPlace) *pongoPlace {
	if *place == nil {
		*place = &pongoPlace{slot: len(v.places), probes: v.probes}
		v.places = append(v.places, *place)
	}
	return *place
}

func (v *pongoVariables) field(of *pongoPlace, name string) *pongoPlace {
	if of.fields == nil {
		of.fields = map[string]*pongoPlace{}
	}
	place := of.fields[name]
	of.fields[name] = v.ensure(&place)
	return place
}

func (v *pongoVariables) lengths() []int {
	var lengths []int
	for _, place := range v.places {
		lengths = append(lengths, len(place.probes))
	}
	return lengths
}

func (v *pongoVariables) context(choice []int) map[string]any { return v.top.mapping(choice) }

func (p *pongoPlace) mapping(choice []int) map[string]any {
	values := map[string]any{}
	for name, field := range p.fields {
		values[name] = field.value(choice)
	}
	return values
}

func (p *pongoPlace) value(choice []int) any {
	probe := p.probes[choice[p.slot]]
	if _, uncalled := probe.(pongoUncalled); uncalled {
		return func() any { return p.probes[0] }
	}
	if _, built := probe.(pongoBuilt); !built {
		return probe
	}
	switch {
	case p.result != nil:
		result := p.result.value(choice)
		return func(args ...any) any {
			if result == "abc" { // one of the probes shows the arguments instead
				return fmt.Sprintf("%#v", args)
			}
			return result
		}
	case p.fields != nil:
		return p.mapping(choice)
	default:
		item := p.item.value(choice)
		return []any{item, item, "third"}
	}
}

// pongoProbes lists the values to try: the expression's literals, their neighbours, and the edge values of each type.
func pongoProbes(tree ast.Node) []any {
	var literals, neighbours []any
	var subtracts bool
	ast.Walk(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Int:
			whole := int(n.Value)
			literals = append(literals, whole)
			neighbours = append(neighbours, whole+1, whole-1, float64(whole), float64(whole)+0.5, strconv.Itoa(whole))
		case *ast.Float:
			literals = append(literals, n.Value)
			neighbours = append(neighbours, int(n.Value), n.Value+0.5, n.Value-0.5)
		case *ast.String:
			literals = append(literals, n.Value)
			neighbours = append(neighbours, "a"+n.Value+"b", []any{n.Value}, map[string]any{n.Value: 1})
		case *ast.Binary:
			subtracts = subtracts || n.Op == ast.Subtract
		}
		return true
	})
	edges := []any{
		true,
		false,
		nil,
		2,
		"abc",
		0,
		"",
		1,
		1.0,
		-1,
		-7,
		2.5,
		0.0,
		"10",
		"9",
		"1.9",
		"1:3",
		"É <b>x</b>,y",
		math.MaxInt,
		math.NaN(),
		[]any{},
		[]any{1, 2, "abc"},
		[]any{1.0, nil},
		[]string{"b", "abc"},
		map[string]any{},
		map[string]any{"abc": 2, "": nil},
	}
	// One time less another is 0 in pongo2 and a duration in expr, which is an accepted exception.
	if moment := time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC); !subtracts || pongoFormatsTime(tree) {
		edges = append(edges, moment)
	}
	const most = 24
	return slices.Concat(literals[:min(len(literals), most)], edges, neighbours[:min(len(neighbours), most)])
}

func pongoFormatsTime(tree ast.Node) bool {
	return slices.ContainsFunc(
		ast.All[*ast.Filter](tree),
		func(f *ast.Filter) bool { return f.Name == "date" || f.Name == "time" },
	)
}

func pongoDescribe(context map[string]any) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(context)) {
		parts = append(parts, name+" = "+pongoShow(context[name]))
	}
	return strings.Join(parts, ", ")
}

// pongoShow writes a probe so that its type shows, and without the address of a function, which changes from run to
// run.
func pongoShow(value any) string {
	switch value := value.(type) {
	case nil:
		return "nil"
	case float64:
		return fmt.Sprintf("float(%v)", value)
	case time.Time:
		return value.Format(time.RFC3339)
	case map[string]any:
		return "{" + pongoDescribe(value) + "}"
	case []any:
		var items []string
		for _, item := range value {
			items = append(items, pongoShow(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case func() any, func(...any) any:
		return "a function"
	default:
		return fmt.Sprintf("%#v", value)
	}
}
