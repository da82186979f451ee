package explain_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
)

// TestRecordedPrecedence asks about x at the task named probe. Each want.json holds what ansible-playbook 2.20.3
// printed there.
func TestRecordedPrecedence(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := unpack(t, path)
			var want struct {
				Host, File string
				Value      any
			}
			decode(t, read(t, "want.json"), &want)
			result, err := explain.Ask(question(t, want.Host))
			if err != nil {
				t.Fatal(err)
			}
			answer := result.Answers[0]
			var got any
			decode(t, answer.Value.String(), &got)
			if answer.Winner == nil || answer.Winner.File != filepath.FromSlash(want.File) ||
				!reflect.DeepEqual(got, want.Value) {
				t.Errorf("got %v from %+v, want %v from %s", got, answer.Winner, want.Value, want.File)
			}
			if needsRun := strings.Contains(string(archive.Comment), "runtime-only"); !answer.Certain && !needsRun {
				t.Errorf("not certain: %v", answer.DependsOn)
			}
		})
	}
}

func question(t *testing.T, host string) explain.Question {
	t.Helper()
	q := explain.Question{Ref: "x", Playbook: "site.yml", Host: host, Task: "probe"}
	q.Inventories = []string{"inventory"}
	text, _ := os.ReadFile("args") // most cases have none
	args := strings.Split(strings.TrimSpace(string(text)), "\n")
	for i := 0; i+1 < len(args); i += 2 {
		if args[i] == "-i" {
			q.Inventories = append(q.Inventories, args[i+1])
		} else {
			q.ExtraVars = append(q.ExtraVars, args[i+1])
		}
	}
	return q
}

func unpack(t *testing.T, path string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	t.Chdir(t.TempDir())
	if err == nil {
		err = os.CopyFS(".", files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}
