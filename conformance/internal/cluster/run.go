package cluster

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"github.com/argoproj/argo-workflows/v4/workflow/common"
)

const (
	// hangAfter is simulated time. A step takes about ten seconds of it.
	hangAfter = 4 * time.Minute

	// kubeletOffset keeps the kubelet from waking at the same instant as the controller, when either could go first.
	kubeletOffset = 37 * time.Millisecond
)

// Run applies a manifest that holds one Workflow and any templates, and runs it to its end on a new cluster.
// A workflow that hangs is left in the phase Running.
//
// The clock is simulated, so the controller's delays take no time and each run has the same timestamps.
func Run(t *testing.T, manifest string) Outcome {
	t.Helper()
	var outcome Outcome
	onSimulatedClock(t, func(t *testing.T) {
		c := Start(t)
		defer c.Stop()
		workflow := c.applyTemplates(t, manifest)
		synctest.Wait()
		c.Submit(t, workflow)
		time.Sleep(kubeletOffset)
		for deadline := time.Now().Add(hangAfter); !workflow.Status.Fulfilled() && time.Now().Before(deadline); {
			c.finishPods(t)
			time.Sleep(time.Second)
			workflow = c.Workflow(t, workflow.Name)
		}
		outcome = newOutcome(t, workflow, c.Pods(t))
	})
	if outcome.Phase == wfv1.WorkflowUnknown {
		t.Fatal("the controller did not run the workflow")
	}
	return outcome
}

func onSimulatedClock(t *testing.T, test func(*testing.T)) {
	t.Helper()
	defer func() {
		// Argo has no way to end its event recorder, and synctest panics over goroutines that outlive the test.
		const leftOver = "main bubble goroutine has exited but blocked goroutines remain"
		if cause := recover(); cause != nil && !strings.Contains(fmt.Sprint(cause), leftOver) {
			panic(cause)
		}
	}()
	synctest.Test(t, test)
}

// applyTemplates stores the manifest's templates and returns its workflow.
func (c *Cluster) applyTemplates(t testing.TB, manifest string) *wfv1.Workflow {
	t.Helper()
	var workflows []*wfv1.Workflow
	const strict = false // an API server drops the fields that it does not know
	for _, document := range common.ParseObjects(c.ctx, []byte(manifest), strict) {
		if document.Err != nil {
			t.Fatal(document.Err)
		}
		var err error
		switch object := document.Object.(type) {
		case *wfv1.Workflow:
			workflows = append(workflows, object)
		case *wfv1.WorkflowTemplate:
			object.Namespace = namespace
			err = c.argo.Tracker().Add(object)
		default:
			err = fmt.Errorf("the fake cluster does not take a %T", object)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(workflows) != 1 || workflows[0].Name == "" {
		t.Fatal("the manifest must hold one Workflow, with a name")
	}
	return workflows[0]
}
