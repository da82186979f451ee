package hiera

import (
	"errors"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Node is a hierarchy together with one machine's facts. It is not safe for concurrent use.
type Node struct {
	*environment
	scope map[string]*Value
	// assumed says, by variable, what was guessed.
	assumed map[string]string
	// imagined is set if the scope holds only what the names of some files imply, by FactName. The rest is unknown, and
	// not empty.
	imagined bool

	layers  map[layerKey]*layer
	options map[layerKey]*options
}

// Options say which node to look keys up for.
type Options struct {
	// Facts names a JSON or YAML file. Without one there are no facts.
	Facts string
	// Environment is the value of %{environment}.
	Environment string
	// ModulePath overrides that of environment.conf.
	ModulePath []string
}

// Open reads the hiera.yaml of an environment, or of a module that then stands alone.
func Open(loader *varfile.Loader, path string, options Options) (n *Node, err error) {
	loader.AddProject(path)
	e := openEnvironment(loader, path, options.ModulePath)
	facts := hashOf()
	if e.top.err != nil {
		return nil, e.top.err
	}
	if options.Facts != "" {
		if facts, err = readFacts(loader.Load(options.Facts)); err != nil {
			return nil, err
		}
	}
	n = e.newNode()
	n.setScope(facts, options.Environment)
	return n, nil
}

func (e *environment) newNode() *Node {
	return &Node{
		environment: e,
		scope:       map[string]*Value{},
		assumed:     map[string]string{},
		layers:      map[layerKey]*layer{},
		options:     map[layerKey]*options{},
	}
}

// Keys lists, sorted and spelt for Lookup, the keys that the environment and its modules define for the node.
// The error holds the files that could not be read, and the keys of the others are still given.
func (n *Node) Keys() ([]string, error) {
	keys := map[string]bool{}
	var errs []error
	for _, c := range n.configs() {
		main := n.layer(c, false)
		fallback := n.layer(c, true)
		if !errors.Is(main.err, ErrOldVersion) {
			errs = append(errs, main.err)
		}
		for _, s := range slices.Concat(slices.Concat(main.levels...), slices.Concat(fallback.levels...)) {
			if s.File == nil || !s.level.readable() {
				continue
			}
			data := n.content(s)
			errs = append(errs, data.err)
			for key := range data.Pairs() {
				if c.serves(key) && key.Text != OptionsKey {
					keys[QuoteKey(key.Text)] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(keys)), errors.Join(errs...)
}

// serves reports whether a lookup can reach a key in a hierarchy's data.
func (c *config) serves(key *Value) bool {
	return key.Kind == String && (c.module == "" || key.Text == OptionsKey || moduleOf(key.Text) == c.module)
}
