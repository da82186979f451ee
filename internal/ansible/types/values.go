package types

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// ofValue gives the type of YAML, which may hold templates.
func (p place) ofValue(n *yaml.Node) Type {
	if n == nil {
		return unknown
	}
	if n.Kind == yaml.AliasNode {
		// Aliases may repeat a value any number of times. It is typed once, so apart from any task.
		anywhere := place{Inferrer: p.Inferrer, file: p.file}
		return once(p.values, n.Alias, func() Type { return anywhere.ofValue(source.Resolve(n)) })
	}
	switch {
	case n.Kind == yaml.SequenceNode:
		return tupleOf(n.Content, p.ofValue)
	case n.Kind == yaml.MappingNode:
		return mappingBy(remembered(func(key string) Type { return p.ofEntry(n, key) }))
	case source.IsVaulted(n):
		return unknown
	case ansible.Templated(n.Value) && n.Tag != "!unsafe":
		template, err := p.index.Template(n.Value)
		if err != nil {
			return unknown
		}
		return p.ofTemplate(template, n.Value)
	}
	value, err := jinja.FromYAMLNode(n, nil)
	if literal := tree.Literal(value); err == nil && literal != nil {
		return ofLiteral(literal)
	}
	return unknown
}

func (p place) ofEntry(mapping *yaml.Node, wanted string) Type {
	var values []*yaml.Node
	hasComputedKey := false
	for key, value := range source.Pairs(mapping) {
		if wanted == anyValue || key.Value == wanted {
			values = append(values, value)
		}
		hasComputedKey = hasComputedKey || ansible.Templated(key.Value)
	}
	switch {
	case len(values) > 0 || wanted == anyValue:
		return unionOf(values, p.ofValue)
	case hasComputedKey:
		return unknown
	}
	return undefined
}

func ofLiteral(n ast.Node) Type {
	switch n := n.(type) {
	case *ast.Nil:
		return null
	case *ast.Bool:
		return boolean
	case *ast.Int, *ast.Float, *ast.BigInt:
		return number
	case *ast.String:
		return ofString(n.Value)
	}
	return unknown
}

func ofString(value string) Type {
	if value == "" {
		return just(Empty)
	}
	if len(value) > len("false") {
		return writtenText
	}
	spelt := just(Spelt)
	word := strings.ToLower(value)
	if word == "false" || word == "no" || word == "off" || word == "0" {
		spelt = spelt.with(SpellsFalse)
	}
	if value == "True" || value == "False" {
		return spelt.with(spellsLikePython)
	}
	switch word {
	case "true", "false", "yes", "no":
		return spelt.with(spellsLikeYAML)
	case "on", "off", "1", "0":
		return spelt.with(spellsOtherwise)
	}
	return writtenText
}
