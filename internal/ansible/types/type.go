package types

import (
	"cmp"
	"strconv"
	"strings"
)

// A Type is what is known of a value, and of the values in it. The zero Type stands for no value at all.
type Type struct {
	kind   Kind
	seen   Kind
	traits Trait
	// below gives a field or an element. It is asked only when one is read.
	below func(key string) Type
}

// A Trait is something besides its kind that may hold of a value. A fix has to mind these.
type Trait uint

// The traits.
const (
	// Overridable is a value that users are meant to replace: a role's default, or one in an inventory.
	Overridable Trait = 1 << iota
	// Rendered is the result of a template, which before 2.19 was printed and read back.
	Rendered
	// Presumed is a kind that nothing enforces, such as one that only documentation gives.
	Presumed
	// WasText is a number from a template, which before 2.19 was text.
	WasText
	// WasBoolean is text that before 2.19 became a boolean.
	WasBoolean
	// MayHaveBeenBoolean is text that a template computes, and that before 2.19 became a boolean if it spelt one.
	MayHaveBeenBoolean
	// WasData is text that before 2.19 may have become a list or a mapping.
	WasData
	// SpellsFalse is text such as "no".
	SpellsFalse

	// Spelt text is one of these until it becomes WasBoolean.
	spellsLikePython // True, False: any template turned these into booleans
	spellsLikeYAML   // true, no and so on: set_fact did
	spellsOtherwise  // on, 0 and so on: nothing did

	computedText // it may spell anything
)

// These keys of [Type.Field] stand for no name.
const (
	anyElement = "\x00element" // of a list
	anyValue   = "\x00value"   // of a mapping
)

var (
	unknown   = just(Unknown)
	undefined = just(Undefined)
	boolean   = just(Boolean)
	number    = just(Number)
	text      = just(Text)
	null      = just(Null)
	// writtenText has a part that is written out, and so spells no boolean.
	writtenText = Type{kind: Text, seen: Text}
)

func just(kind Kind) Type {
	t := Type{kind: kind, seen: kind}
	if kind.May(Text) {
		t.traits = computedText
	}
	if kind.May(List | Mapping | Result) {
		t.below = func(string) Type { return Type{kind: Unknown, seen: Unknown} }
	}
	return t
}

// Kind gives all that the value may be, where it has one.
func (t Type) Kind() Kind { return cmp.Or(t.kind&^Undefined, Unknown) }

// Seen is the part of the kinds that the project gives reason to expect. It leaves out a definition that is probably
// another variable of the same name, and a fallback that is never needed. It is for findings; a fix needs [Type.Kind].
func (t Type) Seen() Kind { return t.seen }

// Has reports whether any of some traits may hold.
func (t Type) Has(traits Trait) bool { return t.traits&traits != 0 }

// Exactly reports whether the value is of one of some kinds on every release, whatever users set.
func (t Type) Exactly(wanted Kind) bool {
	return t.Kind().Only(wanted) && !t.Has(Overridable|Rendered|Presumed|WasBoolean)
}

// WasAlwaysBoolean reports whether every value was a boolean before 2.19, although some are text now.
func (t Type) WasAlwaysBoolean() bool {
	return t.Has(WasBoolean) && t.Kind().Only(Boolean|Spelt) && !t.Has(spellsLikePython|spellsLikeYAML|spellsOtherwise)
}

// Element gives what a loop over the value yields.
func (t Type) Element() Type {
	element := t.Field(anyElement)
	if t.kind.May(AnyText | Mapping | Result) {
		return union(element, text.with(Presumed))
	}
	return element
}

// Field gives the value under a key, or at a position that is written in digits.
func (t Type) Field(key string) Type {
	holders := List | Mapping | Result
	switch {
	case key == anyElement:
		holders = List
	case !isPosition(key):
		holders = Mapping | Result
	}
	var found Type
	if t.kind.May(holders) {
		found = t.below(key)
		found.traits |= t.traits & (Overridable | Rendered | Presumed)
	}
	if t.kind.May(Unknown) || t.Has(Overridable|WasData) {
		found = union(found, unknown)
	}
	switch {
	case key == anyElement || key == anyValue:
		return found
	case isPosition(key) && t.kind.May(AnyText):
		return union(found, text)
	case t.kind.May(^(holders | Unknown)):
		return union(found, Type{kind: Undefined, seen: missingIf(t.seen.May(^(holders | Unknown)))})
	}
	return found
}

func missingIf(missing bool) Kind {
	if missing {
		return Undefined
	}
	return 0
}

func isPosition(key string) bool { return key != "" && strings.Trim(key, "0123456789") == "" }

