package variables

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// unlisted returns the entries of Ansible's lists that our tables lack, one a line.
func unlisted(t *testing.T, lists []byte) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "run", "./internal/tools/unlisted")
	cmd.Dir = "../.."
	cmd.Stdin = bytes.NewReader(lists)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestEveryKeywordOptionAndSettingIsInATable(t *testing.T) {
	t.Parallel()
	for _, release := range []ansible.Release{ansible.Old, ansible.FirstNative, ansible.Current} {
		lists, err := release.Command(t, "python3", "testdata/lists.py").Output()
		if err != nil || !bytes.Contains(lists, []byte(`"delegate_facts"`)) {
			t.Fatalf("asking %s for its lists: %v\n%s", release.Series, err, lists)
		}
		if missing := unlisted(t, lists); missing != "" {
			t.Errorf("no table has these of %s:\n%s", release.Series, missing)
		}
	}
	const invented = `{"keywords": {"task": ["a"]}, "options": {"fail": ["b"]}, "settings": {"C": ["ANSIBLE_C"]}}`
	if got := unlisted(t, []byte(invented)); got != "task: a\nfail: b\nsetting: C\n" {
		t.Errorf("of three invented entries, these are reported:\n%s", got)
	}
}

// A probe's name is its variable's, and ends in _open if the answer need not be certain.
func TestKeywordsThatChangeValues(t *testing.T) {
	t.Parallel()
	dir := projects.FromArchive(t, "testdata/keywords.txtar").Write(t)
	var followed, open tally
	for _, q := range questions(projects.Run(t, dir, "-i", "h1,h2", "site.yml")) {
		count := &followed
		if strings.HasSuffix(q.probe, "_open") {
			count = &open
		}
		count.check(t, dir, q.values, q.probe, "-i", "h1,h2", "--playbook=site.yml", "--host="+q.host, "--task="+q.probe)
	}
	followed.require(t, 100)
	open.require(t, 0)
}
