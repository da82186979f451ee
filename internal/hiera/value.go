// Package hiera looks keys up in Hiera 5 data as Puppet does, and records where each part of a value comes from.
// It runs no backend and decrypts nothing.
package hiera

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Kind is the Ruby type of a value.
type Kind int

// The kinds. Puppet reads a Symbol from YAML, and refuses it as a value.
const (
	Null Kind = iota
	Boolean
	Integer
	Float
	String
	Symbol
	Array
	Hash
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "an integer", "a float", "a string", "a Ruby symbol", "an array", "a hash"}[k]
}

// A Value is a piece of data and the place that it comes from.
type Value struct {
	Kind Kind
	// Text is a scalar as Ruby prints it. If Encrypted is set it holds eyaml's ciphertext, which String and MarshalJSON
	// hide.
	Text      string
	Encrypted bool
	// Items holds an array's elements, or the values of a hash's Keys.
	Items, Keys []*Value

	Source *Source
	Node   *yaml.Node

	// unfilled is set if a variable in it is not known, and is left as it was written.
	unfilled bool
}

// NewString returns a string that comes from no file.
func NewString(text string) *Value { return &Value{Kind: String, Text: text} }

// known reports whether a scalar's text is the one that Puppet sees.
func (v *Value) known() bool { return !v.Encrypted && !v.unfilled }

// Get returns the value of a string key, or nil. The receiver may be nil.
func (v *Value) Get(key string) *Value {
	if v != nil {
		for i, k := range v.Keys {
			if k.Kind == String && k.Text == key {
				return v.Items[i]
			}
		}
	}
	return nil
}

// Pairs yields a hash's keys and values, and nothing for any other value or nil.
func (v *Value) Pairs() iter.Seq2[*Value, *Value] {
	return func(yield func(key, value *Value) bool) {
		for i := 0; v != nil && i < len(v.Keys) && yield(v.Keys[i], v.Items[i]); i++ {
		}
	}
}

// Walk visits a value and all below it but the keys. A path is spelt like the rest of a dotted key.
func (v *Value) Walk(visit func(path string, part, parent *Value)) { v.walk("", nil, visit) }

func (v *Value) walk(path string, parent *Value, visit func(string, *Value, *Value)) {
	visit(path, v, parent)
	for i, item := range v.Items {
		step := strconv.Itoa(i)
		if v.Kind == Hash {
			step = v.Keys[i].shownText()
			if step == "" || strings.ContainsAny(step, ". ") {
				step = `"` + step + `"`
			}
		}
		item.walk(path+"."+step, v, visit)
	}
}

// Equal compares as Ruby's eql? does: 1 is not 1.0, and the order of keys does not count.
func (v *Value) Equal(other *Value) bool { return v.identity() == other.identity() }

func (v *Value) identity() string {
	if v.Kind < Array {
		return string(rune('a'+v.Kind)) + strconv.Itoa(len(v.Text)) + ":" + v.Text
	}
	parts := make([]string, len(v.Items))
	for i, item := range v.Items {
		parts[i] = item.identity()
		if v.Kind == Hash {
			parts[i] = v.Keys[i].identity() + parts[i]
		}
	}
	if v.Kind == Hash {
		slices.Sort(parts)
	}
	return string(rune('a'+v.Kind)) + strings.Join(parts, "") + ")"
}

func (v *Value) isNull() bool { return v == nil || v.Kind == Null }

func (v *Value) truthy() bool { return !v.isNull() && (v.Kind != Boolean || v.Text == "true") }

// isData reports whether a value is of Puppet's type Data, whose hashes have string keys alone.
func (v *Value) isData() bool {
	return !slices.ContainsFunc(v.Keys, func(key *Value) bool { return key.Kind != String }) &&
		!slices.ContainsFunc(v.Items, func(item *Value) bool { return !item.isData() })
}

// dup is Ruby's shallow copy.
func (v *Value) dup() *Value {
	copied := *v
	copied.Items = slices.Clone(v.Items)
	copied.Keys = slices.Clone(v.Keys)
	return &copied
}

func (v *Value) clone() *Value {
	copied := v.dup()
	for i, item := range v.Items {
		copied.Items[i] = item.clone()
	}
	return copied
}

func (v *Value) asArray(items []*Value) *Value {
	return &Value{Kind: Array, Items: items, Source: v.Source, Node: v.Node}
}

// A table reads and sets the keys of a hash in constant time.
type table struct {
	*Value
	at map[string]int
}

func tableOf(hash *Value) table {
	t := table{hash, make(map[string]int, len(hash.Keys))}
	for i, key := range hash.Keys {
		t.at[key.identity()] = i
	}
	return t
}

func (t table) get(key *Value) *Value {
	if i, ok := t.at[key.identity()]; ok {
		return t.Items[i]
	}
	return nil
}

// set keeps the position of a key that is there already.
func (t table) set(key, value *Value) {
	id := key.identity()
	if i, ok := t.at[id]; ok {
		t.Keys[i] = key
		t.Items[i] = value
		return
	}
	t.at[id] = len(t.Keys)
	t.Keys = append(t.Keys, key)
	t.Items = append(t.Items, value)
}

func (t table) setAll(hash *Value) {
	for key, value := range hash.Pairs() {
		t.set(key, value)
	}
}
