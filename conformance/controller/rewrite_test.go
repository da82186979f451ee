package controller

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	wfv1 "github.com/argoproj/argo-workflows/v4/pkg/apis/workflow/v1alpha1"
	"github.com/google/go-cmp/cmp"

	"github.com/varmigrate/varmigrate/conformance/internal/cluster"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const (
	casesDir = program.Root + "/testdata/cases/argo-workflows"
	ownDir   = "testdata"
)

// ending is how a manifest ends as it is written. Without it, two runs that did nothing would count as the same.
type ending struct {
	phase wfv1.WorkflowPhase
	pods  int
}

var endings = map[string]ending{
	"01-names.yaml":               {wfv1.WorkflowSucceeded, 2},
	"02-when-types.yaml":          {wfv1.WorkflowSucceeded, 7},
	"03-items.yaml":               {wfv1.WorkflowSucceeded, 9},
	"04-mixed-scopes.yaml":        {wfv1.WorkflowSucceeded, 1},
	"05-parent-keys.yaml":         {wfv1.WorkflowSucceeded, 1},
	"06-aggregate.yaml":           {wfv1.WorkflowSucceeded, 5},
	"07-references.yaml":          {wfv1.WorkflowSucceeded, 2},
	"08-late-values.yaml":         {wfv1.WorkflowSucceeded, 3},
	"09-metrics.yaml":             {wfv1.WorkflowSucceeded, 1},
	"10-nesting.yaml":             {wfv1.WorkflowSucceeded, 1},
	"11-dynamic-names.yaml":       {wfv1.WorkflowSucceeded, 1},
	"12-other-fields.yaml":        {wfv1.WorkflowSucceeded, 1},
	"13-indirect.yaml":            {wfv1.WorkflowSucceeded, 2},
	"empty-loop.yaml":             {wfv1.WorkflowSucceeded, 2},
	"empty-loop-dag.yaml":         {wfv1.WorkflowSucceeded, 4},
	"failures-none.yaml":          {wfv1.WorkflowSucceeded, 3},
	"failures-some.yaml":          {wfv1.WorkflowFailed, 5},
	"quoted-outputs.yaml":         {wfv1.WorkflowSucceeded, 16},
	"skipped-output-dag.yaml":     {wfv1.WorkflowSucceeded, 1},
	"skipped-output-default.yaml": {wfv1.WorkflowSucceeded, 2},
	"skipped-output-steps.yaml":   {wfv1.WorkflowRunning, 1},
}

func TestRewriteKeepsPodsAndPhases(t *testing.T) {
	for _, dir := range []string{casesDir, ownDir} {
		paths, err := filepath.Glob(dir + "/*.yaml")
		if err != nil || len(paths) == 0 {
			t.Fatalf("no manifests in %s: %v", dir, err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				original := readFile(t, path)
				before := cluster.Run(t, original)
				checkEnding(t, before, endings[filepath.Base(path)])

				rewritten := rewrite(t, original)
				if rewritten == original {
					t.Error("nothing was rewritten, so the runs prove nothing")
				}
				if difference := cmp.Diff(before, cluster.Run(t, rewritten)); difference != "" {
					t.Errorf("the run differs (-before +after):\n%s\nrewritten manifest:\n%s", difference, rewritten)
				}
			})
		}
	}
}

// checkEnding also holds steps to their names: those named yes-* run, and those named no-* are skipped.
func checkEnding(t *testing.T, outcome cluster.Outcome, want ending) {
	t.Helper()
	if got := (ending{outcome.Phase, len(outcome.Pods)}); got != want {
		t.Errorf("the original ends as %+v, but the table of endings has %+v. %s", got, want, outcome.Message)
	}
	for name, node := range outcome.Nodes {
		mustRun := strings.HasPrefix(node.DisplayName, "yes-")
		mustSkip := strings.HasPrefix(node.DisplayName, "no-")
		if mustRun && node.Phase != wfv1.NodeSucceeded || mustSkip && node.Phase != wfv1.NodeSkipped {
			t.Errorf("in the original, %s is %s", name, node.Phase)
		}
		if pod, hasPod := outcome.Pods[name]; hasPod {
			t.Logf("%s %s: %q", name, node.Phase, pod.Args)
		}
	}
}

func rewrite(t *testing.T, manifest string) string {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "workflow.yaml")
	if err := os.WriteFile(path, []byte(manifest), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, failure := range program.Rewrite(t, dir, "-w").Errors {
		t.Error(failure.Message)
	}
	return readFile(t, path)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
