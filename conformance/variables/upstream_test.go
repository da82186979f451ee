package variables

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var (
	targetsDir     = flag.String("targets", "", "the folder test/integration/targets of a checkout of ansible/ansible")
	targetsRelease = flag.String("targets-release", "2.20", "the release that behaves as that checkout does")
)

var variableTargets = strings.Fields(`var_precedence var_blending var_inheritance var_templating include_vars set_fact
	loop_control loops loop-until hash group_by add_host roles_var_inheritance include_import module_defaults roles
	include_parent_role_vars special_vars vars_files delegate_to blocks until meta_tasks omit conditionals`)

// TestUpstreamAsserts takes the assert tasks of Ansible's own tests for the expected answers: none of their conditions
// may be certainly false. Nothing in the checkout is run.
func TestUpstreamAsserts(t *testing.T) {
	if *targetsDir == "" {
		t.Skip("give -targets DIR")
	}
	var count tally
	for _, target := range variableTargets {
		if found, _ := filepath.Glob(filepath.Join(*targetsDir, target)); found == nil {
			t.Logf("this checkout has no %s", target)
			continue
		}
		project, runs := copyOfTarget(t, target)
		dir := project.Write(t)
		for _, name := range slices.Sorted(maps.Keys(project.Files)) {
			var document yaml.Node
			if yaml.Unmarshal([]byte(project.Files[name]), &document) != nil {
				continue
			}
			for _, run := range runs {
				other := func(args []string) bool { return args[0] == "--playbook="+name }
				if other(run) || !slices.ContainsFunc(runs, other) {
					count.checkAsserts(t, dir, target, name, assertsIn(&document), run)
				}
			}
		}
	}
	count.require(t, 20)
}

// plainRun matches a line of a script that runs a playbook with no more than inventories and simple extra vars.
var plainRun = regexp.MustCompile(
	`(?m)^ansible-playbook((?: +(?:-i +[\w./,-]+|-e +[\w@./=-]+|-v+|"\$@"|[\w./-]+\.ya?ml))+) *$`,
)

// copyOfTarget returns a target's files, and explain's flags for each run that is meant to pass.
func copyOfTarget(t *testing.T, target string) (projects.Project, [][]string) {
	t.Helper()
	files := projects.Read(t, filepath.Join(*targetsDir, target))
	script, scripted := files["runme.sh"]
	if !scripted { // the target is a role
		inRole := map[string]string{"site.yml": "- hosts: testhost\n  roles: [" + target + "]\n"}
		for name, text := range files {
			inRole[path.Join("roles", target, name)] = text
		}
		files = inRole
		script = "ansible-playbook site.yml -i ../../inventory"
	}
	files["shared.ini"] = "[testgroup]\ntesthost ansible_connection=local\n"
	// What follows an export runs with other settings.
	script, _, _ = strings.Cut(script, "\nexport ANSIBLE_HASH")
	var runs [][]string
	for _, match := range plainRun.FindAllStringSubmatch(script, -1) {
		run := []string{"", "--ansible-version=" + *targetsRelease}
		words := strings.Fields(strings.ReplaceAll(match[1], "../../inventory", "shared.ini"))
		for i, word := range words {
			switch {
			case word == "-i" || word == "-e" || i > 0 && (words[i-1] == "-i" || words[i-1] == "-e"):
				run = append(run, word)
			case strings.HasSuffix(word, "ml"):
				run[0] = "--playbook=" + word
			}
		}
		if !slices.Contains(run, "-i") {
			run = append(run, "-i", "shared.ini")
		}
		runs = append(runs, run)
	}
	return projects.Project{Files: files}, runs
}

type assertion struct {
	line      int
	condition string
}

// assertsIn lists the conditions of a file's assert tasks, but for those that are allowed to fail.
func assertsIn(n *yaml.Node) []assertion {
	var task map[string]yaml.Node
	if n.Kind == yaml.MappingNode && n.Decode(&task) == nil {
		if _, mayFail := task["ignore_errors"]; mayFail {
			return nil
		}
	}
	var all []assertion
	for _, module := range []string{"assert", "ansible.builtin.assert"} {
		var args struct{ That yaml.Node }
		if node, ok := task[module]; !ok || node.Decode(&args) != nil {
			continue
		}
		for _, condition := range append(args.That.Content, &args.That) {
			if condition.Tag == "!!str" && !strings.Contains(condition.Value, "{{") {
				all = append(all, assertion{n.Line, condition.Value})
			}
		}
	}
	for _, child := range n.Content {
		all = append(all, assertsIn(child)...)
	}
	return all
}

func (c *tally) checkAsserts(t *testing.T, dir, target, file string, asserts []assertion, run []string) {
	t.Helper()
	for _, a := range asserts {
		ref := "{{ true if (" + a.condition + ") else false }}"
		args := append([]string{"explain", ref, "--format=json", fmt.Sprintf("--task=%s:%d", file, a.line)}, run...)
		result := program.Run(t, dir, "", args...)
		var got struct {
			Groups []struct {
				Value   any
				Certain bool
				Note    string
			}
		}
		if json.Unmarshal([]byte(result.Stdout), &got) != nil {
			return // the run does not come to this file
		}
		for _, answer := range got.Groups {
			if answer.Note != "" { // the host skips the task
				continue
			}
			c.asked.Add(1)
			if answer.Value == true {
				c.agreed.Add(1)
			}
			if answer.Certain {
				c.certain.Add(1)
			}
			if answer.Certain && answer.Value != true {
				t.Errorf("%s/%s:%d: with %q, %s is certainly false", target, file, a.line, run, a.condition)
			}
		}
	}
}
