package integrations

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

var root = must(filepath.Abs(program.Root))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q is in:\n%s", part, text)
	}
}

// inherited has the variables that find programs, and that let a build use Go's cache.
var inherited = regexp.MustCompile(`^(PATH=|HOME=|XDG_|C?GO)`)

// run gives a command none of the variables of a CI service that the tests may be running on, and no proxy.
func run(t *testing.T, dir string, variables map[string]string, command ...string) (log string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	for _, variable := range os.Environ() {
		if inherited.MatchString(variable) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file")
	for name, value := range variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	if err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func git(t *testing.T, dir string, arguments ...string) string {
	t.Helper()
	command := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	out, status := run(t, dir, nil, append(command, arguments...)...)
	if status != 0 {
		t.Fatalf("git %q: %s", arguments, out)
	}
	return strings.TrimSpace(out)
}

// folder holds the project. A shell that read its name would split it, expand it or run a command.
const folder = `-ops * $(touch ran) "x" ##[error]y`

// An origin is a repository whose main has moved on since a pull request's branch left it.
type origin struct {
	dir, start, main, head, merge string
}

func newOrigin(t *testing.T) *origin {
	t.Helper()
	o := &origin{dir: t.TempDir()}
	git(t, o.dir, "init", "--quiet", "--initial-branch=main")
	o.start = o.commit(t, map[string]string{
		"hosts.ini":          "[web]\nh1\n",
		"group_vars/web.yml": "port: 80\n",
		"group_vars/all.yml": "workers: 1\n",
		"site.yml": `- hosts: web
  tasks:
    - copy: {dest: /close, content: "{{ port }} {{ workers }}\n::error::from a file\n"}
    - debug: {msg: "{{ ansible_fqdn }}"}
`,
	})
	o.main = o.commit(t, map[string]string{"group_vars/all.yml": "workers: 2\n"})
	git(t, o.dir, "checkout", "--quiet", "--detach", o.start)
	o.commit(t, map[string]string{"group_vars/web.yml": "port: 81\n"})
	o.push(t, map[string]string{"group_vars/web.yml": "port: 8443\n"})
	return o
}

func (o *origin) commit(t *testing.T, files map[string]string) string {
	t.Helper()
	for name, text := range files {
		write(t, filepath.Join(o.dir, folder, name), text)
	}
	git(t, o.dir, "add", "--all")
	git(t, o.dir, "commit", "--quiet", "--message=Edit")
	return git(t, o.dir, "rev-parse", "HEAD")
}

// push adds a commit to the pull request, and merges it anew as the services do.
func (o *origin) push(t *testing.T, files map[string]string) {
	t.Helper()
	o.head = o.commit(t, files)
	git(t, o.dir, "checkout", "--quiet", "--detach", o.main)
	git(t, o.dir, "merge", "--quiet", "--no-ff", "--no-edit", o.head)
	o.merge = git(t, o.dir, "rev-parse", "HEAD")
	git(t, o.dir, "update-ref", "refs/pull/5/merge", o.merge)
	git(t, o.dir, "checkout", "--quiet", "--detach", o.head)
}

// checkout makes a clone that has only one commit. The test fails if a job leaves the file ran in it.
func (o *origin) checkout(t *testing.T, commit string) string {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, "init", "--quiet")
	git(t, dir, "remote", "add", "origin", "file://"+o.dir)
	git(t, dir, "fetch", "--quiet", "--depth=1", "origin", commit)
	git(t, dir, "checkout", "--quiet", "FETCH_HEAD")
	t.Cleanup(func() {
		for _, below := range []string{".", folder} {
			if _, err := os.Stat(filepath.Join(dir, below, "ran")); err == nil {
				t.Error("a shell ran an input")
			}
		}
	})
	return dir
}
