package roundtrip

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A use is how Ansible reads a text. An alias may give one text several, so it is compared once for each.
type use int

const (
	asArgument  use = iota // a template whose result is used whole, at once
	asVariable             // a template whose result another may read a part of
	asCondition            // an expression without braces
	asLiteral              // plain text
)

// compareData compares values, in which order counts: a mapping is looped over and printed as it is written.
func (c *comparison) compareData(was, now *yaml.Node, how use) {
	was = source.Resolve(was)
	now = source.Resolve(now)
	if was.Tag == "!unsafe" || source.IsVaulted(was) {
		how = asLiteral
	}
	switch {
	case was.Kind == yaml.ScalarNode && now.Kind == yaml.ScalarNode:
		c.compareScalars(was, now, how)
	case was.Kind != now.Kind || was.Tag != now.Tag || len(was.Content) != len(now.Content):
		c.differs(was, "it comes back as another kind or number of values")
	default:
		for i, child := range was.Content {
			c.compareData(child, now.Content[i], how)
		}
	}
}

func (c *comparison) compareScalars(was, now *yaml.Node, how use) {
	if was.Value == now.Value && was.Tag == now.Tag && was.Style == now.Style {
		return
	}
	wasValue, wasErr := valueOf(was)
	nowValue, nowErr := valueOf(now)
	_, wasText := wasValue.(string)
	_, nowText := nowValue.(string)
	switch {
	case wasErr != nil || nowErr != nil || ownTag(was) != ownTag(now):
		c.comesBackAs(was, now.Value)
	case reflect.DeepEqual(wasValue, nowValue):
	case !wasText || !nowText || how == asLiteral:
		c.comesBackAs(was, now.Value)
	case how == asCondition && c.isBare(was.Value):
		c.compareConditions(was, was.Value, now.Value)
	default:
		c.compareValues(was, was.Value, now.Value, how)
	}
}

// valueOf reads a scalar as Ansible's YAML 1.1 does, in which a plain yes is no text.
func valueOf(scalar *yaml.Node) (any, error) {
	if ownTag(scalar) != "" || scalar.Tag == "!!str" && (scalar.Style != 0 || ansible.Templated(scalar.Value)) {
		return scalar.Value, nil
	}
	return jinja.FromYAMLNode(scalar, nil)
}

// ownTag returns a tag such as !unsafe, and "" for one of YAML's own.
func ownTag(n *yaml.Node) string {
	if strings.HasPrefix(n.Tag, "!!") {
		return ""
	}
	return n.Tag
}

func (c *comparison) comesBackAs(at *yaml.Node, text string) { c.differs(at, comesBackAs(text)) }

func comesBackAs(text string) string { return fmt.Sprintf("it comes back as %q", text) }

// entries are the keywords of a play or task, or the arguments of a module. Their order does not count.
type entries []entry

type entry struct {
	name  string
	value *yaml.Node
}

// entriesOf follows merge keys. Of two equal keys, the last wins.
func entriesOf(mapping *yaml.Node) entries {
	var all entries
	for key, value := range source.Pairs(mapping) {
		all = append(all.without(key.Value), entry{key.Value, value})
	}
	return all
}

func (e entries) get(name string) *yaml.Node {
	for _, found := range e {
		if found.name == name {
			return found.value
		}
	}
	return nil
}

// without reuses the memory of e.
func (e entries) without(names ...string) entries {
	return slices.DeleteFunc(e, func(found entry) bool { return slices.Contains(names, found.name) })
}

// compareEntries pairs entries by name, and those whose names have tags by their order.
func (c *comparison) compareEntries(
	holder *yaml.Node,
	was, now entries,
	compare func(name string, was, now *yaml.Node),
) {
	if len(was) != len(now) {
		c.differs(holder, "it comes back with other keys")
		return
	}
	for i, found := range was {
		other := now.get(found.name)
		if other == nil && ansible.Templated(found.name) {
			c.compareValues(keyOf(holder, found), found.name, now[i].name, asArgument)
			other = now[i].value
		}
		if other == nil {
			c.differs(holder, "it comes back without "+found.name)
			return
		}
		compare(found.name, found.value, other)
	}
}

// keyOf returns the key of an entry, or else its holder.
func keyOf(holder *yaml.Node, found entry) *yaml.Node {
	if key, _ := source.Key(holder, found.name); key != nil {
		return key
	}
	return holder
}

// compareMappings is compareEntries for two nodes, which are compared as data if they are no mappings.
func (c *comparison) compareMappings(was, now *yaml.Node, compare func(name string, was, now *yaml.Node)) {
	if !isMapping(was) || !isMapping(now) {
		c.compareData(was, now, asArgument)
		return
	}
	c.compareEntries(was, entriesOf(was), entriesOf(now), compare)
}

func isMapping(n *yaml.Node) bool {
	return n != nil && source.Resolve(n).Kind == yaml.MappingNode && ownTag(source.Resolve(n)) == ""
}

// compareLists compares the values of a keyword that takes a list, one item alone, or nothing.
func (c *comparison) compareLists(holder, was, now *yaml.Node, compare func(was, now *yaml.Node)) {
	wasItems := ansible.Listed(was)
	nowItems := ansible.Listed(now)
	if len(wasItems) != len(nowItems) {
		c.differs(holder, "it comes back with another number of items")
		return
	}
	for i, item := range wasItems {
		compare(item, nowItems[i])
	}
}
