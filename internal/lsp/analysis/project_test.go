package analysis

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/lint"
)

const (
	webTasks    = "roles/web/tasks/main.yml"
	webDefaults = "roles/web/defaults/main.yml"
	webTemplate = "roles/web/templates/web.conf.j2"
)

// must stops a test at an error that it does not expect.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// enter writes an archive to a new working directory, and returns its texts by path.
func enter(t *testing.T, archive string) map[string]string {
	t.Helper()
	parsed := must(txtar.ParseFile(archive))
	t.Chdir(t.TempDir())
	files := map[string]string{}
	for _, file := range parsed.Files {
		files[file.Name] = string(file.Data)
		save(t, file.Name, string(file.Data))
	}
	return files
}

// coldLint lints the working directory with some texts over it, and shares nothing with any other run.
func coldLint(t *testing.T, open texts) (*workspace.Workspace, map[string][]lint.Finding) {
	t.Helper()
	paths := []string{"."}
	found := must(workspace.Load(t.Context(), paths, workspace.Options{Go: true, Places: true, Overlay: open}))
	result := must(lint.Paths(check.WithShared(t.Context(), &check.Shared{Workspace: found}), paths, lint.Options{}))
	byPath := map[string][]lint.Finding{}
	for _, finding := range result.Findings {
		byPath[filepath.ToSlash(finding.File)] = append(byPath[filepath.ToSlash(finding.File)], finding)
	}
	return found, byPath
}

func spelt(findings []lint.Finding) string {
	text := ""
	for _, finding := range findings {
		text += string(must(json.Marshal(finding))) + "\n"
	}
	return text
}

func plain(findings []Finding) []lint.Finding {
	var all []lint.Finding
	for _, finding := range findings {
		all = append(all, finding.Finding)
	}
	return all
}
