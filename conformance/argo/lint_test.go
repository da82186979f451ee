package argo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/argoproj/argo-workflows/v4/util/expr/env"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

// lintedParameters are those of the workflow that the texts are put in.
var lintedParameters = variables{"word": "abc", "count": "3", "words": "a b", "empty": "", "one": "'a'"}

// lintSteps puts each text under a key of a step of its own, and gives the messages above a note for each.
func lintSteps(t *testing.T, key string, texts []string) map[string][]string {
	t.Helper()
	var manifest strings.Builder
	manifest.WriteString("apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  arguments:\n    parameters:\n")
	for name, value := range lintedParameters {
		fmt.Fprintf(&manifest, "      - {name: %s, value: %q}\n", name, value)
	}
	manifest.WriteString("  templates:\n    - name: main\n      steps:\n")
	firstLine := strings.Count(manifest.String(), "\n") + 1
	for _, text := range texts {
		fmt.Fprintf(&manifest, "        - - %s: %q\n", key, text)
	}
	dir := tree{"workflow.yaml": manifest.String()}.writeToScratch(t)
	result := program.Run(t, dir, "", "lint", "--quiet", "--format", "json", "--argo-version", "4.0.5")
	var report struct {
		Findings []struct {
			Line    int    `json:"line"`
			Message string `json:"message"`
		} `json:"findings"`
	}
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %s", err, result.Stderr)
	}
	messages := map[string][]string{}
	for _, finding := range report.Findings {
		text := texts[finding.Line-firstLine]
		messages[text] = append(messages[text], finding.Message)
	}
	return messages
}

func lintedVariables() variables {
	vars := variables{"workflow.parameters.json": "[]"}
	for name, value := range lintedParameters {
		vars["workflow.parameters."+name] = value
	}
	return vars
}

func TestLintReportsTheTagsThatArgoFailsOn(t *testing.T) {
	var tags []string
	for _, expression := range []string{
		"toUpper(X)", "upper(X)", "sprig.upper(X)", "sprig.uper(X)", "sprig.env('HOME')", "b64enc(X)",
		"X != null", "X != nil", "merge({a: 1}, {b: 2})", "log2(8)", "uniq([X])", "X > 1", "X + 1", "X[0]", "X[0:1]",
		"X.size", "X.toUpperCase()", "!X", "false || X", "X ? 1 : 2", "'a' in X", "map(X, # + 'a')", "X matches '('",
		"'a' + asInt(X)", "asInt(X) / 2", "asInt(X, 1)", "jsonpath(X)", "toJson(X)",
		"jsonpath(workflow.parameters, '$.a')", `jsonpath('{"a": 1}', '.a')`, `jsonpath('{"a": 1}', '$.a')`,
		"sprig.trim(X) | sprig.upper()",
		"sprig.trunc(X, 1)", "sprig.trunc(1, X)", "sprig.substr(0, 1, X)", "sprig.substr(X, 0, 1)",
		"sprig.replace('a', X)", "sprig.replace('a', 'b', X)", "sprig.splitList(',', X)[0]", "sprig.trim(X, ' ')",
	} {
		tags = append(tags, "{{="+strings.ReplaceAll(expression, "X", "workflow.parameters.count")+"}}")
	}
	messages := lintSteps(t, "withParam", tags)
	for _, tag := range tags {
		if _, err := fill(tag, lintedVariables(), false); (err != nil) != (messages[tag] != nil) {
			t.Errorf("%s: Argo gives %v, and lint says %q", tag, err, messages[tag])
		}
	}
}

func TestLintReportsTheConditionsThatArgoFailsOn(t *testing.T) {
	var conditions []string
	for _, shape := range []string{"X == abc", "'X' != ''", "X > 2", "X", "'a' in (X)", "X in (a, b)"} {
		for _, name := range []string{"word", "count", "words", "empty", "one"} {
			conditions = append(conditions, strings.ReplaceAll(shape, "X", "{{workflow.parameters."+name+"}}"))
		}
	}
	messages := lintSteps(t, "when", conditions)
	for _, when := range conditions {
		if _, err := decide(when, lintedVariables()); (err != nil) != (messages[when] != nil) {
			t.Errorf("%s: Argo gives %v, and lint says %q", when, err, messages[when])
		}
	}
}

func TestLintKnowsEveryFunctionOfSprig(t *testing.T) {
	functions, _ := env.GetFuncMap(nil)["sprig"].(map[string]any)
	if len(functions) == 0 {
		t.Fatal("Argo offers no functions under sprig")
	}
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		tags = append(tags, "{{=sprig."+name+"()}}")
	}
	for tag, messages := range lintSteps(t, "withParam", tags) {
		if strings.Contains(messages[0], "has no function") {
			t.Errorf("%s: %s", tag, messages[0])
		}
	}
}
