package lint

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden/goldentest"
)

var annotation = regexp.MustCompile(`\{?# want (\w+(?: fix)?)( \+?#\})?$`)

func annotated(t *testing.T) (want []string) {
	t.Helper()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		for i, line := range strings.Split(string(text), "\n") {
			if match := annotation.FindStringSubmatch(line); match != nil {
				want = append(want, fmt.Sprintf("%s:%d %s", path, i+1, match[1]))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return want
}

func mustLint(t *testing.T, paths []string, options Options) *Result {
	t.Helper()
	result, err := Paths(t.Context(), paths, options)
	if err != nil || len(result.Errors) > 0 {
		t.Fatal(err, result)
	}
	return result
}

// TestRules runs the rule that an archive is named for. A line must have a finding if it ends in "# want SEVERITY
// [fix]", and else none.
// The outputs are the messages and the fixed lines. A file named paths may say what to lint.
func TestRules(t *testing.T) {
	for _, rule := range Rules() {
		goldentest.Run(t, "testdata/"+rule.Name+".*txtar", func(t *testing.T, dir string) map[string]string {
			t.Chdir(dir)
			paths := []string{"."}
			options := Options{Only: []string{rule.Name}}
			if listed, err := os.ReadFile("paths"); err == nil {
				paths = strings.Fields(string(listed))
			}
			var messages, fixed strings.Builder
			want := annotated(t)
			for _, f := range mustLint(t, paths, options).Findings {
				got := fmt.Sprintf("%s:%d %s%s", f.File, f.Line, f.Severity, map[bool]string{true: " fix"}[f.Fixable])
				if at := slices.Index(want, got); at >= 0 {
					want = slices.Delete(want, at, at+1)
				} else {
					t.Errorf("unwanted: %s: %s", got, f.Message)
				}
				fmt.Fprintf(&messages, "%s:%d:%d: %s\n", f.File, f.Line, f.Column, f.Message)
				for _, other := range f.Related {
					fmt.Fprintf(&messages, "\t%s:%d: %s\n", other.File, other.Line, other.Message)
				}
			}
			if len(want) > 0 {
				t.Errorf("missing: %q", want)
			}
			options.Fix = true
			for _, change := range mustLint(t, paths, options).Changes {
				for line := range strings.Lines(change.Diff()) {
					if line[0] == '+' && !strings.HasPrefix(line, "+++") {
						fixed.WriteString(strings.TrimSpace(annotation.ReplaceAllString(strings.TrimSpace(line[1:]), "")) + "\n")
					}
				}
				if err := change.Write(); err != nil {
					t.Fatal(err)
				}
			}
			again := mustLint(t, paths, options)
			if len(again.Changes) > 0 || slices.ContainsFunc(again.Findings, func(f Finding) bool { return f.Fixable }) {
				t.Errorf("a second run has more to fix: %v", again.Findings)
			}
			return map[string]string{"messages": messages.String(), "fixed": fixed.String()}
		})
	}
}
