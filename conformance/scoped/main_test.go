package scoped

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

func succeed(t *testing.T, dir string, args ...string) program.Result {
	t.Helper()
	result := program.Run(t, dir, "", args...)
	if result.Status != 0 {
		t.Fatalf("%q exits %d:\n%s%s", args, result.Status, result.Stdout, result.Stderr)
	}
	return result
}

// migrate rewrites a project in place, and demands that a second run changes nothing. It returns the first run's JSON.
func migrate(t *testing.T, dir string, args ...string) string {
	t.Helper()
	report := succeed(t, dir, append([]string{"rewrite", "--scoped", "-w", "--format=json"}, args...)...).Stdout
	succeed(t, dir, append([]string{"rewrite", "--check"}, args...)...)
	return report
}

func compile(t *testing.T, dir string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "compiled")
	succeed(t, dir, "compile", ".", "-o", out)
	return out
}

func requireSame(t *testing.T, got, want map[string]string) {
	t.Helper()
	if len(want) == 0 || !slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		t.Errorf("the files are %v, want %v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
	for name, text := range want {
		if got[name] != text {
			t.Errorf("%s is\n%s\nwant\n%s", name, got[name], text)
		}
	}
}

func eachArchive(t *testing.T, folder string, test func(*testing.T, projects.Project)) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/" + folder + "/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, projects.FromArchive(t, path))
		})
	}
}
