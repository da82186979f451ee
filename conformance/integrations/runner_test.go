package integrations

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

type values = map[string]string

type actionStep struct {
	ID    string `yaml:"id,omitempty"`
	If    string `yaml:"if,omitempty"`
	Uses  string `yaml:"uses,omitempty"`
	With  values `yaml:"with,omitempty"`
	Shell string `yaml:"shell,omitempty"`
	Run   string `yaml:"run,omitempty"`
	Env   values `yaml:"env,omitempty"`
}

type actionFile struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []actionStep }
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// An outcome is what GitHub's runner would have of one use of the action.
type outcome struct {
	log, summary string
	commands     string // the lines of the log that the runner would obey
	status       int
	outputs      values
}

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// useAction runs the steps of action.yml. The context has the values of expressions, by their text.
func useAction(t *testing.T, s *service, workspace string, context, inputs values) outcome {
	t.Helper()
	action := decode[actionFile](t, read(filepath.Join(root, "action.yml")))
	known := values{"github.token": writeToken}
	maps.Copy(known, context)
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(found string) string {
			return known[expression.FindStringSubmatch(found)[1]]
		})
	}
	for name, input := range action.Inputs {
		known["inputs."+name] = expand(input.Default)
	}
	known["inputs.program"] = program.Path()
	known["inputs.directory"] = folder
	for name, value := range inputs {
		if _, exists := action.Inputs[name]; !exists {
			t.Fatalf("the action has no input %s", name)
		}
		known["inputs."+name] = value
	}

	temp := t.TempDir()
	result := outcome{outputs: values{}}
	for _, step := range action.Runs.Steps {
		if step.Uses != "" {
			continue // it installs Go, which is here
		}
		variables := values{
			"PATH":                must(filepath.Abs("testdata")) + ":" + os.Getenv("PATH"),
			"STAND_IN":            s.url,
			"TMPDIR":              temp,
			"RUNNER_TEMP":         temp,
			"GITHUB_ACTION_PATH":  root,
			"GITHUB_OUTPUT":       filepath.Join(temp, "output"),
			"GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
			"GITHUB_SERVER_URL":   "https://github.invalid",
			"GITHUB_REPOSITORY":   "org/ops",
			"GITHUB_RUN_ID":       "9",
			"GITHUB_WORKFLOW_REF": "org/ops/.github/workflows/review.yml@refs/pull/5/merge",
			"GITHUB_JOB":          "review" + context["github.job"],
		}
		for name, value := range step.Env {
			variables[name] = expand(value)
		}
		result.log, result.status = run(t, workspace, variables, step.Shell, "-eo", "pipefail", "-c", expand(step.Run))
		result.summary = read(variables["GITHUB_STEP_SUMMARY"])
		for line := range strings.Lines(read(variables["GITHUB_OUTPUT"])) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			known["steps."+step.ID+".outputs."+name] = value
		}
	}
	for name, output := range action.Outputs {
		result.outputs[name] = expand(output.Value)
	}
	result.commands = commandsIn(t, result.log)
	return result
}

// commandsIn reads a log as the runner does, which also takes the older form ##[name] anywhere in a line.
func commandsIn(t *testing.T, log string) (commands string) {
	t.Helper()
	resume := ""
	for line := range strings.Lines(strings.ReplaceAll(log, "\r", "\n")) {
		trimmed := strings.TrimSpace(line)
		word, stops := strings.CutPrefix(trimmed, "::stop-commands::")
		switch {
		case resume != "":
			if trimmed == resume {
				resume = ""
			}
		case stops:
			resume = "::" + word + "::"
		case strings.HasPrefix(trimmed, "::") || strings.Contains(line, "##["):
			commands += line
		}
	}
	if resume != "" {
		t.Errorf("commands stay off for later steps:\n%s", log)
	}
	return commands
}

// want checks the step's exit status and the output status.
func (o outcome) want(t *testing.T, exit int, status string) outcome {
	t.Helper()
	if o.status != exit || o.outputs["status"] != status {
		t.Fatalf("exit %d and status %q, not %d and %q:\n%s", o.status, o.outputs["status"], exit, status, o.log)
	}
	return o
}

// pullRequest has a base that is out of date, as GitHub's may be.
func (o *origin) pullRequest() values {
	return values{
		"github.event.pull_request.number":              "5",
		"github.event.pull_request.head.sha":            o.head,
		"github.event.pull_request.base.sha":            o.start,
		"github.event.pull_request.head.repo.full_name": "org/ops",
	}
}
