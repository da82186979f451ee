package lint

import (
	"cmp"
	"encoding/json"
	"os"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// TestLoadedAgreesWithPaths lints each workspace twice, since other commands share it and it must be left as it was.
func TestLoadedAgreesWithPaths(t *testing.T) {
	for _, rule := range Rules() {
		t.Run(rule.Name, func(t *testing.T) {
			dir := t.TempDir()
			files, err := txtar.FS(txtar.Parse([]byte(rule.Example)))
			if err != nil {
				t.Fatal(err)
			}
			if err := os.CopyFS(dir, files); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			paths := []string{"."}
			options := Options{Only: []string{rule.Name}}
			want := mustLint(t, paths, options)
			if len(want.Findings) == 0 {
				t.Fatal("the example has no finding")
			}
			found, err := workspace.Load(t.Context(), paths, workspace.Options{Go: true, Places: true})
			if err != nil {
				t.Fatal(err)
			}
			for range 2 {
				got, err := Paths(check.WithShared(t.Context(), &check.Shared{Workspace: found}), paths, options)
				gotJSON, gotErr := json.Marshal(got)
				wantJSON, wantErr := json.Marshal(want)
				if err := cmp.Or(err, gotErr, wantErr); err != nil {
					t.Fatal(err)
				}
				if string(gotJSON) != string(wantJSON) {
					t.Errorf("got  %s\nwant %s", gotJSON, wantJSON)
				}
			}
		})
	}
}
