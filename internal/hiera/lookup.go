package hiera

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Keys that interpolate each other can multiply without end, so a lookup has a budget, counted roughly in bytes.
const (
	budget     = 512 << 20
	valueCost  = 128
	lookupCost = 4096
)

// A search is one lookup with those that it interpolates.
type search struct {
	*Node
	report
	locals map[string]*Value
	// open holds the keys and variables whose values are being worked out.
	open   []string
	spent  int
	inputs []*Answer
}

func (n *Node) newSearch() *search { return &search{Node: n, locals: map[string]*Value{}} }

// Lookup finds a key, which may be dotted. A merge that is not nil replaces the configured one, as the argument of
// lookup() does.
func (n *Node) Lookup(key string, merge *Merge) *Answer {
	s := n.newSearch()
	a := s.lookup(key, merge)
	if a.Value != nil {
		a.Value.eachPart(func(part *Value) {
			if part.Encrypted {
				s.doubt(part.Source.Path, part.Node.Line, "a value that eyaml has encrypted")
			}
		})
	}
	a.Doubts = s.doubts
	a.Notes = s.notes
	return a
}

func (s *search) spend(cost int) error {
	s.spent += cost
	if s.spent > budget {
		return fmt.Errorf("interpolation grows past the limit of %d MiB", budget>>20)
	}
	return nil
}

func (s *search) enter(name string) error {
	if at := slices.Index(s.open, name); at >= 0 {
		return fmt.Errorf("the interpolation is a cycle: %s -> %s", strings.Join(s.open[at:], " -> "), name)
	}
	s.open = append(s.open, name)
	return s.spend(valueCost)
}

func (s *search) leave() { s.open = s.open[:len(s.open)-1] }

func (s *search) lookup(key string, merge *Merge) *Answer {
	a := &Answer{Key: key, Merge: Merge{Strategy: First}, merger: &merger{}}
	outer := s.inputs
	a.Err = s.enter(key)
	if a.Err != nil {
		return a
	}
	defer s.leave()
	s.inputs = nil
	a.Err = s.answer(a, merge)
	if a.Err != nil {
		a.Value = nil
	}
	a.Inputs = s.inputs
	s.inputs = outer
	return a
}

// input looks up a key that a tag names.
func (s *search) input(key, at string) (*Value, error) {
	if err := s.spend(lookupCost); err != nil {
		return nil, err
	}
	a := s.lookup(key, nil)
	if !slices.ContainsFunc(s.inputs, func(other *Answer) bool { return other.Key == key }) {
		s.inputs = append(s.inputs, a)
	}
	switch {
	case a.Err != nil:
		return nil, a.Err
	case a.Value == nil:
		s.note(fmt.Sprintf("%s: the key %s is not found, so it is taken to be empty", at, key))
		return nil, nil
	case a.Sensitive:
		s.doubt(
			a.Winner.Path,
			a.Winner.Line,
			key+" is Sensitive, which lookup() interpolates as a placeholder and alias() keeps wrapped",
		)
	}
	cost := 0
	a.Value.eachPart(func(*Value) { cost += valueCost })
	return a.Value.clone(), s.spend(cost)
}

func (s *search) answer(a *Answer, explicit *Merge) error {
	root, steps, err := splitKey(a.Key)
	if err != nil || root == OptionsKey {
		return err
	}
	if a.Entry, err = s.entry(root, false); err != nil {
		return err
	}
	if err := s.find(a, root, steps, a.Entry, explicit, false); err != nil {
		return err
	}
	name := moduleOf(root)
	if module := s.module(name); a.Value == nil && module != nil && len(module.fallback) > 0 {
		// A default_hierarchy heeds its own lookup_options alone.
		entry, err := s.entry(root, true)
		if err != nil {
			return err
		}
		if err := s.find(a, root, steps, entry, nil, true); err != nil {
			return err
		}
	}
	if why, file := s.missingModule(name); why != "" {
		reason := fmt.Sprintf("the data of the module %s, %s", name, why)
		if a.Value == nil || a.Merge.Strategy != First || a.Entry.Name == nil && len(a.Found) > 1 {
			s.doubt(s.loader.Show(filepath.Join(s.top.dir, file)), 1, reason)
		} else {
			s.note("no merge is taken to be set by " + reason)
		}
	}
	s.convert(a)
	if a.Value != nil {
		a.chooseWinner(len(steps) > 0)
	}
	return nil
}

// layersFor lists the hierarchies that a key of a module is sought in.
func (s *search) layersFor(module *config, fallback bool) (layers []*config) {
	if s.top.module == "" && !fallback {
		layers = append(layers, s.top)
	} else if !fallback {
		s.note(fmt.Sprintf("%s is that of the module %s, so no environment's data is read", s.top.file.Path, s.top.module))
	}
	switch {
	case module == nil:
	case errors.Is(module.err, ErrOldVersion):
		s.doubt(module.file.Path, 1, "the data of a module whose hiera.yaml is older than version 5")
	default:
		layers = append(layers, module)
	}
	return layers
}

