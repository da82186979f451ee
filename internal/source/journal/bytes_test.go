//go:build unix

package journal

import (
	"path/filepath"
	"testing"
)

func TestUndoKeepsBytesThatAreNotUTF8(t *testing.T) {
	const before, after = "caf\xe9 {{ a }}\n", "caf\xe9 {{= Host.a }}\n"
	root := realTempDir(t)
	template := filepath.Join(root, "a.j2")
	write(t, template, after)
	write(t, filepath.Join(root, "b.yml"), oldText)
	j, err := Begin(root, []Change{{"a.j2", before, after}, {"b.yml", oldText, newText}})
	must(t, err)
	must(t, j.Next())
	j.Keep()

	outcome, err := Recover(filepath.Join(root, Folder))
	if err != nil || outcome != Undone || read(template) != before {
		t.Errorf("got %q, %v and the text %q", outcome, err, read(template))
	}
}
