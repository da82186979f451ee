package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
)

// FuzzDecode reads a text beside the snapshots of an inventory and a playbook. It is refused with its place, or can be
// used and written again, as an update of other paths does.
func FuzzDecode(f *testing.F) {
	const stored = "../../../golden/testdata"
	hosts, err := os.ReadFile(filepath.Join(stored, "format-2", "hosts.ini.txtar"))
	if err != nil {
		f.Fatal(err)
	}
	book, err := os.ReadFile(filepath.Join(stored, "format-2", "site.yml.txtar"))
	if err != nil {
		f.Fatal(err)
	}
	paths, _ := filepath.Glob(stored + "/format-*/*.txtar")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		state, err := decode(map[string]string{"hosts": string(hosts), "book": string(book), "other": text})
		if err != nil {
			if placed, ok := errors.AsType[*source.Error](err); !ok || placed.Path == "" {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		for _, target := range state.Targets {
			rows := target.Values
			for _, play := range target.Plays {
				for _, part := range play.Parts {
					for _, task := range part.Tasks {
						rows = append(rows, task.Rows...)
					}
				}
			}
			for _, value := range rows {
				Variable(value.Name)
				for host := range value.Hosts.All() {
					target.Fill(value.Text, host)
				}
				Pick(target.Plays, value.Plays)
			}
		}
		state.encode()
	})
}
