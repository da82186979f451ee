package argo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"github.com/argoproj/argo-workflows/v4/workflow/common"
	"github.com/argoproj/argo-workflows/v4/workflow/validate"
)

// shelf finds templates by name, as a cluster would that had all the files applied.
type shelf[T interface{ DeepCopy() T }] map[string]T

func (s shelf[T]) Get(_ context.Context, name string) (T, error) {
	found, ok := s[name]
	if !ok {
		return found, fmt.Errorf("template %q not found", name)
	}
	return found.DeepCopy(), nil
}

// verdicts gives the answer of `argo lint` for each document, by file and position.
func verdicts(files tree) map[string]error {
	templates := shelf[*wfv1.WorkflowTemplate]{}
	clusterTemplates := shelf[*wfv1.ClusterWorkflowTemplate]{}
	shelve := func(documents []common.ParseResult) {
		for _, document := range documents {
			switch object := document.Object.(type) {
			case *wfv1.WorkflowTemplate:
				templates[object.Name] = object.DeepCopy()
			case *wfv1.ClusterWorkflowTemplate:
				clusterTemplates[object.Name] = object.DeepCopy()
			}
		}
	}
	names := slices.Sorted(maps.Keys(files))
	parsed := map[string][]common.ParseResult{}
	for _, name := range names {
		if isManifestName(name) {
			parsed[name] = common.ParseObjects(argoContext, []byte(files[name]), false)
			shelve(parsed[name])
		}
	}

	lint := validate.ValidateOpts{Lint: true}
	answers := map[string]error{}
	for _, name := range names {
		shelve(parsed[name]) // of two templates with one name, a file means its own
		for i, document := range parsed[name] {
			if document.Err != nil {
				continue
			}
			place := fmt.Sprintf("%s, document %d", name, i+1)
			switch object := document.Object.(type) {
			case *wfv1.Workflow:
				answers[place] = validate.ValidateWorkflow(argoContext, templates, clusterTemplates, object, nil, lint)
			case *wfv1.WorkflowTemplate:
				answers[place] = validate.ValidateWorkflowTemplate(argoContext, templates, clusterTemplates, object, nil, lint)
			case *wfv1.ClusterWorkflowTemplate:
				answers[place] = validate.ValidateClusterWorkflowTemplate(
					argoContext,
					templates,
					clusterTemplates,
					object,
					nil,
					lint,
				)
			case *wfv1.CronWorkflow:
				answers[place] = validate.ValidateCronWorkflow(argoContext, templates, clusterTemplates, object, nil)
			}
		}
	}
	return answers
}

func checkStillValid(t *testing.T, before, after tree) {
	t.Helper()
	was := verdicts(before)
	now := verdicts(after)
	accepted := 0
	for _, place := range slices.Sorted(maps.Keys(was)) {
		if was[place] != nil {
			continue
		}
		accepted++
		if err, found := now[place]; !found {
			t.Errorf("%s: Argo can no longer read it", place)
		} else if err != nil {
			t.Errorf("%s: Argo's validator now refuses it: %v", place, err)
		}
	}
	t.Logf("Argo's validator accepted %d of %d original documents", accepted, len(was))
	if accepted == 0 {
		t.Error("there is no valid document to check")
	}
}
