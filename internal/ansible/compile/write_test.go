package compile

import (
	"os"
	"path/filepath"
	"testing"
)

// A link without a target cannot be made, which ends the writing between two files, as a signal would.
func TestACompileThatWasCutOffDoesNotBlockTheNext(t *testing.T) {
	out := t.TempDir()
	write := func(text string, cutOff bool) error {
		entries := map[string]entry{"a": {mode: 0o644, text: text}, "z": {mode: 0o600, text: text, stamp: pastStamp()}}
		if cutOff {
			entries["m"] = entry{mode: os.ModeSymlink}
		}
		folder, err := inspectOutput(out, entries)
		if err != nil {
			t.Fatalf("writing %s: %v", text, err)
		}
		return folder.replaceWith(entries)
	}
	for _, text := range []string{"first", "second"} {
		if err := os.WriteFile(filepath.Join(out, partialFile), []byte("half"), 0o600); err != nil {
			t.Fatal(err)
		}
		if write("cut off before the "+text, true) == nil {
			t.Fatal("the writing was not cut off")
		}
		if err := write(text, false); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"a", "z"} {
			if got, err := os.ReadFile(filepath.Join(out, name)); string(got) != text {
				t.Errorf("%s holds %q, want %q: %v", name, got, text, err)
			}
		}
	}
}