// path follows keys that are joined by dots, as the argument attribute of a filter has them.
func (t Type) path(keys string) Type {
	for key := range strings.SplitSeq(keys, ".") {
		t = t.Field(key)
	}
	return t
}

func (t Type) with(traits Trait) Type {
	t.traits |= traits
	return t
}

func (t Type) without(dropped Kind) Type {
	t.kind &^= dropped
	t.seen &^= dropped
	return t
}

// unlikely keeps a type possible, and takes it out of [Type.Seen].
func (t Type) unlikely() Type {
	t.seen = 0
	return t.mapBelow(Type.unlikely)
}

// mutable allows for fields and elements that are added later.
func (t Type) mutable() Type {
	return t.mapBelow(func(inner Type) Type { return union(inner.mutable(), unknown) })
}

func (t Type) mapBelow(change func(Type) Type) Type {
	if below := t.below; below != nil {
		t.below = func(key string) Type { return change(below(key)) }
	}
	return t
}

func union(all ...Type) Type {
	var joined Type
	structured := 0
	for _, t := range all {
		joined.kind |= t.kind
		joined.seen |= t.seen
		joined.traits |= t.traits
		if t.below != nil {
			joined.below = t.below
			structured++
		}
	}
	if structured < 2 {
		return joined
	}
	parts := make([]func(string) Type, 0, structured)
	for _, t := range all {
		if t.below != nil {
			parts = append(parts, t.below)
		}
	}
	joined.below = remembered(func(key string) Type {
		return unionOf(parts, func(below func(string) Type) Type { return below(key) })
	})
	return joined
}

func unionOf[T any](items []T, typeOf func(T) Type) Type {
	if len(items) == 1 {
		return typeOf(items[0])
	}
	all := make([]Type, len(items))
	for i, item := range items {
		all[i] = typeOf(item)
	}
	return union(all...)
}

// remembered works each answer out once. A value that needs itself gets Unknown for that part.
func remembered(find func(key string) Type) func(string) Type {
	var answers map[string]Type
	return func(key string) Type {
		if answers == nil {
			answers = map[string]Type{}
		}
		return once(answers, key, func() Type { return find(key) })
	}
}

func once[K comparable](answers map[K]Type, key K, find func() Type) Type {
	answer, ok := answers[key]
	if !ok {
		answers[key] = unknown
		answer = find()
		answers[key] = answer
	}
	return answer
}

// listBy is a list whose elements are worked out when one is read.
func listBy(element func() Type) Type {
	find := remembered(func(string) Type { return element() })
	return Type{kind: List, seen: List, below: func(key string) Type {
		if key != anyElement && !isPosition(key) {
			return Type{}
		}
		return find(anyElement)
	}}
}

// listOf holds no state, so tables may share it.
func listOf(element Type) Type {
	return Type{kind: List, seen: List, below: func(key string) Type {
		if key != anyElement && !isPosition(key) {
			return Type{}
		}
		return element
	}}
}

// tupleOf is a list whose positions have types of their own.
func tupleOf[T any](items []T, typeOf func(T) Type) Type {
	return Type{kind: List, seen: List, below: remembered(func(key string) Type {
		if key == anyElement {
			return unionOf(items, typeOf)
		}
		if at, err := strconv.Atoi(key); err == nil && at >= 0 && at < len(items) {
			return typeOf(items[at])
		}
		return Type{kind: missingIf(isPosition(key))}
	})}
}

func tuple(items ...Type) Type { return tupleOf(items, func(t Type) Type { return t }) }

// mappingBy is a mapping whose fields a function gives. That is also asked for anyValue.
func mappingBy(field func(key string) Type) Type {
	return Type{kind: Mapping, seen: Mapping, below: func(key string) Type {
		if key == anyElement {
			return Type{}
		}
		return field(key)
	}}
}

// mappingOf is a mapping whose values are all alike.
func mappingOf(value Type) Type {
	return mappingBy(func(key string) Type {
		if key == anyValue {
			return value
		}
		return union(value, undefined)
	})
}

// fields gives types by name.
type fields map[string]Type

// named builds fields from the names of each kind.
func named(rows map[Kind]string) fields {
	byName := fields{}
	for kind, names := range rows {
		byName.add(names, just(kind))
	}
	return byName
}

func (f fields) add(names string, t Type) fields {
	for name := range strings.FieldsSeq(names) {
		f[name] = t
	}
	return f
}

// get gives Unknown for a name that is not listed.
func (f fields) get(name string) Type {
	if t, ok := f[name]; ok {
		return t
	}
	return unknown
}

// mapping has these fields, and may have others.
func (f fields) mapping() Type { return mappingBy(f.get) }
