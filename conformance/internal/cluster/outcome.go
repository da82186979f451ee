package cluster

import (
	"testing"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"github.com/argoproj/argo-workflows/v4/workflow/common"
	corev1 "k8s.io/api/core/v1"
)

// Outcome is what a run did, without the places where Argo only repeats the manifest's text.
type Outcome struct {
	Phase      wfv1.WorkflowPhase
	Message    string
	Conditions wfv1.Conditions // a fault in a metric shows only here
	Outputs    *wfv1.Outputs
	Nodes      map[string]Node // by node name
	Pods       map[string]Pod  // by node name
}

// Node is a step, a task, or a group of them.
type Node struct {
	DisplayName string
	Type        wfv1.NodeType
	Phase       wfv1.NodePhase
	Inputs      *wfv1.Inputs
	Outputs     *wfv1.Outputs
	Memoization *wfv1.MemoizationStatus
}

// Pod is a pod as the controller asked for it.
type Pod struct {
	Name        string
	Args        []string // of the main container
	Labels      map[string]string
	Annotations map[string]string
	Spec        corev1.PodSpec
	Template    wfv1.Template // taken out of Spec, where it is JSON text
}

func newOutcome(t testing.TB, workflow *wfv1.Workflow, pods []corev1.Pod) Outcome {
	t.Helper()
	outcome := Outcome{
		Phase:      workflow.Status.Phase,
		Message:    workflow.Status.Message,
		Conditions: workflow.Status.Conditions,
		Outputs:    workflow.Status.Outputs,
		Nodes:      map[string]Node{},
		Pods:       map[string]Pod{},
	}
	for _, node := range workflow.Status.Nodes {
		outcome.Nodes[node.Name] = Node{
			DisplayName: node.DisplayName,
			Type:        node.Type,
			Phase:       node.Phase,
			Inputs:      node.Inputs,
			Outputs:     node.Outputs,
			Memoization: node.MemoizationStatus,
		}
	}
	for _, pod := range pods {
		outcome.Pods[pod.Annotations[common.AnnotationKeyNodeName]] = newPod(t, &pod)
	}
	return outcome
}

func newPod(t testing.TB, pod *corev1.Pod) Pod {
	t.Helper()
	template := executorTemplate(t, pod)
	template.Metrics = nil // their tags are filled in after the pod has ended
	for _, container := range pod.Spec.InitContainers {
		variable(container, common.EnvVarTemplate).Value = ""
	}
	return Pod{
		Name:        pod.Name,
		Args:        mainContainer(t, pod).Args,
		Labels:      pod.Labels,
		Annotations: pod.Annotations,
		Spec:        pod.Spec,
		Template:    template,
	}
}
