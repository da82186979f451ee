package hiera

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// OptionsKey is the key whose value says how other keys are merged.
const OptionsKey = "lookup_options"

// An Entry is one key of lookup_options with its value.
type Entry struct{ Name, Options *Value }

// IsPattern reports whether the entry's name is a regular expression.
func (e Entry) IsPattern() bool { return strings.HasPrefix(e.Name.Text, "^") }

// InModule reports whether a module's data may hold the entry.
func (e Entry) InModule(module string) bool {
	return strings.HasPrefix(strings.TrimPrefix(e.Name.Text, "^"), module+"::")
}

// Merge reads the entry's merge.
func (e Entry) Merge() (Merge, error) {
	// Ruby indexes a string too, and finds nothing in it unless it holds the word.
	if o := e.Options; o.truthy() && o.Kind != Hash && (o.Kind != String || strings.Contains(o.Text, "merge")) {
		return Merge{}, fmt.Errorf("the options of %s must be a hash, and are %s", e.Name.Text, o.Kind)
	}
	return ParseMerge(e.Options.Get("merge"))
}

// options are the entries that count for the keys of one module.
type options struct {
	exact    map[string]Entry
	patterns []Entry
	report
	err error
}

// Entry returns the entry of lookup_options that governs a key. Its Name is nil if there is none.
func (n *Node) Entry(key string) (Entry, error) {
	root, _, err := splitKey(key)
	if err != nil {
		return Entry{}, err
	}
	return n.newSearch().entry(root, false)
}

func (s *search) entry(root string, fallback bool) (Entry, error) {
	module := s.module(moduleOf(root))
	key := layerKey{module, fallback}
	o := s.options[key]
	if o == nil {
		// A lookup from within the options meets this, as it does in Puppet.
		s.options[key] = &options{err: fmt.Errorf("%s looks up %s, which needs %[1]s", OptionsKey, root)}
		o = s.newSearch().readOptions(module, fallback)
		s.options[key] = o
	}
	s.include(o.report)
	if entry := o.exact[root]; !entry.Options.isNull() || o.err != nil {
		return entry, o.err
	}
	for _, entry := range o.patterns {
		if p := s.pattern(entry.Name.Text); p.matches(root) {
			return entry, nil
		} else if p.compiled != nil && p.err != nil {
			return Entry{}, fmt.Errorf("the pattern %s runs past the limit of %v", entry.Name.Text, p.compiled.MatchTimeout)
		}
	}
	return Entry{}, nil
}

func (s *search) readOptions(module *config, fallback bool) *options {
	all, err := s.gatherOptions(module, fallback)
	o := &options{exact: map[string]Entry{}, report: s.report, err: err}
	for name, value := range all.Pairs() {
		if entry := (Entry{name, value}); !entry.IsPattern() {
			o.exact[name.Text] = entry
		} else if err := s.pattern(name.Text).err; err != nil {
			o.err = cmp.Or(o.err, name.errorf("%v", err))
		} else {
			o.patterns = append(o.patterns, entry)
		}
	}
	return o
}

func (s *search) gatherOptions(module *config, fallback bool) (all *Value, err error) {
	m := &merger{Merge: Merge{Strategy: HashMerge}}
	for _, c := range s.layersFor(module, fallback) {
		found, err := s.inLayer(c, fallback, OptionsKey, m, &Answer{})
		switch {
		case err != nil:
			return nil, fmt.Errorf("%w, in %s", err, OptionsKey)
		case found == nil || found.unfilled:
			continue
		case found.Kind == Null:
			all = nil // Puppet lets a module's empty lookup_options drop those of the environment
			continue
		case found.Kind != Hash:
			return nil, found.errorf("%s must be a hash, and is %s", OptionsKey, found.Kind)
		}
		for name := range found.Pairs() {
			if c.module != "" && !(Entry{Name: name}).InModule(c.module) {
				return nil, name.errorf("the %s of a module may name only keys that start with %s::", OptionsKey, c.module)
			}
		}
		tableOf(found).setAll(all)
		all = found
	}
	return all, nil
}

var decimal = lazy.Regexp(`^(0|-?[1-9]\d*)$`)

// convert applies convert_to where the result is plain to see, and else doubts the answer.
func (s *search) convert(a *Answer) {
	to := a.Entry.Options.Get("convert_to")
	v := a.Value
	if to.isNull() || v == nil {
		return
	}
	if to.Kind == Array && len(to.Items) == 1 {
		to = to.Items[0]
	}
	switch {
	case to.Text == "Sensitive" || strings.HasPrefix(to.Text, "Sensitive["):
		a.Sensitive = true
	case to.String() == `["Array", true]`:
		if v.Kind != Array {
			a.Value = v.asArray([]*Value{v})
		}
	case to.Text == "Array" && v.Kind == Array,
		to.Text == "Hash" && v.Kind == Hash,
		to.Text == "Boolean" && v.Kind == Boolean:
	case to.Text == "String" && (v.Kind == String || v.Kind == Integer || v.Kind == Boolean):
		v.Kind = String
	case to.Text == "Integer" && decimal().MatchString(v.Text):
		v.Kind = Integer
	default:
		s.doubt(to.Source.Path, to.Node.Line, fmt.Sprintf("convert_to %s, which is not applied here", to))
	}
}
