package argo

// This file is about other tools that read a manifest before Argo does.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Resources lists the manifest's workflows and Sensors.
func (m *Manifest) Resources() []*yaml.Node { return m.resources }

// KubeflowRunID is the text that Kubeflow's API server replaces by its own run id, letter for letter.
const KubeflowRunID = "{{workflow.uid}}"

// InKubeflow reports whether the workflow has a mark of Kubeflow Pipelines: one of its keys, or its service account.
func (s Scope) InKubeflow() bool { return s.spec != nil && s.spec.kubeflow() }

func (s *spec) markedByKubeflow() bool {
	return text(s.node, "serviceAccountName") == "pipeline-runner" ||
		slices.ContainsFunc(source.Scalars(s.resource), func(n *yaml.Node) bool {
			return strings.HasPrefix(n.Value, "pipelines.kubeflow.org/")
		})
}

// courseKeys are the fields that decide whether a step runs, what its items are, and what stands in for a missing
// value.
var courseKeys = []string{"when", "continueOn", "depends", "withItems", "withParam", "withSequence", "default", "enum"}

// ChangesCourse reports whether a patch that puts a value under a path of keys can change what the manifest shows:
// which steps may be skipped, and what kind of value a variable holds.
func ChangesCourse(keys []string, value string) bool {
	if len(keys) == 0 || keys[0] != "spec" {
		return false
	}
	return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(courseKeys, key) }) ||
		slices.Contains(keys, "parameters") && keys[len(keys)-1] == "value" && HoldsTag(value)
}
