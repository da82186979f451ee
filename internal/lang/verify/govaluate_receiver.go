package verify

import (
	"slices"
	"strconv"

	knetic "github.com/Knetic/govaluate"
)

// A govaluateReceiver offers one field or method to the original govaluate, which reads only structs.
// Go cannot make methods at run time, so redirect renames each accessor to the members of this type.
type govaluateReceiver struct {
	Self  *govaluateReceiver
	Value any
	probe *govaluateProbe
}

func (r govaluateReceiver) Call0() (any, error)               { return r.probe.call() }
func (r govaluateReceiver) Call1(a any) (any, error)          { return r.probe.call(a) }
func (r govaluateReceiver) Call2(a, b any) (any, error)       { return r.probe.call(a, b) }
func (r govaluateReceiver) Call3(a, b, c any) (any, error)    { return r.probe.call(a, b, c) }
func (r govaluateReceiver) Call4(a, b, c, d any) (any, error) { return r.probe.call(a, b, c, d) }

func (r govaluateReceiver) Call5(a, b, c, d, e any) (any, error) {
	return r.probe.call(a, b, c, d, e)
}

func (r govaluateReceiver) Call6(a, b, c, d, e, f any) (any, error) {
	return r.probe.call(a, b, c, d, e, f)
}

func (r govaluateReceiver) Call7(a, b, c, d, e, f, g any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g)
}

func (r govaluateReceiver) Call8(a, b, c, d, e, f, g, h any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h)
}

func (r govaluateReceiver) Call9(a, b, c, d, e, f, g, h, i any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i)
}

func (r govaluateReceiver) Call10(a, b, c, d, e, f, g, h, i, j any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j)
}

func (r govaluateReceiver) Call11(a, b, c, d, e, f, g, h, i, j, k any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k)
}

func (r govaluateReceiver) Call12(a, b, c, d, e, f, g, h, i, j, k, l any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k, l)
}

func (r govaluateReceiver) Call13(a, b, c, d, e, f, g, h, i, j, k, l, m any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k, l, m)
}

func (r govaluateReceiver) Call14(a, b, c, d, e, f, g, h, i, j, k, l, m, n any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k, l, m, n)
}

func (r govaluateReceiver) Call15(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
}

func (r govaluateReceiver) Call16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p any) (any, error) {
	return r.probe.call(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
}

// method gives the method that takes the probe's arguments. If there are too many, the original fails in any case.
func (r govaluateReceiver) method() any {
	methods := []any{
		r.Call0, r.Call1, r.Call2, r.Call3, r.Call4, r.Call5, r.Call6, r.Call7, r.Call8,
		r.Call9, r.Call10, r.Call11, r.Call12, r.Call13, r.Call14, r.Call15, r.Call16,
	}
	return methods[min(r.probe.Arity, len(methods)-1)]
}

// redirect edits the accessors' paths in place, which the compiled expression shares with its tokens.
func (h *govaluateHost) redirect(tokens []knetic.ExpressionToken) {
	for _, token := range tokens {
		path, _ := token.Value.([]string)
		if path == nil {
			continue
		}
		i := slices.IndexFunc(h.probes, func(p *govaluateProbe) bool { return slices.Equal(p.Path, path) })
		if i < 0 {
			continue
		}
		for j := range path {
			path[j] = "Self"
		}
		path[0] = govaluateReceiverName(i)
		path[len(path)-1] = "Value"
		if h.probes[i].Called {
			path[len(path)-1] = "Call" + strconv.Itoa(h.probes[i].Arity)
		}
	}
}

func govaluateReceiverName(probe int) string { return "\x00" + strconv.Itoa(probe) }

func (h *govaluateHost) withReceivers() map[string]any {
	variables := h.variables(nil)
	for i, p := range h.probes {
		if len(p.Path) == 1 {
			continue
		}
		receiver := &govaluateReceiver{probe: p, Value: variables[p.Path[0]]}
		for _, field := range p.Path[1:] {
			receiver.Value = receiver.Value.(govaluateFields)[field]
		}
		receiver.Self = receiver
		variables[govaluateReceiverName(i)] = receiver
	}
	return variables
}
