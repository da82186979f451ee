package rule

import (
	"fmt"
	"reflect"
)

// A value keeps a float64 out of the interface, so that arithmetic allocates nothing.
// To govaluate no other type is a number.
type value struct {
	other    any
	number   float64
	isNumber bool
}

func number(x float64) value { return value{number: x, isNumber: true} }

func truth(b bool) value { return value{other: b} }

// asGiven takes a value that govaluate does not convert: the result of a function, or an item of a list.
func asGiven(x any) value {
	if n, ok := x.(float64); ok {
		return number(n)
	}
	return value{other: x}
}

// widened converts what govaluate converts, which leaves out uint and all named types.
func widened(x any) value {
	switch n := x.(type) {
	case float64:
		return number(n)
	case float32:
		return number(float64(n))
	case int:
		return number(float64(n))
	case int8:
		return number(float64(n))
	case int16:
		return number(float64(n))
	case int32:
		return number(float64(n))
	case int64:
		return number(float64(n))
	case uint8:
		return number(float64(n))
	case uint16:
		return number(float64(n))
	case uint32:
		return number(float64(n))
	case uint64:
		return number(float64(n))
	default:
		return value{other: x}
	}
}

func (v value) boxed() any {
	if v.isNumber {
		return v.number
	}
	return v.other
}

func (v value) isNil() bool { return !v.isNumber && v.other == nil }

func (v value) printed() string {
	if text, ok := v.other.(string); ok {
		return text
	}
	return fmt.Sprint(v.boxed())
}

// typeName stands for the value in messages, since the value may be a secret.
func (v value) typeName() string {
	if v.isNil() {
		return "nil"
	}
	return fmt.Sprintf("%T", v.boxed())
}

func (v value) equals(w value) bool {
	if v.isNumber || w.isNumber {
		return v.isNumber && w.isNumber && v.number == w.number
	}
	switch v.other.(type) {
	case string, bool, nil:
		return v.other == w.other
	default:
		return reflect.DeepEqual(v.other, w.other)
	}
}
