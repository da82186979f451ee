package lint

import (
	"os"
	"strings"
	"testing"
)

// These cases do not fit an archive, which can hold no empty folder, and no annotation within a header.

func writePlaybook(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("site.yml", []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestFileOfAbsentSubmoduleIsNotMissing(t *testing.T) {
	writePlaybook(t, "- hosts: all\n  vars_files:\n    - mounts/vars/all.yml\n    - other/all.yml\n")
	if err := os.Mkdir("mounts", 0o777); err != nil {
		t.Fatal(err)
	}
	findings := mustLint(t, []string{"."}, Options{Only: []string{"variable-precedence"}}).Findings
	if len(findings) != 1 || findings[0].Line != 4 {
		t.Errorf("want one finding, on line 4: %v", findings)
	}
}

func TestHeaderOfValueIsFixed(t *testing.T) {
	const playbook = `- hosts: all
  vars:
    config: |
      #jinja2: lstrip_blocks: "True"
      {% if true %}a{% endif %}
`
	writePlaybook(t, playbook)
	changes := mustLint(t, []string{"."}, Options{Only: []string{"whitespace-setting"}, Fix: true}).Changes
	if len(changes) != 1 || changes[0].Text != strings.Replace(playbook, `"True"`, "True", 1) {
		t.Errorf("got %v", changes)
	}
}
