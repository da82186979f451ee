package lint

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

// preCommitVariable names the program. Without it, the pre-commit on PATH is used.
const preCommitVariable = "VARMIGRATE_PRE_COMMIT"

type repository struct {
	t   *testing.T
	dir string
	env []string
}

func (r repository) try(name string, args ...string) (string, error) {
	cmd := exec.CommandContext(r.t.Context(), name, args...)
	cmd.Dir = r.dir
	cmd.Env = r.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (r repository) run(name string, args ...string) string {
	r.t.Helper()
	out, err := r.try(name, args...)
	if err != nil {
		r.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(out)
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir(), os.Environ()}
	// pre-commit gives Go a GOPATH of its own, which would fetch every module again.
	r.env = append(
		r.env,
		"GOMODCACHE="+r.run("go", "env", "GOMODCACHE"),
		"PRE_COMMIT_HOME="+t.TempDir(),
		"GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test",
		"GIT_AUTHOR_EMAIL=test@example.org",
		"GIT_COMMITTER_NAME=test",
		"GIT_COMMITTER_EMAIL=test@example.org",
	)
	r.run("git", "init", "--quiet")
	return r
}

func (r repository) commit(name, text string) (string, error) {
	write(r.t, r.dir, name, text)
	r.run("git", "add", "--all")
	return r.try("git", "commit", "--message", name)
}

const workflow = `apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  templates:
    - container: {image: alpine, args: ["{{workflow.name}}"]}
`

func TestHooks(t *testing.T) {
	t.Parallel()
	hooks := newRepository(t)
	user := newRepository(t)
	root, _ := filepath.Abs(program.Root)
	hooks.run("git", "--work-tree", root, "add", "--all")
	hooks.run("git", "commit", "--quiet", "--message", "The work tree")
	configure := func(ids string) {
		t.Helper()
		if out, err := user.commit(
			".pre-commit-config.yaml",
			"repos:\n- {repo: '"+hooks.dir+"', rev: '"+hooks.run("git", "rev-parse", "HEAD")+"', hooks: ["+ids+"]}\n",
		); err != nil {
			t.Fatalf("a commit with no finding is stopped: %v\n%s", err, out)
		}
	}
	expect := func(name, text, stoppedBy string) {
		t.Helper()
		if out, err := user.commit(name, text); (err != nil) != (stoppedBy != "") || !strings.Contains(out, stoppedBy) {
			t.Fatalf("committing %s: %v, want %q\n%s", name, err, stoppedBy, out)
		}
	}
	const old, fixed = "- hosts: all\n  tasks: [{ping: , when: ansible_fips}]\n", "- hosts: all\n  tasks: [{ping: , when: \"ansible_facts['fips']\"}]\n"

	user.run(cmp.Or(os.Getenv(preCommitVariable), "pre-commit"), "install")
	configure("{id: varmigrate-lint}, {id: varmigrate-rewrite-check}")
	expect("site.yml", old, "[top-level-fact]")
	expect("site.yml", fixed, "")
	expect("workflow.yaml", workflow, "+    - container")
	expect("workflow.yaml", strings.Replace(workflow, "{{", "{{=", 1), "")

	configure("{id: varmigrate-lint-fix}")
	expect("other.yml", old, "files were modified by this hook")
	if text, _ := os.ReadFile(filepath.Join(user.dir, "other.yml")); string(text) != fixed {
		t.Errorf("the hook left\n%s", text)
	}
	expect("other.yml", fixed, "")

	write(t, user.dir, "vars.yml", "- {hosts: all, vars: {port: 80}}\n")
	user.run(program.Path(), "golden", "update", user.dir)
	configure("{id: varmigrate-golden-check}")
	expect("vars.yml", "- {hosts: all, vars: {port: 81}}\n", "port: 80 -> 81")
}
