package argo

import (
	"cmp"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Default is the value that a parameter has unless it is given another.
type Default struct {
	// Template is empty for a parameter of the workflow itself.
	Workflow, Template, Parameter string
	Value                         *yaml.Node
}

// Defaults lists those of the manifest's workflows and of their templates' inputs, in no order.
func (m *Manifest) Defaults() (all []Default) {
	for _, s := range m.inOrder {
		metadata := source.Get(s.resource, "metadata")
		workflow := cmp.Or(
			source.Text(source.Get(metadata, "name")),
			source.Text(source.Get(metadata, "generateName")),
			s.kind,
		)
		add := func(template string, parameters map[string]*yaml.Node) {
			for name, parameter := range parameters {
				value := cmp.Or(
					source.Get(parameter, "value"),
					source.Get(parameter, "default"),
					source.Get(parameter, "valueFrom"),
				)
				if value != nil {
					all = append(all, Default{workflow, template, name, value})
				}
			}
		}
		add("", s.parameters)
		for _, t := range s.inOrder {
			named := t.node
			if t.holder != nil {
				named = t.holder.node
			}
			add(source.Text(source.Get(named, "name")), t.inputs)
		}
	}
	return all
}
