package varfile

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Var is one definition of a variable.
type Var struct {
	Name string
	File *File
	Line int
	// Value is YAML. For a value from anywhere else it is built: see [String] and [Plain].
	Value *yaml.Node
}

// A Set is the variables that one place defines. A nil Set is empty.
type Set struct {
	Vars []*Var
	// Sealed is a file that is encrypted or does not parse, and so may define anything.
	Sealed *File
	// Doubt says why the set may not be loaded at all.
	Doubt string

	byName map[string]*Var
}

// few is the most variables among which a search is quicker than a map.
const few = 8

// Add adds a variable. It replaces an earlier one of the same name.
func (s *Set) Add(v *Var) {
	s.Vars = append(s.Vars, v)
	switch {
	case s.byName != nil:
		s.byName[v.Name] = v
	case len(s.Vars) > few:
		s.byName = make(map[string]*Var, cap(s.Vars))
		for _, v := range s.Vars {
			s.byName[v.Name] = v
		}
	}
}

// InDoubt returns the same variables as a set that may not be loaded.
func (s *Set) InDoubt(reason string) *Set {
	doubted := *s
	doubted.Doubt = reason
	return &doubted
}

// Get returns the definition of a name, or nil.
func (s *Set) Get(name string) *Var {
	if s == nil {
		return nil
	}
	if s.byName != nil {
		return s.byName[name]
	}
	for i := len(s.Vars) - 1; i >= 0; i-- {
		if s.Vars[i].Name == name {
			return s.Vars[i]
		}
	}
	return nil
}

// All returns every definition, in order, the replaced ones too.
func (s *Set) All() []*Var {
	if s == nil {
		return nil
	}
	return s.Vars
}

// FromNode reads a mapping of variables, or a list of such mappings.
func FromNode(f *File, n *yaml.Node) *Set {
	set := &Set{}
	if n == nil {
		return set
	}
	set.Vars = make([]*Var, 0, len(source.Resolve(n).Content)/2)
	for _, mapping := range append(source.Items(n), n) {
		for key, value := range source.Pairs(mapping) {
			set.Add(&Var{Name: key.Value, File: f, Line: key.Line, Value: value})
		}
	}
	return set
}

// String builds a value that is a string, whatever it looks like. It may hold templates.
func String(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}

// Plain builds a value that has the type which YAML 1.1 gives to text without quotes, such as 5, true or null.
func Plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
