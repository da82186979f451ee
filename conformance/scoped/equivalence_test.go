package scoped

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// TestEquivalences asks Ansible about the pairs of expressions that the round trip takes for the same, or for others.
func TestEquivalences(t *testing.T) {
	t.Parallel()
	pairs, err := os.ReadFile("../../internal/lang/equivalence/testdata/pairs.txt")
	if err != nil {
		t.Fatal(err)
	}
	var template strings.Builder
	var lines []string
	for line := range strings.Lines(string(pairs)) {
		_, pair, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if a, b, ok := strings.Cut(pair, " <> "); ok {
			const result = "(%s) | to_json | default('undefined')"
			fmt.Fprintf(&template, "{{ 'same' if "+result+" == "+result+" else 'other' }}\n", a, b)
			lines = append(lines, line)
		}
	}
	dir := projects.Project{Files: map[string]string{
		"inventory":          "h1 ansible_python_interpreter='{{ ansible_playbook_python }}'\n",
		"templates/pairs.j2": template.String(),
		projects.Playbook: `- hosts: all
  gather_subset: ["!all", "!min", platform]
  vars:
    n: 3
    nothing: ~
    ansible_system: hidden
    users: [{name: a, uid: 1}, {name: b, uid: 2}, {name: c}, {name: d, uid: 4}]
  tasks:
    - template: {src: pairs.j2, dest: "{{ out }}/verdicts"}
`}}.Write(t)
	verdicts := strings.Fields(projects.Outputs(t, dir)["verdicts"])
	if len(verdicts) != len(lines) {
		t.Fatalf("there are %d verdicts for %d pairs", len(verdicts), len(lines))
	}
	for i, line := range lines {
		if !strings.HasPrefix(line, verdicts[i]) {
			t.Errorf("Ansible says %s of %s", verdicts[i], line)
		}
	}
}
