package controller

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/varmigrate/varmigrate/conformance/internal/cluster"
)

// Each edit looks like a fair rewrite, and changes what Argo does.
func TestWrongRewritesAreNoticed(t *testing.T) {
	phase := func(o cluster.Outcome) any { return o.Phase }
	podCount := func(o cluster.Outcome) any { return len(o.Pods) }
	pods := func(o cluster.Outcome) any { return o.Pods }
	nodes := func(o cluster.Outcome) any { return o.Nodes }
	conditions := func(o cluster.Outcome) any { return o.Conditions }
	tests := []struct {
		name, path, from, to string
		changedPart          func(cluster.Outcome) any
	}{
		{
			"stdout is not kept", ownDir + "/empty-loop.yaml",
			"{{steps.list.outputs.result}}", "{{=steps.list['outputs'].result}}", phase,
		},
		{
			"a number is compared as text", casesDir + "/02-when-types.yaml",
			"{{workflow.parameters.one}} == 1", "{{=workflow.parameters.one == '1'}}", podCount,
		},
		{"a map item changes its types", casesDir + "/03-items.yaml", "{{item}}", "{{=item}}", pods},
		{
			"an output falls to its default", casesDir + "/07-references.yaml",
			"{{steps.make.outputs.parameters.value}}", "{{=steps.make.outputs.parameters.value}}", nodes,
		},
		{
			"a realtime gauge breaks", casesDir + "/09-metrics.yaml",
			"{{workflow.duration}}", "{{=workflow.duration}}", conditions,
		},
		{
			"a hyphen subtracts in a volume", casesDir + "/12-other-fields.yaml",
			"{{workflow.parameters.config-name}}", "{{=workflow.parameters.config-name}}", pods,
		},
		{
			"a value keeps its quotes", ownDir + "/quoted-outputs.yaml",
			"{{steps.double.outputs.result}} == heads", "{{=trim(steps.double.outputs.result) == 'heads'}}", podCount,
		},
		{
			"a clean run raises the alert", ownDir + "/failures-none.yaml",
			"{{workflow.failures}} != null", "{{=trim(workflow.failures) != 'null'}}", podCount,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			original := readFile(t, test.path)
			before := cluster.Run(t, original)
			after := cluster.Run(t, strings.ReplaceAll(original, test.from, test.to))
			if cmp.Equal(test.changedPart(before), test.changedPart(after)) {
				t.Errorf("%s in place of %s went unnoticed", test.to, test.from)
			}
		})
	}
}

func TestContainerWithoutCommandReachesNoRegistry(t *testing.T) {
	var requests atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer registry.Close()

	outcome := cluster.Run(t, `
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: no-command}
spec:
  entrypoint: main
  templates:
    - name: main
      container: {image: "`+registry.Listener.Addr().String()+`/tools"}
`)
	if !strings.Contains(outcome.Message, cluster.ErrNoRegistry.Error()) {
		t.Errorf("the workflow is %s with the message %q", outcome.Phase, outcome.Message)
	}
	if count := requests.Load(); count > 0 {
		t.Errorf("the registry got %d requests", count)
	}
}
