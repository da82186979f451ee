//go:build unix

package controller

import (
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/varmigrate/varmigrate/conformance/internal/cluster"
)

const (
	readingSteps = 10
	stepOutput   = "made"
)

// BenchmarkExprTags measures one pass of the controller over a workflow whose earlier steps have ended. The pass
// starts ten steps, each with one tag in its arguments and one in its container.
func BenchmarkExprTags(b *testing.B) {
	for _, stepsInScope := range []int{1, 10, 50, 100, 200, 500} {
		b.Run(fmt.Sprintf("steps=%d", stepsInScope), func(b *testing.B) {
			var simple, expr time.Duration
			for b.Loop() {
				simple += costOfPass(b, halfRunWorkflow(stepsInScope, "{{"))
				expr += costOfPass(b, halfRunWorkflow(stepsInScope, "{{="))
			}
			b.ReportMetric(0, "ns/op") // mostly waiting for the controller to start
			b.ReportMetric(simple.Seconds()*1000/float64(b.N), "simple-cpu-ms")
			b.ReportMetric(expr.Seconds()*1000/float64(b.N), "expr-cpu-ms")
			b.ReportMetric(expr.Seconds()/simple.Seconds(), "expr/simple")
		})
	}
}

// costOfPass gives the processor time from submitting the workflow until the controller has saved it.
func costOfPass(b *testing.B, workflow *wfv1.Workflow) time.Duration {
	b.Helper()
	c := cluster.Start(b)
	defer c.Stop()
	runtime.GC()
	started := processorTime(b)
	c.Submit(b, workflow)
	c.AwaitSave(b)
	cost := processorTime(b) - started

	filledIn := 0
	for _, pod := range c.Pods(b) {
		if slices.ContainsFunc(pod.Spec.Containers, printsStepOutput) {
			filledIn++
		}
	}
	if filledIn != readingSteps {
		b.Fatalf("%d pods got the output, want %d: %s", filledIn, readingSteps, c.Workflow(b, workflow.Name).Status.Message)
	}
	return cost
}

func printsStepOutput(container corev1.Container) bool {
	return slices.Equal(container.Args, []string{stepOutput})
}

func processorTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// halfRunWorkflow has two groups of steps. The first has succeeded, and the second reads one of its outputs.
func halfRunWorkflow(stepsInScope int, tagOpening string) *wfv1.Workflow {
	workflow := &wfv1.Workflow{
		ObjectMeta: metav1.ObjectMeta{Name: "cost"},
		Status:     wfv1.WorkflowStatus{Phase: wfv1.WorkflowRunning, StartedAt: metav1.Now(), Nodes: wfv1.Nodes{}},
	}
	addNode := func(name string, node wfv1.NodeStatus) {
		node.Name = name
		node.ID = workflow.NodeID(name)
		node.Phase = wfv1.NodeSucceeded
		node.StartedAt = metav1.Now()
		node.FinishedAt = metav1.Now()
		workflow.Status.Nodes[node.ID] = node
	}
	addNode("cost[0]", wfv1.NodeStatus{Type: wfv1.NodeTypeStepGroup})

	var writers, readers wfv1.ParallelSteps
	for i := range stepsInScope {
		step := wfv1.WorkflowStep{Name: fmt.Sprint("write", i), Template: "write"}
		writers.Steps = append(writers.Steps, step)
		addNode("cost[0]."+step.Name, wfv1.NodeStatus{
			Type:         wfv1.NodeTypePod,
			TemplateName: step.Template,
			HostNodeName: "worker",
			Outputs:      &wfv1.Outputs{Result: new(stepOutput), ExitCode: new("0")},
		})
	}
	for i := range readingSteps {
		text := wfv1.Parameter{Name: "text", Value: wfv1.AnyStringPtr(tagOpening + "steps.write0.outputs.result}}")}
		readers.Steps = append(readers.Steps, wfv1.WorkflowStep{
			Name:      fmt.Sprint("read", i),
			Template:  "read",
			Arguments: wfv1.Arguments{Parameters: []wfv1.Parameter{text}},
		})
	}
	workflow.Spec = wfv1.WorkflowSpec{
		Entrypoint: "main",
		Templates: []wfv1.Template{
			{Name: "main", Steps: []wfv1.ParallelSteps{writers, readers}},
			{Name: "write", Container: echo(stepOutput)},
			{
				Name:      "read",
				Inputs:    wfv1.Inputs{Parameters: []wfv1.Parameter{{Name: "text"}}},
				Container: echo(tagOpening + "inputs.parameters.text}}"),
			},
		},
	}
	return workflow
}

func echo(text string) *corev1.Container {
	return &corev1.Container{Image: "busybox", Command: []string{"echo"}, Args: []string{text}}
}
