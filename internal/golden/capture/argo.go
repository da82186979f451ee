package capture

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

func (c *capture) addManifests(inputs []*workspace.Input) {
	for _, in := range inputs {
		if in.Manifest == nil {
			continue
		}
		values := newTable(store.NewManifest(c.name(in.Path)))
		mask := c.maskFor(in.Path)
		var cells []store.Cell
		for _, d := range in.Manifest.Defaults() {
			name := spellName(d.Parameter)
			suffix := " (" + strings.TrimSuffix(d.Workflow+"/"+d.Template, "/") + ")"
			value, reads := parameterValue(d.Value)
			kind := store.Certain
			if len(reads) > 0 {
				kind = store.Likely
				cells = append(
					cells,
					store.Cell{Name: name + suffix, Kind: store.Doubt, Text: spellReads(reads), From: values.Name},
				)
			}
			secret := mask.Covers(d.Parameter) || len(reads) > 0 && mask.Mentioned(d.Value.Value)
			cells = append(
				cells,
				leaf{text: spell(mask.hideNested(value)), secret: secret}.cell(name, suffix, kind, values.Name),
			)
		}
		if len(cells) > 0 {
			values.add(joined(cells), 0, store.SetOf(0))
			c.Targets = append(c.Targets, values.finish())
		}
	}
}

// parameterValue gives a scalar as the string that it is to Argo. Tags are left out, since they are among the
// expressions.
func parameterValue(n *yaml.Node) (value any, reads []string) {
	switch n.Kind {
	case yaml.MappingNode:
		mapping := &jinja.Mapping{}
		for key, member := range source.Pairs(n) {
			value, _ := parameterValue(member)
			mapping.Set(key.Value, value)
		}
		return mapping, nil
	case yaml.SequenceNode:
		list := jinja.NewList()
		for _, item := range source.Items(n) {
			value, _ := parameterValue(item)
			list.Items = append(list.Items, value)
		}
		return list, nil
	}
	if !argo.HoldsTag(n.Value) {
		return n.Value, nil
	}
	return anyTag().ReplaceAllStringFunc(n.Value, func(tag string) string {
		reads = append(reads, "")
		for _, match := range parameterRead().FindAllStringSubmatch(tag, -1) {
			reads = append(reads, match[1])
		}
		return "…"
	}), reads
}

var parameterRead = lazy.Regexp(`parameters(?:\.|\[['"])([\w-]+)`)
