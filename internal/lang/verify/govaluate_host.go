package verify

import (
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
)

// A govaluateHost stands in for the program that supplies an expression's variables and functions.
type govaluateHost struct {
	probes []*govaluateProbe
	values map[govaluate.Kinds][]any // by single kind
}

// A govaluateProbe is one thing that the host supplies, and its present value.
type govaluateProbe struct {
	*govaluate.Read
	from []any
	at   int
}

func (p *govaluateProbe) value() any {
	value := p.from[p.at]
	switch number := value.(type) {
	case int:
		if p.Shifted {
			return max(number, -number)
		}
	case float64:
		if p.Shifted {
			return math.Abs(number)
		}
	}
	return value
}

// call gives a result that depends on the arguments and their types, so that a wrong argument shows.
func (p *govaluateProbe) call(args ...any) (any, error) {
	turn := crc32.ChecksumIEEE(fmt.Appendf(nil, "%#v", append([]any{}, args...))) >> 1
	result := p.from[(p.at+int(turn))%len(p.from)]
	if whole, ok := result.(int); ok && len(p.Path) == 1 {
		return float64(whole), nil // govaluate can do nothing with an int from a function
	}
	return result, nil
}

func newGovaluateHost(tree ast.Node, reads []*govaluate.Read) *govaluateHost {
	var numbers, texts []any
	near := func(value float64) {
		numbers = append(numbers, value, value+0.5)
		if value == math.Trunc(value) && math.Abs(value) < 1<<52 {
			numbers = append(numbers, int(value), int(value)-1, int(value)+1)
		}
	}
	ast.Walk(tree, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Float:
			near(n.Value)
		case *ast.Time:
			near(float64(n.Value.Unix()))
		case *ast.String:
			texts = append(texts, n.Value, n.Value+"x", strings.Trim(n.Value, "^$"))
		}
		return true
	})
	numbers = append(numbers, 0, 1, 2, 7, -1, -6, 0.0, 2.5, -0.5, 1_000_000)
	texts = append(texts, "", "a", "B", "1", "true")
	// No list of ints has a twin of floats: == on two variables tells those apart only in govaluate, a listed exception.
	lists := []any{[]any{}, []any{texts[0], "a"}, []any{1, 2, 7, 0}, []any{numbers[0], 2.5, true, nil, ""}}
	h := &govaluateHost{values: map[govaluate.Kinds][]any{
		govaluate.Number: numbers, govaluate.String: texts, govaluate.Bool: {true, false}, govaluate.List: lists,
		govaluate.Nil: {nil}, govaluate.Other: {map[string]any{"a": 1}},
	}}
	for _, read := range reads {
		h.probes = append(h.probes, &govaluateProbe{Read: read})
	}
	return h
}

// draw gives every probe a new value. Most get the kind that the expression seems to expect, and the same one
// where it expects either, since otherwise a long expression would fail on every turn.
func (h *govaluateHost) draw(random *rand.Rand, turn int) {
	usual := []govaluate.Kinds{govaluate.Number, govaluate.String, govaluate.Number, govaluate.Bool}[turn%4]
	for _, p := range h.probes {
		kind := usual
		switch {
		case turn >= govaluateBudget/4 && random.IntN(len(h.probes)+1) == 0:
			kind = 1 << random.IntN(len(h.values))
		case p.Likely != 0 && p.Likely&usual == 0:
			kind = p.Likely & -p.Likely
		}
		p.from = h.values[kind]
		p.at = random.IntN(len(p.from))
	}
}

type govaluateFunction = func(...any) (any, error)

func govaluateFunctions[F ~govaluateFunction](h *govaluateHost) map[string]F {
	functions := map[string]F{}
	for _, p := range h.probes {
		if p.Called && len(p.Path) == 1 {
			functions[p.Path[0]] = p.call
		}
	}
	return functions
}

// variables gives the present values, with fields in nested maps. Functions are among them if there is an adapter.
func (h *govaluateHost) variables(adapt func(govaluateFunction) govaluateFunction) map[string]any {
	root := govaluateFields{}
	for _, p := range h.probes {
		switch receiver := (govaluateReceiver{probe: p}); {
		case !p.Called:
			root.set(p.Path, p.value())
		case len(p.Path) > 1:
			root.set(p.Path, receiver.method())
		case adapt != nil:
			root.set(p.Path, adapt(p.call))
		}
	}
	return root
}

type govaluateFields map[string]any

func (f govaluateFields) set(path []string, value any) {
	inner, hasFields := f[path[0]].(govaluateFields)
	switch {
	case len(path) > 1 && !hasFields:
		inner = govaluateFields{}
		f[path[0]] = inner
		fallthrough
	case len(path) > 1:
		inner.set(path[1:], value)
	case !hasFields:
		f[path[0]] = value
	}
}
