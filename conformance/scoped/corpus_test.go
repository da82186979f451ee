package scoped

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var corpus = flag.String("corpus", "", "a checkout of an Ansible project. It is copied, and none of its tasks is run")

type comparison struct {
	Expressions, Same int
	Kinds             map[string]int
	Different         []string
}

func compareTrees(t *testing.T, original, compiled string) comparison {
	t.Helper()
	var c comparison
	cmd := ansible.Command(t, "python3", "-B", "testdata/trees.py", original, compiled)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range c.Different {
		t.Errorf("no compiled text has the tree of %s", text)
	}
	return c
}

// TestKindsOfDifference shows that the project whose output is compared on Ansible has every kind that trees.py
// accepts.
func TestKindsOfDifference(t *testing.T) {
	t.Parallel()
	p := projects.FromArchive(t, "testdata/stock/respelt.txtar")
	dir := p.Write(t)
	migrate(t, dir)
	got := slices.Sorted(maps.Keys(compareTrees(t, p.Write(t), compile(t, dir)).Kinds))
	if want := []string{
		"Accumulation",
		"Facts",
		"Joining",
		"KeyValue",
		"Keywords",
		"Listing",
		"Membership",
		"Spelling",
	}; !slices.Equal(got, want) {
		t.Errorf("it has %v, want %v", got, want)
	}
}

func TestCorpus(t *testing.T) {
	if *corpus == "" {
		t.Skip("needs -corpus")
	}
	dir := filepath.Join(t.TempDir(), "project")
	if err := os.CopyFS(dir, os.DirFS(*corpus)); err != nil {
		t.Fatal(err)
	}
	passing := passSyntaxCheck(t, dir, playbooksIn(t, dir))
	var report struct {
		Sites []struct{ Construct, Status string }
	}
	if err := json.Unmarshal([]byte(migrate(t, dir)), &report); err != nil {
		t.Fatal(err)
	}
	found := map[string]int{}
	rewritten := map[string]int{}
	for _, site := range report.Sites {
		found[site.Construct]++
		if site.Status == "rewritten" {
			rewritten[site.Construct]++
		}
	}
	compiled := compile(t, dir)
	c := compareTrees(t, *corpus, compiled)
	t.Logf(
		"Jinja2 finds %d expressions. By construct, with none for expressions: found %v, rewritten %v",
		c.Expressions,
		found,
		rewritten,
	)
	t.Logf("%d texts have the same tree; the others differ by %v", c.Same, c.Kinds)
	if 100*found[""] < 95*c.Expressions || 100*rewritten[""] < 97*found[""] {
		t.Error("too few are found or rewritten")
	}
	still := passSyntaxCheck(t, compiled, passing)
	t.Logf("%d playbooks pass --syntax-check, and %d of them once compiled", len(passing), len(still))
	if !slices.Equal(still, passing) {
		t.Errorf("%v passed, and now only %v", passing, still)
	}
}

var playStart = regexp.MustCompile(`(?m)^(- |  )(hosts|import_playbook|ansible\.builtin\.import_playbook):`)

func playbooksIn(t *testing.T, dir string) []string {
	t.Helper()
	files := projects.Read(t, dir)
	maps.DeleteFunc(
		files,
		func(path, text string) bool { return filepath.Ext(path) != ".yml" || !playStart.MatchString(text) },
	)
	return slices.Sorted(maps.Keys(files))
}

// passSyntaxCheck leaves the project's ansible.cfg out, so that none of its plugins is loaded from there.
func passSyntaxCheck(t *testing.T, dir string, playbooks []string) []string {
	t.Helper()
	return slices.DeleteFunc(slices.Clone(playbooks), func(playbook string) bool {
		cmd := ansible.Command(t, "ansible-playbook", "--syntax-check", "-i", "localhost,", playbook)
		cmd.Dir = dir
		cmd.Env = append(
			cmd.Env,
			"ANSIBLE_ROLES_PATH="+filepath.Join(dir, "roles"),
			"ANSIBLE_LIBRARY="+filepath.Join(dir, "library"),
		)
		return cmd.Run() != nil
	})
}
