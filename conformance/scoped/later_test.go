package scoped

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// The files under later/ arrive after the migration. The compiled tree must then give what the stock source would have.
func TestWhatArrivesAfterTheMigration(t *testing.T) {
	t.Parallel()
	all := projects.FromArchive(t, "testdata/later.txtar")
	first := projects.Project{Files: map[string]string{}}
	later := map[string]string{}
	for name, text := range all.Files {
		if name, isLater := strings.CutPrefix(name, "later/"); isLater {
			later[name] = text
		} else {
			first.Files[name] = text
		}
	}
	stock := first.Write(t)
	migrated := first.Write(t)
	if result := program.Run(
		t,
		migrated,
		"",
		"rewrite",
		"--scoped",
		"-w",
	); !strings.Contains(result.Stderr, " 0 skipped") {
		t.Fatal(result.Stderr)
	}
	for name, text := range later {
		for _, dir := range []string{stock, migrated} {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	build := filepath.Join(t.TempDir(), "build")
	if result := program.Run(t, migrated, "", "compile", ".", "-o", build, "-i", "production"); result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	want := projects.Run(t, stock, "-i", "production", projects.Playbook)
	if got := projects.Run(
		t,
		build,
		"-i",
		"production",
		projects.Playbook,
	); len(want) != 5 ||
		!reflect.DeepEqual(got, want) {
		t.Errorf("the stock source gives\n%v\nand the compiled tree\n%v", want, got)
	}
}