func (s *search) find(a *Answer, root string, steps []*Value, entry Entry, explicit *Merge, fallback bool) (err error) {
	if explicit != nil {
		a.Merge = *explicit
	} else if a.Merge, err = entry.Merge(); err != nil {
		return entry.Name.errorf("%v", err)
	}
	m := &merger{Merge: a.Merge}
	a.merger = m
	if m.KnockoutPrefix != nil {
		m.marks = s.pattern("^" + *m.KnockoutPrefix)
	}
	if m.unmodelled != "" {
		s.doubt(s.top.file.Path, 1, "the merge option "+m.unmodelled+", which is not applied here")
	}
	layers := s.layersFor(s.module(moduleOf(root)), fallback)
	if !fallback {
		layers = append([]*config{nil, nil}, layers...) // Puppet always folds three layers, and unique can tell
	}
	whole, err := fold(m, layers, func(c *config) (*Value, error) { return s.inLayer(c, fallback, root, m, a) })
	if a.Effects = m.effects; err != nil {
		return err
	}
	if m.Strategy == First && whole != nil {
		s.addHidden(a, root, layers, fallback)
	}
	a.Value, err = dig(whole, steps, a.Key)
	return err
}

func (s *search) inLayer(c *config, fallback bool, root string, m *merger, a *Answer) (*Value, error) {
	if c == nil {
		return nil, nil
	}
	if HasHarmfulMark(c.file) {
		s.doubt(c.file.Path, 1, MarkFault)
	}
	l := s.layer(c, fallback)
	s.include(l.report)
	if l.err != nil {
		return nil, l.err
	}
	return fold(m, l.levels, func(sources []*Source) (*Value, error) {
		return fold(m, sources, func(from *Source) (*Value, error) { return s.inSource(from, root, a) })
	})
}

func (s *search) inSource(from *Source, root string, a *Answer) (*Value, error) {
	a.Searched = append(a.Searched, from)
	if l := from.level; !l.readable() && (from.File != nil || len(l.patterns) == 0) {
		s.doubt(
			from.config.file.Path,
			l.line,
			fmt.Sprintf("the backend %s of the level %q, which may hold this key or its %s", l.backend, l.name, OptionsKey),
		)
	}
	if from.File != nil && HasHarmfulMark(from.File) {
		s.doubt(from.Path, 1, MarkFault)
	}
	written, err := s.written(from, root)
	if written == nil {
		return nil, err
	}
	if err := written.check(); err != nil {
		return nil, err
	}
	value, err := s.fill(written.Value, fmt.Sprintf("%s:%d", from.Path, written.Line))
	if err != nil {
		if _, placed := errors.AsType[*source.Error](err); !placed {
			err = written.Value.errorf("%v", err)
		}
		return nil, err
	}
	value.eachPart(func(part *Value) { part.Source = from })
	written.Value = value.clone()
	a.Found = append(a.Found, written)
	return value, nil
}

// written returns a copy of a key's definition in a source, or nil.
func (s *search) written(from *Source, root string) (*Definition, error) {
	if from.File == nil || !from.level.readable() {
		return nil, nil
	}
	data := s.content(from)
	if data.ignored {
		s.note(from.Path + " does not hold a hash, so it is passed over")
	}
	at, ok := data.at[NewString(root).identity()]
	if !ok {
		return nil, data.err
	}
	value := data.Items[at].clone()
	value.eachPart(func(part *Value) {
		part.Source = from
		part.Encrypted = from.level.backend == eyamlBackend && ciphertext().MatchString(part.Text)
		if part.Encrypted {
			part.Text = strings.TrimSuffix(part.Text, "\n") // as Puppet does after it decrypts
		}
	})
	return &Definition{Source: from, Line: data.Keys[at].Node.Line, Value: value}, nil
}

// check refuses what YAML can hold and a lookup cannot give.
func (d *Definition) check() (err error) {
	d.Value.eachPart(func(part *Value) {
		if part.Kind == Symbol && err == nil {
			err = part.errorf("Ruby reads :%s as a symbol, which Puppet refuses; put it in quotes", part.Text)
		}
		for _, key := range part.Keys {
			if key.Kind != String && key.Kind != Integer && key.Kind != Float && err == nil {
				err = key.errorf("Ruby reads this key as %s, which Puppet refuses; put it in quotes", key.Kind)
			}
		}
	})
	return err
}

// addHidden adds the definitions below the first, which Puppet does not look at.
func (s *search) addHidden(a *Answer, root string, layers []*config, fallback bool) {
	searched := map[*Source]bool{}
	for _, from := range a.Searched {
		searched[from] = true
	}
	for _, c := range layers {
		if c == nil {
			continue
		}
		for _, from := range slices.Concat(s.layer(c, fallback).levels...) {
			if hidden, _ := s.written(from, root); hidden != nil && !searched[from] { // reading lookup_options met any fault
				a.Found = append(a.Found, hidden)
			}
		}
	}
}
