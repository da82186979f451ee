package cluster

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"github.com/argoproj/argo-workflows/v4/workflow/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// finishPods stands in for the kubelet and Argo's executor. No command is run. A pod prints the arguments of its
// main container, writes the same text to each output parameter, and exits with its variable EXIT_CODE, or 0.
func (c *Cluster) finishPods(t testing.TB) {
	t.Helper()
	for _, pod := range c.Pods(t) {
		if pod.Status.Phase == "" {
			c.reportOutputs(t, &pod)
			c.reportExit(t, &pod)
		}
	}
}

func (c *Cluster) reportOutputs(t testing.TB, pod *corev1.Pod) {
	t.Helper()
	main := mainContainer(t, pod)
	printed := strings.Join(main.Args, " ")
	outputs := executorTemplate(t, pod).Outputs
	for i := range outputs.Parameters {
		if source := outputs.Parameters[i].ValueFrom; source != nil && source.Path != "" {
			outputs.Parameters[i].Value = wfv1.AnyStringPtr(printed)
		}
	}
	for i := range outputs.Artifacts {
		outputs.Artifacts[i].S3 = &wfv1.S3Artifact{Key: pod.Name + "/" + outputs.Artifacts[i].Name}
	}
	// The controller asks for stdout only if it finds a reference to it, which a rewrite can hide.
	if variable(main, common.EnvVarIncludeScriptOutput).Value == "true" {
		outputs.Result = &printed
	}

	result := &wfv1.WorkflowTaskResult{
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Annotations[common.AnnotationKeyNodeID],
			Labels: map[string]string{
				common.LabelKeyWorkflow:               pod.Labels[common.LabelKeyWorkflow],
				common.LabelKeyReportOutputsCompleted: "true",
			},
		},
		NodeResult: wfv1.NodeResult{Outputs: &outputs},
	}
	results := c.argo.ArgoprojV1alpha1().WorkflowTaskResults(namespace)
	if _, err := results.Create(c.ctx, result, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
}

func (c *Cluster) reportExit(t testing.TB, pod *corev1.Pod) {
	t.Helper()
	exitCode, err := strconv.ParseInt(cmp.Or(variable(mainContainer(t, pod), "EXIT_CODE").Value, "0"), 10, 32)
	if err != nil {
		t.Fatalf("EXIT_CODE of pod %s: %v", pod.Name, err)
	}
	pod.Status.Phase = corev1.PodSucceeded
	if exitCode != 0 {
		pod.Status.Phase = corev1.PodFailed
	}
	for _, container := range pod.Spec.Containers {
		ended := &corev1.ContainerStateTerminated{StartedAt: pod.CreationTimestamp, FinishedAt: metav1.Now()}
		if container.Name == common.MainContainerName {
			ended.ExitCode = int32(exitCode)
		}
		status := corev1.ContainerStatus{Name: container.Name, State: corev1.ContainerState{Terminated: ended}}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}
	if _, err := c.kube.CoreV1().Pods(namespace).UpdateStatus(c.ctx, pod, metav1.UpdateOptions{}); err != nil {
		t.Fatal(err)
	}
}

func mainContainer(t testing.TB, pod *corev1.Pod) corev1.Container {
	t.Helper()
	i := slices.IndexFunc(
		pod.Spec.Containers,
		func(c corev1.Container) bool { return c.Name == common.MainContainerName },
	)
	if i < 0 {
		t.Fatalf("pod %s has no main container", pod.Name)
	}
	return pod.Spec.Containers[i]
}

// executorTemplate gives the filled-in template that the controller hands to the executor.
func executorTemplate(t testing.TB, pod *corev1.Pod) wfv1.Template {
	t.Helper()
	var template wfv1.Template
	encoded := variable(pod.Spec.InitContainers[0], common.EnvVarTemplate).Value
	if err := json.Unmarshal([]byte(encoded), &template); err != nil {
		t.Fatalf("%s of pod %s: %v", common.EnvVarTemplate, pod.Name, err)
	}
	return template
}

// variable finds an environment variable. One that is not set has an empty value.
func variable(container corev1.Container, name string) *corev1.EnvVar {
	for i := range container.Env {
		if container.Env[i].Name == name {
			return &container.Env[i]
		}
	}
	return &corev1.EnvVar{}
}
