package jinja

import (
	"fmt"
	"slices"
)

func init() {
	globals.add(table{"range": rangeFunction})
	methods["range"] = table{"index": indexMethod, "count": countMethod}
}

// rangeBounds mark a [List] as Python's range, which prints as its bounds and equals no list.
type rangeBounds struct{ start, stop, step int }

func (b rangeBounds) String() string {
	if b.step == 1 {
		return fmt.Sprintf("range(%d, %d)", b.start, b.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", b.start, b.stop, b.step)
}

// cut returns the bounds of a slice, given by indexes that are within the range.
func (b rangeBounds) cut(from, to, stride int) *rangeBounds {
	return &rangeBounds{b.start + from*b.step, b.start + to*b.step, stride * b.step}
}

func rangeFunction(c *Call) any {
	b := rangeBounds{0, mustInt(c.required(0, "")), mustInt(c.Arg(2, "", 1))}
	if len(c.Args) > 1 {
		b.start = b.stop
		b.stop = mustInt(c.required(1, ""))
	}
	if b.step == 0 {
		fail("the step must not be zero")
	}
	count := max(0, mustInt(negate(floorDivide(subtract(b.start, b.stop), b.step))))
	checkSize(float64(count))
	numbers := make([]any, count)
	for i := range numbers {
		numbers[i] = b.start + i*b.step
	}
	return &List{Items: numbers, bounds: &b}
}

// withoutRange turns a range into a list, as Ansible does with the result of every filter and method.
func withoutRange(v any) any {
	if list, ok := v.(*List); ok && list.bounds != nil {
		return NewList(slices.Clone(list.Items)...)
	}
	return v
}
