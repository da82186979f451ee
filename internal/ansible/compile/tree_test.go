package compile

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/ansible"
)

func TestNothingIsWrittenThroughALinkToTheSource(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and modes")
	}
	root := t.TempDir()
	out := t.TempDir()
	private := filepath.Join(root, "credentials", "db")
	err := os.CopyFS(root, fstest.MapFS{
		".gitignore":         {Data: []byte("credentials/\n")},
		".varmigrate.yaml":   {Data: []byte("state: [credentials/later/keys]\n")},
		"credentials/db/old": {Data: []byte("x\n")},
		"site.yml": {
			Data: []byte(
				"- hosts: all\n  tasks:\n    - debug: {msg: \"{{ lookup('password', 'credentials/db/new/root') }}\"}\n",
			),
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(private, 0o700); err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(root, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if written, err := Project(
		project,
	).Write(
		out,
		ansible.Options{},
	); err != nil || len(written.Linked) != 1 ||
		written.Linked[0] != "credentials" {
		t.Fatalf("linked %v: %v", written.Linked, err)
	}
	if info, err := os.Stat(private); err != nil {
		t.Error(err)
	} else if mode := info.Mode().Perm(); mode != 0o700 {
		t.Errorf("the source's private folder now has the mode %o", mode)
	}
	if exists(filepath.Join(root, "credentials", "later")) {
		t.Error("a folder was made in the source")
	}
}
