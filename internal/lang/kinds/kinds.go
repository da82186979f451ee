// Package kinds describes the types that a value may have, in terms that hold for every host and language.
package kinds

// A Kind is the set of types that a value may have.
type Kind uint

// The kinds. A string is Spelt if it is written as one that Jinja's bool filter knows, such as "no", and Empty if it is
// written empty.
const (
	Boolean Kind = 1 << iota
	Number
	Text
	Spelt
	Empty
	List
	Mapping
	Null
	// Result is the mapping that a task registers.
	Result
	// Unknown may be anything.
	Unknown
	// Undefined is no value: a field that a mapping lacks, or an inline if without else.
	Undefined

	AnyText = Text | Spelt | Empty
)

// Only reports whether the value is sure to be of one of the kinds.
func (k Kind) Only(kinds Kind) bool { return k != 0 && k&^kinds == 0 }

// May reports whether the value is seen to be of one of the kinds in some case.
func (k Kind) May(kinds Kind) bool { return k&kinds != 0 }

// String names the first type that is no boolean, with its article.
func (k Kind) String() string {
	for _, row := range []struct {
		kind Kind
		name string
	}{{AnyText, "a string"}, {Number, "a number"}, {List, "a list"}, {Mapping | Result, "a mapping"}, {Null, "null"}} {
		if k.May(row.kind) {
			return row.name
		}
	}
	return "a boolean"
}
