package lint

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

func savedBaseline(t *testing.T, path, text string) (*baseline, error) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return readBaseline(vfs.Disk(), path)
}

// FuzzBaseline holds that a text is refused by the file's name, or else means the same once it is written again.
func FuzzBaseline(f *testing.F) {
	const entry = `{"file":"a b/é.yml","rule":"syntax","fingerprint":"0123456789abcdef","count":2}`
	for _, seed := range []string{
		"", "\ufeff", "[]", `{"baseline_version": 2}`, "<<<<<<< ours\n", "\ufeff{\"baseline_version\": 1, \"findings\": [\r\n" + entry + ",\r\n" + entry + "]}",
	} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "accepted.json")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := savedBaseline(t, path, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		if second, err := savedBaseline(t, path, first.text()); err != nil || !maps.Equal(first.counts, second.counts) {
			t.Fatalf("%q is written as %q: %v", text, first.text(), err)
		}
	})
}

func TestDamagedBaselineIsPlaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "accepted.json")
	for text, want := range map[string]string{"": ":1:1: ", "{\n\n<<<<<<< ours": ":3:1: ", "\ufeff{\n\n<<<<<<< ours": ":3:1: "} {
		if _, err := savedBaseline(t, path, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
