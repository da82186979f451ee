package inventory

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func isNull(n *yaml.Node) bool { return n == nil || n.ShortTag() == "!!null" }

func isMappingOrNull(n *yaml.Node) bool { return isNull(n) || n.Kind == yaml.MappingNode }

// entries returns a mapping's keys and values as Python holds them: a repeated key keeps its first place and its last
// value.
func entries(n *yaml.Node) (keys, values []*yaml.Node) {
	if n.Kind == yaml.ScalarNode && !isNull(n) {
		return []*yaml.Node{
				n,
			}, []*yaml.Node{
				{Kind: yaml.ScalarNode, Tag: "!!null"},
			} // a lone name stands for a mapping of it
	}
	places := map[string]int{}
	for key, value := range source.Pairs(n) {
		if i, repeated := places[key.Value]; repeated {
			keys[i] = key
			values[i] = value
			continue
		}
		places[key.Value] = len(keys)
		keys = append(keys, key)
		values = append(values, value)
	}
	return keys, values
}

var groupKeys = []string{"hosts", "vars", "children"}

func (r *reader) readYAML(root *yaml.Node) {
	names, bodies := entries(root)
	for i, name := range names {
		r.readGroup(name, bodies[i])
	}
}

func (r *reader) readGroup(name, body *yaml.Node) *Group {
	if !isMappingOrNull(body) {
		r.fail(name.Line, "group %s must be a mapping of hosts, vars and children", name.Value)
		return r.inv.groupByName[name.Value]
	}
	g := r.inv.group(name.Value)
	keys, values := entries(body)
	for i, key := range keys {
		switch value := values[i]; {
		case isNull(value):
		case !slices.Contains(groupKeys, key.Value):
			r.fail(key.Line, "Ansible ignores %s in group %s: a group has only hosts, vars and children", key.Value, g.Name)
		case value.Kind == yaml.SequenceNode:
			r.fail(key.Line, "%s of group %s must be a mapping, not a list", key.Value, g.Name)
		case key.Value == "vars":
			r.addGroupVars(g, varfile.FromNode(r.file, value).All())
		case key.Value == "children":
			r.readChildren(g, value)
		default:
			r.readHosts(g, value)
		}
	}
	return g
}

func (r *reader) readChildren(g *Group, n *yaml.Node) {
	names, bodies := entries(n)
	for i, name := range names {
		if child := r.readGroup(name, bodies[i]); child != nil {
			r.addChild(name.Line, g, child)
		}
	}
}

func (r *reader) readHosts(g *Group, n *yaml.Node) {
	names, bodies := entries(n)
	for i, name := range names {
		if !isMappingOrNull(bodies[i]) && (bodies[i].Value != "" || len(bodies[i].Content) > 0) {
			r.fail(name.Line, "the variables of host %s must be a mapping", name.Value)
		}
		r.addHosts(name.Line, name.Value, g, varfile.FromNode(r.file, bodies[i]))
	}
}
