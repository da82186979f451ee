// Package argo is the host for Argo Workflows. It finds the places in a manifest that hold tags,
// and knows which variables each place can see and when Argo fills them in.
package argo

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Manifest is a file with at least one workflow in it.
type Manifest struct {
	// Locate is set if the YAML stands in for a template. It gives a node's place in that.
	Locate func(*yaml.Node) (line, column int)

	resources []*yaml.Node
	specs     map[*yaml.Node]*spec // by the node of the workflow spec
	inOrder   []*spec
}

const (
	group = "argoproj.io/"

	workflowKind        = "Workflow"
	templateKind        = "WorkflowTemplate"
	clusterTemplateKind = "ClusterWorkflowTemplate"
	cronKind            = "CronWorkflow"
	sensorKind          = "Sensor"
)

// Mentioned reports whether text names Argo's API group, as every manifest does.
func Mentioned(text string) bool { return strings.Contains(text, strings.TrimSuffix(group, "/")) }

var workflowKindLine = lazy.Regexp(`\bkind["']?\s*:\s*["']?((Cron)?Workflow|(Cluster)?WorkflowTemplate)\b`)

// Resembles reports whether a text that does not parse was probably meant as a workflow.
func Resembles(text string) bool {
	return strings.Contains(text, workflowKind) && workflowKindLine().MatchString(text) &&
		(Mentioned(text) || !strings.Contains(text, "apiVersion"))
}

// Recognise finds the workflows in a file. It returns nil if there are none.
func Recognise(y *source.YAML) (*Manifest, error) {
	m := &Manifest{specs: map[*yaml.Node]*spec{}}
	for _, document := range y.Documents {
		m.addResource(document)
	}
	if len(m.resources) == 0 {
		return nil, nil
	}
	for _, document := range y.Documents {
		if at := unquotedBraces(document); at != nil {
			return nil, y.ErrorAt(at, "a value that starts with {{ needs quotes")
		}
	}
	return m, nil
}

func (m *Manifest) addResource(resource *yaml.Node) {
	kind := source.Text(source.Get(resource, "kind"))
	if strings.HasSuffix(kind, "List") {
		for _, item := range source.Items(source.Get(resource, "items")) {
			m.addResource(item)
		}
	}
	if !strings.HasPrefix(source.Text(source.Get(resource, "apiVersion")), group) {
		return
	}
	switch kind {
	case sensorKind:
		for _, trigger := range source.Items(source.Get(resource, "spec", "triggers")) {
			for _, action := range source.Pairs(source.Get(trigger, "template")) {
				m.addSpec(source.Get(action, "source", "resource"))
			}
		}
	default:
		if !m.addSpec(resource) {
			return
		}
	}
	m.resources = append(m.resources, resource)
}

func (m *Manifest) addSpec(resource *yaml.Node) bool {
	node := source.Get(resource, "spec")
	kind := source.Text(source.Get(resource, "kind"))
	switch kind {
	case cronKind:
		node = source.Get(node, "workflowSpec")
	case workflowKind, templateKind, clusterTemplateKind:
	default:
		return false
	}
	if version := source.Get(resource, "apiVersion"); version != nil && !strings.HasPrefix(source.Text(version), group) {
		return false
	}
	if node != nil {
		s := newSpec(m, kind, resource, node)
		m.specs[node] = s
		m.inOrder = append(m.inOrder, s)
	}
	return true
}

// unquotedBraces finds a {{ x }} that YAML has read as a mapping inside a mapping.
func unquotedBraces(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode {
		return n
	}
	for _, child := range n.Content {
		if found := unquotedBraces(child); found != nil {
			return found
		}
	}
	return nil
}
