package hiera

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

func openArchive(t *testing.T, archive *txtar.Archive) *Node {
	t.Helper()
	files, err := txtar.FS(archive)
	t.Chdir(t.TempDir())
	if err != nil || os.CopyFS(".", files) != nil {
		t.Fatalf("the archive cannot be unpacked: %v", err)
	}
	node, err := Open(varfile.NewLoader(nil), ConfigName, Options{Facts: "facts.json"})
	if err != nil {
		t.Fatal(err)
	}
	return node
}

// TestRecordedCases compares with what Puppet gave, down to the order of keys.
func TestRecordedCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			node := openArchive(t, archive)
			var want struct {
				Key   string
				Value json.RawMessage
			}
			if err := json.Unmarshal([]byte(node.loader.Load("want.json").Text), &want); err != nil {
				t.Fatal(err)
			}
			answer := node.Lookup(want.Key, nil)
			got, _ := json.Marshal(answer.Value)
			wanted, _ := json.Marshal(want.Value)
			if answer.Value == nil || !answer.Certain() || string(got) != string(wanted) {
				t.Errorf("got %s (%v, %v), want %s", got, answer.Err, answer.Doubts, wanted)
			}
		})
	}
}
