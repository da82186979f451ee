package gittree_test

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/gittree"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

const history = `
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
commit() { git add -A && git -c user.name=a -c user.email=a@example.org commit -qm "$1"; }
echo outside >outside.yml
git init -q top && cd top
git init -q sub && (cd sub && echo old >role.yml && commit first)
echo 'private*' >.gitignore
echo 'sealed.yml filter=scramble' >.gitattributes
mkdir gone
for name in changed.yml gone/a.yml sealed.yml; do echo old >$name; done
ln -s changed.yml link.yml
ln -s ../outside.yml out.yml
commit first
(cd sub && echo new >role.yml && commit second)
rm -r gone .gitattributes
for name in changed.yml added.yml named.yml private.yml; do echo new >$name; done
`

func run(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func openHead(t *testing.T) (revision *gittree.Revision, top string) {
	t.Helper()
	dir := vfs.Disk().Real(t.TempDir())
	run(t, dir, history)
	top = filepath.Join(dir, "top")
	revision, err := gittree.Open(t.Context(), top, "HEAD", []string{filepath.Join(top, "named.yml")})
	if err != nil {
		t.Fatal(err)
	}
	return revision, top
}

func TestARevisionIsReadInPlace(t *testing.T) {
	revision, top := openHead(t)
	for name, want := range map[string]string{
		"changed.yml":  "old\n",
		"gone/a.yml":   "old\n",
		"link.yml":     "old\n",
		"sub/role.yml": "old\n",
		"out.yml":      "outside\n",
		"private.yml":  "new\n",
		"named.yml":    "new\n",
	} {
		if file, err := revision.Files.Read(filepath.Join(top, name)); err != nil || file.Text != want {
			t.Errorf("%s gives %v and %v, want %q", name, file, err, want)
		}
	}
	if _, err := revision.Files.Read(filepath.Join(top, "added.yml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file that is newer than the revision gives %v", err)
	}
	if ignored, err := revision.Files.Ignored(top); len(ignored) != 1 || !ignored[filepath.Join(top, "private.yml")] {
		t.Errorf("ignored: %v, %v", ignored, err)
	}
	filtered, err := revision.Files.Filters(top)
	if sealed := filtered[filepath.Join(top, "sealed.yml")]; len(filtered) != 1 || sealed.Filter != "scramble" {
		t.Errorf("filtered: %v, %v", filtered, err)
	}
	if err := revision.Close(); err != nil {
		t.Error(err)
	}
}

func TestAFileThatGitLacksFailsTheWholeReading(t *testing.T) {
	revision, top := openHead(t)
	run(t, top, `rm -f .git/objects/$(git rev-parse HEAD:changed.yml | sed 's|..|&/|')`)
	if _, err := revision.Files.Read(filepath.Join(top, "changed.yml")); err == nil {
		t.Error("the file was read")
	}
	if err := revision.Close(); err == nil || !strings.Contains(err.Error(), "changed.yml cannot be read from git") {
		t.Errorf("closing gives %v", err)
	}
}
