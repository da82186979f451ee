package jinja

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

func init() {
	filters.add(table{
		"from_yaml": func(c *Call) any {
			text, ok := c.Value.(string)
			if !ok {
				return c.Value
			}
			documents := readYAMLDocuments(text)
			if len(documents) == 0 {
				return nil
			}
			if len(documents) > 1 {
				fail("expected one YAML document, got %d", len(documents))
			}
			return documents[0]
		},
		"from_yaml_all": func(c *Call) any {
			switch text := c.Value.(type) {
			case nil:
				return NewList()
			case string:
				return NewList(readYAMLDocuments(text)...)
			default:
				return c.Value
			}
		},
	})
}

// FromYAMLNode reads a node as Ansible reads a file of variables. A !vault value is a broken *[Undefined].
//
// The function scalar, which may be nil, can take over any scalar but a key or plain text under !unsafe, and may
// return a [Lazy].
// Only a [Mapping] can hold one of those, so a list with a Lazy in it is a Lazy too, and so may the result be.
func FromYAMLNode(n *yaml.Node, scalar func(n *yaml.Node) (any, bool)) (value any, err error) {
	reader := yamlReader{hook: scalar, ansibleTags: true}
	defer func() {
		if err != nil {
			err = fmt.Errorf("line %d: %w", reader.line, err)
		}
	}()
	defer returnFailure(&err)
	return reader.read(n, false, 0), nil
}

func readYAMLDocuments(text string) (documents []any) {
	roots, err := source.DecodeDocuments(text)
	if err != nil {
		fail("%v", err)
	}
	for _, root := range roots {
		reader := yamlReader{}
		documents = append(documents, reader.read(root, false, 0))
	}
	return documents
}

// maxAliasedNodes bounds what aliases may repeat, since aliases of aliases multiply.
const maxAliasedNodes = 1_000_000

type yamlReader struct {
	hook        func(n *yaml.Node) (any, bool)
	ansibleTags bool
	openAliases int
	aliased     int // the nodes that were read through an alias
	line        int
}

// read keeps the hook away from what is verbatim. An alias gives a copy, because in Ansible it acts as one.
func (r *yamlReader) read(n *yaml.Node, verbatim bool, depth int) any {
	r.line = n.Line
	checkDepth(depth)
	r.aliased += min(r.openAliases, 1)
	if r.aliased > maxAliasedNodes {
		panic(limitError(fmt.Sprintf("aliases repeat more than %d values, which is the limit", maxAliasedNodes)))
	}
	switch {
	case n.IsZero(), n.Kind == yaml.DocumentNode && len(n.Content) == 0:
		return nil
	case n.Kind == yaml.DocumentNode:
		return r.read(n.Content[0], verbatim, depth)
	case n.Kind == yaml.AliasNode:
		r.openAliases++
		defer func() { r.openAliases-- }()
		return r.read(n.Alias, verbatim, depth)
	default:
		return r.construct(n, verbatim, depth)
	}
}

func (r *yamlReader) construct(n *yaml.Node, verbatim bool, depth int) any {
	tag := n.ShortTag()
	switch {
	case n.Kind == yaml.ScalarNode && n.Style == 0:
		tag = plainTag(n.Value)
	case r.ansibleTags && tag == "!unsafe":
		verbatim = true
		tag = tagUnderUnsafe(n)
	}
	switch {
	case n.Kind == yaml.SequenceNode && tag == "!!seq":
		return r.list(n, verbatim, depth)
	case n.Kind == yaml.MappingNode && (tag == "!!map" || tag == "!!python/dict"):
		return r.mapping(n, verbatim, depth)
	case n.Kind != yaml.ScalarNode:
		fail("the tag %s is not supported here", tag)
	}
	vaulted := r.ansibleTags && source.IsVaulted(n)
	if r.hook != nil && (!verbatim || vaulted) {
		if value, ok := r.hook(n); ok {
			return value
		}
	}
	if vaulted {
		return &Undefined{Reason: "the value is encrypted", broken: true}
	}
	return yamlScalar(tag, n.Value)
}

// tagUnderUnsafe gives the type of a node that is tagged !unsafe. Ansible resolves such a scalar as if it had no
// quotes.
func tagUnderUnsafe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.SequenceNode:
		return "!!seq"
	case yaml.MappingNode:
		return "!!map"
	default:
		return plainTag(n.Value)
	}
}

func (r *yamlReader) list(n *yaml.Node, verbatim bool, depth int) any {
	var items []any
	for _, child := range n.Content {
		items = append(items, r.read(child, verbatim, depth+1))
	}
	return listOfLazies(items)
}

// listOfLazies gives a list, or a [Lazy] if an item is one.
func listOfLazies(items []any) any {
	list := &List{Items: items}
	isLazy := func(item any) bool {
		_, ok := item.(Lazy)
		return ok
	}
	if !slices.ContainsFunc(items, isLazy) {
		return list
	}
	return Lazy(func() any {
		for i, value := range list.Items {
			if lazy, ok := value.(Lazy); ok {
				list.Items[i] = lazy()
			}
		}
		return list
	})
}

// mapping puts merged keys first, wherever the << stands. Of a key that is written twice, the last value holds.
func (r *yamlReader) mapping(n *yaml.Node, verbatim bool, depth int) *Mapping {
	mapping := &Mapping{}
	mapping.grow(len(n.Content) / 2)
	own := make([]any, 0, 2*fewKeys)
	for pair := range slices.Chunk(n.Content, 2) {
		switch key := pair[0]; {
		case key.Tag == "!!merge":
			r.merge(mapping, pair[1], verbatim, depth)
		case key.Kind == yaml.ScalarNode && key.Value == "=":
			own = append(own, "=", r.read(pair[1], verbatim, depth+1))
		default:
			own = append(own, r.read(key, true, depth+1), r.read(pair[1], verbatim, depth+1))
		}
	}
	for pair := range slices.Chunk(own, 2) {
		mapping.Set(pair[0], pair[1])
	}
	return mapping
}

func (r *yamlReader) merge(into *Mapping, from *yaml.Node, verbatim bool, depth int) {
	value := r.read(from, verbatim, depth+1)
	sources, ok := sequence(value)
	if !ok {
		sources = []any{value}
	}
	for _, item := range slices.Backward(sources) {
		source, ok := item.(*Mapping)
		if !ok {
			fail("<< needs a mapping or a list of mappings")
		}
		for i, key := range source.keys {
			into.Set(key, source.values[i])
		}
	}
}
