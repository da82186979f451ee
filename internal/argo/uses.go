package argo

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Use is what Argo evaluates an expression for. Each has names and functions of its own.
type Use int

// The uses. All but InTag are fields whose whole text is expr.
const (
	InTag Use = iota
	WorkflowHook
	WorkflowExitHook // never evaluated
	StepHook
	RetryCondition
	OutputParameter
	ArtifactChoice
	WorkflowLabel
	StopCondition
	Transformation
	HTTPSuccess
	EventSelector
	EventParameter
	EventMetadata
)

// uses gives the use of a field by its path of keys, in which * is any text. The first match counts.
var uses = []struct {
	path string
	use  Use
}{
	{"(spec)/hooks/exit/expression", WorkflowExitHook},
	{"(spec)/hooks/*/expression", WorkflowHook},
	{"(step)/hooks/*/expression", StepHook},
	{"(spec)/retryStrategy/expression", RetryCondition},
	{"(spec)/templateDefaults/retryStrategy/expression", RetryCondition},
	{"(template)/retryStrategy/expression", RetryCondition},
	{"(template)/outputs/parameters/valueFrom/expression", OutputParameter},
	{"(template)/outputs/artifacts/fromExpression", ArtifactChoice},
	{"(step)/arguments/artifacts/fromExpression", ArtifactChoice},
	{"(step)/hooks/*/arguments/artifacts/fromExpression", ArtifactChoice},
	{"(spec)/workflowMetadata/labelsFrom/*/expression", WorkflowLabel},
	{"(" + cronKind + ")/spec/stopStrategy/expression", StopCondition},
	{"(template)/data/transformation/expression", Transformation},
	{"(template)/http/successCondition", HTTPSuccess},
}

func useAt(path string) Use {
	// Argo evaluates no valueFrom among a hook's arguments.
	if !strings.HasSuffix(path, "ion") || strings.Contains(path, "/arguments/parameters/") {
		return InTag
	}
	for _, row := range uses {
		before, after, open := strings.Cut(row.path, "*")
		if path == row.path || open && strings.HasPrefix(path, before) && strings.HasSuffix(path, after) {
			return row.use
		}
	}
	return InTag
}

// EventBindingKind is the kind of resource that submits a workflow when an event fits its selector.
const EventBindingKind = "WorkflowEventBinding"

// EventBindingSites lists the expressions of a file's event bindings. Argo fills in no tags there, so they are no part
// of a [Manifest].
func EventBindingSites(y *source.YAML) (sites []Site) {
	add := func(n *yaml.Node, use Use) {
		if n = source.Resolve(n); n != nil && n.Kind == yaml.ScalarNode {
			sites = append(sites, Site{Scalar: n, Field: Unfilled, Use: use})
		}
	}
	for _, document := range y.Documents {
		for _, resource := range append([]*yaml.Node{document}, source.Items(source.Get(document, "items"))...) {
			if text(resource, "kind") != EventBindingKind || !strings.HasPrefix(text(resource, "apiVersion"), group) {
				continue
			}
			add(source.Get(resource, "spec", "event", "selector"), EventSelector)
			submit := source.Get(resource, "spec", "submit")
			for _, parameter := range source.Items(source.Get(submit, "arguments", "parameters")) {
				add(source.Get(parameter, "valueFrom", "event"), EventParameter)
			}
			add(source.Get(submit, "metadata", "name"), EventMetadata)
			add(source.Get(submit, "metadata", "generateName"), EventMetadata)
			for _, kind := range []string{"labels", "annotations"} {
				for _, value := range source.Pairs(source.Get(submit, "metadata", kind)) {
					add(value, EventMetadata)
				}
			}
		}
	}
	return sites
}
