package lint_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Scoped source compiles to what its original was, so it has the same faults.
func TestScopedSourceHasTheFindingsOfItsOriginal(t *testing.T) {
	for _, rule := range []string{
		"non-boolean-conditional", "top-level-fact", "text-that-was-data", "nothing-where-text-was",
		"data-that-was-text", "omit-in-loop", "tested-undefined", "unstorable-value", "range-as-value",
		"warns-on-undefined", "old-type-name",
	} {
		paths, err := filepath.Glob("testdata/" + rule + ".*txtar")
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s has no inputs: %v", rule, err)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				enterInputOf(t, path)
				before := countFindings(t, rule)
				migrated, err := rewrite.Paths(t.Context(), []string{"."}, rewrite.Options{Scoped: true})
				if err != nil {
					t.Fatal(err)
				}
				for _, change := range migrated.Changes {
					writeInput(t, change.Path, []byte(change.Text))
				}
				if after := countFindings(t, rule); !maps.Equal(before, after) {
					t.Errorf("the original has %v, and scoped source %v", before, after)
				}
			})
		}
	}
}

func enterInputOf(t *testing.T, path string) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, f := range archive.Files {
		if !strings.HasPrefix(f.Name, "want/") {
			writeInput(t, f.Name, f.Data)
		}
	}
}

func writeInput(t *testing.T, path string, text []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
}

// countFindings counts by file and severity, since a migration moves lines.
func countFindings(t *testing.T, rule string) map[string]int {
	t.Helper()
	result, err := lint.Paths(t.Context(), []string{"."}, lint.Options{Only: []string{rule}})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, f := range result.Findings {
		counts[f.File+" "+string(f.Severity)]++
	}
	return counts
}
