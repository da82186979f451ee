// Package cluster runs the controller of Argo Workflows on a Kubernetes cluster that exists only in memory.
//
// Nothing here opens a socket. The clients are fakes, the metrics server is never started, there is no
// archive, and the worker that would signal containers is not run.
package cluster

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	argofake "github.com/argoproj/argo-workflows/v4/pkg/client/clientset/versioned/fake"
	"github.com/argoproj/argo-workflows/v4/util/logging"
	"github.com/argoproj/argo-workflows/v4/workflow/controller"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kubefake "k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/rest"
	kubetesting "k8s.io/client-go/testing"
)

const (
	namespace  = "argo"
	configName = "workflow-controller-configmap"

	// The controller only writes the repository's place into pods.
	config = `
metricsConfig: {enabled: false}
artifactRepository:
  s3: {endpoint: artifacts.invalid, bucket: artifacts}
`

	// startupTime lets the controller begin to watch. A fake watch does not replay what happened before it.
	startupTime = time.Second
)

// ErrNoRegistry fails a step whose container has no command, which the controller would ask a registry for.
var ErrNoRegistry = errors.New("this cluster has no image registry")

// Cluster is one namespace with a running controller.
type Cluster struct {
	ctx         context.Context
	stop        context.CancelFunc
	kube        *kubefake.Clientset
	argo        *argofake.Clientset
	lastVersion atomic.Int64
	saved       chan struct{} // closed by the first update of a workflow
}

// Start starts a controller on the real clock, with no kubelet. It is for benchmarks; tests call [Run].
func Start(t testing.TB) *Cluster {
	t.Helper()
	setEnvironment(t)
	settings := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: configName},
		Data:       map[string]string{"config": config},
	}
	c := &Cluster{
		kube:  kubefake.NewSimpleClientset(settings),
		argo:  argofake.NewSimpleClientset(),
		saved: make(chan struct{}),
	}
	c.ctx, c.stop = context.WithCancel(withSilentLogger(t.Context()))
	c.kube.PrependReactor("*", "*", c.stampObject)
	c.argo.PrependReactor("*", "*", c.stampObject)
	signalSave := sync.OnceFunc(func() { close(c.saved) })
	c.argo.PrependReactor("update", "workflows", func(kubetesting.Action) (handled bool, _ runtime.Object, _ error) {
		signalSave()
		return false, nil, nil
	})
	c.kube.PrependReactor("create", "selfsubjectaccessreviews", allowAccess)
	c.kube.PrependReactor("get", "serviceaccounts", refuseRegistryLogin)

	api := &rest.Config{Host: "cluster.invalid", Transport: dynamicAPI{c.argo.Tracker()}}
	const executorImage, pullPolicy, logFormat, plugins = "argoexec", "Never", "text", false
	argoController, err := controller.NewWorkflowController(
		c.ctx, api, c.kube, c.argo, namespace, namespace, executorImage, pullPolicy, logFormat, configName, plugins)
	if err != nil {
		t.Fatal(err)
	}
	const workflowWorkers, ttlWorkers, podCleanupWorkers, cronWorkers, archiveWorkers = 1, 0, 0, 0, 0
	go argoController.Run(c.ctx, workflowWorkers, ttlWorkers, podCleanupWorkers, cronWorkers, archiveWorkers)
	time.Sleep(startupTime)
	return c
}

// Stop tells the controller to end.
func (c *Cluster) Stop() {
	c.stop()
}

// Submit creates the workflow.
func (c *Cluster) Submit(t testing.TB, workflow *wfv1.Workflow) {
	t.Helper()
	workflow.Namespace = namespace
	if _, err := c.argo.ArgoprojV1alpha1().Workflows(
		namespace,
	).Create(
		c.ctx,
		workflow,
		metav1.CreateOptions{},
	); err != nil {
		t.Fatal(err)
	}
}

// AwaitSave waits until the controller has saved a workflow for the first time, which ends its first pass.
func (c *Cluster) AwaitSave(t testing.TB) {
	t.Helper()
	select {
	case <-c.saved:
	case <-time.After(5 * time.Minute):
		t.Fatal("the controller saved no workflow")
	}
}

// Workflow gives the named workflow as the controller last saved it.
func (c *Cluster) Workflow(t testing.TB, name string) *wfv1.Workflow {
	t.Helper()
	workflow, err := c.argo.ArgoprojV1alpha1().Workflows(namespace).Get(c.ctx, name, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return workflow
}

// Pods gives all pods that the controller has made.
func (c *Cluster) Pods(t testing.TB) []corev1.Pod {
	t.Helper()
	pods, err := c.kube.CoreV1().Pods(namespace).List(c.ctx, metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return pods.Items
}

func setEnvironment(t testing.TB) {
	// With either of these set, even to nothing, the controller sends metrics out.
	for _, name := range []string{"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT"} {
		t.Setenv(name, "") // restores the variable after the test
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
	// A fake watch ignores selectors, so each new ConfigMap would be taken for a change of the settings.
	t.Setenv("WATCH_CONTROLLER_SEMAPHORE_CONFIGMAPS", "false")
}

// withSilentLogger adds the logger without which Argo's packages panic.
func withSilentLogger(ctx context.Context) context.Context {
	return logging.WithLogger(ctx, logging.NewSlogLoggerCustom(logging.Error, logging.Text, io.Discard))
}

// stampObject fills in what an API server would. The controller ignores an update that keeps its version.
func (c *Cluster) stampObject(action kubetesting.Action) (handled bool, _ runtime.Object, _ error) {
	write, isWrite := action.(interface{ GetObject() runtime.Object })
	if !isWrite {
		return false, nil, nil
	}
	if object, hasMetadata := write.GetObject().(metav1.Object); hasMetadata {
		object.SetResourceVersion(strconv.FormatInt(c.lastVersion.Add(1), 10))
		if action.GetVerb() == "create" {
			object.SetUID(types.UID("uid-" + object.GetName()))
			object.SetCreationTimestamp(metav1.Now())
		}
	}
	return false, nil, nil
}

func allowAccess(kubetesting.Action) (handled bool, _ runtime.Object, _ error) {
	allowed := authorizationv1.SubjectAccessReviewStatus{Allowed: true}
	return true, &authorizationv1.SelfSubjectAccessReview{Status: allowed}, nil
}

// refuseRegistryLogin ends an image lookup at its first step, which reads the service account's pull secrets.
func refuseRegistryLogin(kubetesting.Action) (handled bool, _ runtime.Object, _ error) {
	return true, nil, ErrNoRegistry
}
