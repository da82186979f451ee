package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
)

// FuzzDecode reads a text beside the snapshot of an inventory. It is refused with its place, or can be used and written
// again, as an update of other paths does.
func FuzzDecode(f *testing.F) {
	const stored = "../../../golden/testdata/format-1"
	hosts, err := os.ReadFile(filepath.Join(stored, "hosts.ini.txtar"))
	if err != nil {
		f.Fatal(err)
	}
	paths, _ := filepath.Glob(stored + "/*.txtar")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		state, err := decode(map[string]string{"hosts": string(hosts), "other": text})
		if err != nil {
			if placed, ok := errors.AsType[*source.Error](err); !ok || placed.Path == "" {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		for _, target := range state.Targets {
			for _, value := range target.Values {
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
