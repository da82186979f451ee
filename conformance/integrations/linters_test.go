package integrations

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func tool(t *testing.T, name string) string {
	t.Helper()
	variable := "VARMIGRATE_" + strings.ToUpper(name)
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), name))
	if err != nil {
		t.Fatalf("%s is missing; set %s or put it on PATH: %v", name, variable, err)
	}
	return path
}

// recipes returns the manual's YAML blocks whose first line is a comment that starts with the path.
func recipes(t *testing.T, path string) (blocks []string) {
	t.Helper()
	block := regexp.MustCompile("(?s)```yaml\n(# " + regexp.QuoteMeta(path) + ".*?)```")
	for _, page := range append(must(filepath.Glob(root+"/docs/*.md")), root+"/README.md") {
		for _, found := range block.FindAllStringSubmatch(read(page), -1) {
			blocks = append(blocks, found[1])
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("the manual shows no %s", path)
	}
	return blocks
}

// asWorkflow makes a workflow of the action's steps, which actionlint does not check where they are.
func asWorkflow(action actionFile) string {
	text := "on:\n  workflow_call:\n    inputs:\n"
	for name := range action.Inputs {
		text += "      " + name + ": {type: string}\n"
	}
	text += "jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n"
	for line := range strings.Lines(string(must(yaml.Marshal(action.Runs.Steps)))) {
		text += "      " + line
	}
	return text
}

func TestActionlint(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	git(t, dir, "init", "--quiet")
	action := read(filepath.Join(root, "action.yml"))
	write(t, filepath.Join(dir, "action.yml"), action)
	workflows := append(recipes(t, ".github/workflows/"), asWorkflow(decode[actionFile](t, action)))
	for i, workflow := range workflows {
		// It checks the inputs and outputs only of an action that it can read.
		workflow = strings.ReplaceAll(workflow, "YOUR-ORG/varmigrate@COMMIT", "./")
		write(t, filepath.Join(dir, ".github/workflows", fmt.Sprint(i, ".yml")), workflow)
	}
	command := []string{tool(t, "actionlint"), "-shellcheck", tool(t, "shellcheck"), "-pyflakes="}
	if out, status := run(t, dir, nil, command...); status != 0 {
		t.Error(out)
	}

	misspelt := strings.ReplaceAll(workflows[0], "YOUR-ORG/varmigrate@COMMIT", "./\n        with: {comand: lint}")
	write(t, filepath.Join(dir, ".github/workflows/0.yml"), misspelt)
	out, _ := run(t, dir, nil, command...)
	wantIn(t, out, `input "comand" is not defined`)
}

func TestShellCheck(t *testing.T) {
	t.Parallel()
	template := decode[map[string]gitLabJob](t, read(filepath.Join(root, "integrations/gitlab.yml")))
	script := filepath.Join(t.TempDir(), "template.sh")
	write(t, script, "#!/bin/sh\n"+strings.Join(template[".varmigrate"].Script, "\n"))
	command := []string{tool(t, "shellcheck"), "--external-sources", script, must(filepath.Abs("testdata/gh"))}
	command = append(command, must(filepath.Glob(root+"/integrations/*.sh"))...)
	if out, status := run(t, root, nil, command...); status != 0 {
		t.Error(out)
	}
}

func TestManualShowsEachInputAndOutput(t *testing.T) {
	action := decode[actionFile](t, read(filepath.Join(root, "action.yml")))
	page := read(filepath.Join(root, "docs/ci.md"))
	for name := range action.Inputs {
		wantIn(t, page, "\n| `"+name+"` |")
	}
	for name := range action.Outputs {
		wantIn(t, page, "\n| `"+name+"` |")
	}
}
