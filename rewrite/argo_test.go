package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const workflowHead = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  templates:\n  - name: main\n"

// sitesOf writes files into a new repository, and gives the sites of one of them.
func sitesOf(t *testing.T, path string, files map[string]string) []Site {
	t.Helper()
	t.Chdir(t.TempDir())
	files[".git/HEAD"] = "ref: refs/heads/main\n"
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	result, err := Paths(t.Context(), []string{path}, Options{})
	if err != nil || len(result.Errors) > 0 || len(result.Sites) == 0 {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result.Sites
}

func TestTagsStaySimpleAmongHundredsOfSteps(t *testing.T) {
	const call = `template: x, arguments: {parameters: [{name: p, value: "{{workflow.name}}"}]}`
	sequence := func(i int) string { return fmt.Sprintf("[{name: s%d, %s}]", i, call) }
	chain := func(i int) string { return fmt.Sprintf("{name: s%d, depends: s%d, %s}", i, i-1, call) }
	parallel := func(i int) string { return fmt.Sprintf("{name: s%d, %s}", i, call) }
	for _, test := range []struct {
		name, layout string
		step         func(int) string
		count        int
		want         Status
	}{
		{"a long sequence", "steps: [%s]", sequence, 300, Skipped},
		{"a short sequence", "steps: [%s]", sequence, 50, Rewritten},
		{"one parallel group", "steps: [[%s]]", parallel, 300, Rewritten},
		{"a chain of tasks", "dag: {tasks: [%s]}", chain, 300, Skipped},
		{"independent tasks", "dag: {tasks: [%s]}", parallel, 300, Rewritten},
	} {
		var steps []string
		for i := range test.count {
			steps = append(steps, test.step(i+1))
		}
		text := workflowHead + "    " + fmt.Sprintf(test.layout, strings.Join(steps, ",\n      ")) + "\n"
		for _, site := range sitesOf(t, ".", map[string]string{"w.yaml": text}) {
			if site.Status != test.want {
				t.Fatalf("%s: got %+v, want it %s", test.name, site, test.want)
			}
		}
	}
}

func TestAPatchCountsWhenOnlyTheWorkflowIsNamed(t *testing.T) {
	sites := sitesOf(t, "base/w.yaml", map[string]string{
		"base/w.yaml":             workflowHead + `    container: {image: "{{workflow.name}}"}` + "\n",
		"base/kustomization.yaml": "resources: [w.yaml]\n",
		"prod/Kustomization":      `{resources: [../base], images: [{name: "{{workflow.name}}", newName: tools}]}`,
	})
	if sites[0].Status != Skipped || !strings.Contains(sites[0].Reason, "Kustomization") {
		t.Errorf("got %+v", sites[0])
	}
}
