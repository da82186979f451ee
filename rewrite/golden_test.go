package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden/goldentest"
)

// rewriteTwice rewrites a folder twice. It gives the lines that changed and the sites that were skipped.
// A file named options may hold --unsafe.
func rewriteTwice(t *testing.T, dir string) map[string]string {
	t.Chdir(dir)
	flags, _ := os.ReadFile("options")
	options := Options{Unsafe: strings.Contains(string(flags), "--unsafe")}
	result, err := Paths(t.Context(), []string{"."}, options)
	if err != nil {
		t.Fatal(err)
	}
	var changed, skipped strings.Builder
	for _, change := range result.Changes {
		for line := range strings.Lines(change.Diff()) {
			if line[0] == '+' && !strings.HasPrefix(line, "+++") {
				changed.WriteString(strings.TrimSpace(line[1:]) + "\n")
			}
		}
		if err := change.Write(); err != nil {
			t.Fatal(err)
		}
	}
	for _, site := range result.Sites {
		if site.Status == Skipped {
			fmt.Fprintf(
				&skipped,
				"%s:%d: %s\n\t%s\n",
				site.File,
				site.Line,
				strings.Join(strings.Fields(site.Before), " "),
				site.Reason,
			)
		}
	}
	for _, failure := range result.Errors {
		fmt.Fprintln(&skipped, failure)
	}
	again, err := Paths(t.Context(), []string{"."}, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range again.Changes {
		t.Errorf("a second run makes a change:\n%s", change.Diff())
	}
	return map[string]string{"changed": changed.String(), "skipped": skipped.String()}
}

func TestPasses(t *testing.T) { goldentest.Run(t, "testdata/*/*.txtar", rewriteTwice) }

func TestArgoCaseManifests(t *testing.T) {
	manifests, err := filepath.Abs("../testdata/cases/argo-workflows")
	if err != nil {
		t.Fatal(err)
	}
	goldentest.Run(t, "testdata/argo-cases.txtar", func(t *testing.T, dir string) map[string]string {
		if err := os.CopyFS(dir, os.DirFS(manifests)); err != nil {
			t.Fatal(err)
		}
		return rewriteTwice(t, dir)
	})
}
