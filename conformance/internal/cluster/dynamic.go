package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	kubetesting "k8s.io/client-go/testing"
)

// dynamicAPI answers the controller's dynamic client from the fake's store. The controller makes that client
// itself, so the transport is the only place for a fake. It only lists and watches.
type dynamicAPI struct {
	store kubetesting.ObjectTracker
}

var kindOfResource = map[string]string{
	"workflows":                "Workflow",
	"workflowtemplates":        "WorkflowTemplate",
	"clusterworkflowtemplates": "ClusterWorkflowTemplate",
	"cronworkflows":            "CronWorkflow",
}

func (api dynamicAPI) RoundTrip(request *http.Request) (*http.Response, error) {
	resource := wfv1.SchemeGroupVersion.WithResource(path.Base(request.URL.Path))
	kindName, known := kindOfResource[resource.Resource]
	if !known || request.Method != http.MethodGet {
		return nil, fmt.Errorf("the fake cluster does not serve %s %s", request.Method, request.URL.Path)
	}
	kind := wfv1.SchemeGroupVersion.WithKind(kindName)
	var body io.ReadCloser
	var err error
	if request.URL.Query().Get("watch") == "true" {
		body, err = api.watch(request, resource, kind)
	} else {
		body, err = api.list(resource, kind)
	}
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: body}, nil
}

func (api dynamicAPI) list(resource schema.GroupVersionResource, kind schema.GroupVersionKind) (io.ReadCloser, error) {
	list, err := api.store.List(resource, kind, "")
	if err != nil {
		return nil, err
	}
	list.GetObjectKind().SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	encoded, err := json.Marshal(list)
	return io.NopCloser(bytes.NewReader(encoded)), err
}

func (api dynamicAPI) watch(
	request *http.Request, resource schema.GroupVersionResource, kind schema.GroupVersionKind,
) (io.ReadCloser, error) {
	watcher, err := api.store.Watch(resource, "")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(request.Context(), watcher.Stop)
	reader, writer := io.Pipe()
	go func() {
		defer watcher.Stop()
		encoder := json.NewEncoder(writer)
		for event := range watcher.ResultChan() {
			object := event.Object.DeepCopyObject()
			object.GetObjectKind().SetGroupVersionKind(kind)
			if err := encoder.Encode(watchEvent{Type: event.Type, Object: object}); err != nil {
				break
			}
		}
		_ = writer.Close() // always nil for a pipe
	}()
	return reader, nil
}

type watchEvent struct {
	Type   watch.EventType `json:"type"`
	Object runtime.Object  `json:"object"`
}
