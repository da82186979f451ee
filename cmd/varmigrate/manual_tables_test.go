package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/rewrite"
)

var (
	onlyCode = regexp.MustCompile("^(?:``.*?``|`[^`]*`)(?:, `[^`]*`)*")
	codeSpan = regexp.MustCompile("``(.*?)``|`([^`]*)`")
)

// examplesIn returns the pairs of code in the first two columns of a table. Cells that start with prose are passed
// over.
func examplesIn(t *testing.T, page, after string) (pairs [][2]string) {
	t.Helper()
	_, text, _ := strings.Cut(manual(t)[page], after)
	_, text, _ = strings.Cut(text, "---|\n")
	table, _, _ := strings.Cut(text, "\n\n")
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimPrefix(row, "| "), " | ")
		before := codeIn(cells[0])
		wanted := codeIn(cells[1])
		if strings.HasPrefix(cells[1], "Unchanged") {
			wanted = before
		}
		for i := range min(len(before), len(wanted)) {
			// A span may be shorthand, such as a bare operator or the end of a name.
			if onlyCode.FindString(cells[0]) == cells[0] && len(before[i]) > 2 &&
				(i == 0 || strings.Contains(before[i], " ")) {
				pairs = append(pairs, [2]string{before[i], wanted[i]})
			}
		}
	}
	if len(pairs) < 3 {
		t.Fatalf("%s has %d examples after %q", page, len(pairs), after)
	}
	return pairs
}

func codeIn(cell string) (spans []string) {
	for _, span := range codeSpan.FindAllStringSubmatch(onlyCode.FindString(cell), -1) {
		spans = append(spans, strings.ReplaceAll(span[1]+span[2], `\|`, "|"))
	}
	return spans
}

func TestManualTranslations(t *testing.T) {
	for _, table := range []struct {
		page, after string
		dialect     rewrite.Dialect
	}{
		{"docs/govaluate.md", "## What changes", rewrite.Govaluate},
		{"docs/jinja.md", "| Jinja | expr |", rewrite.Jinja},
		{"docs/pongo2.md", "## Operators", rewrite.Pongo2},
	} {
		for _, pair := range examplesIn(t, table.page, table.after) {
			if got, err := rewrite.Translate(table.dialect, pair[0], rewrite.Options{}); err != nil || got.Text != pair[1] {
				t.Errorf("%s: %s gives %s (%v), not %s", table.page, pair[0], got.Text, err, pair[1])
			}
		}
	}
}

// tagHost is a workflow in which the variables of the docs' tags exist.
const tagHost = `apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  arguments: {parameters: [{name: a, value: a}]}
  templates:
    - name: say
      container: {image: alpine}
    - name: main
      inputs: {parameters: [{name: message}, {name: retries}, {name: key}]}
      steps:
        - [{name: a, template: say}, {name: a-b, template: say}, {name: flip-coin, template: say}]
        - - name: last
            template: say
            withItems: [a, b]
            STEP
            arguments:
              parameters:
                - name: p
                  value: VALUE
      outputs:
        parameters:
          - name: out
            OUTPUT
`

// inWorkflow puts a line of the docs, or a bare value, where it belongs in tagHost.
func inWorkflow(code string) string {
	step := "# no condition"
	value := ">-\n                    " + code
	output := "value: text"
	switch {
	case strings.HasPrefix(code, "when:"):
		step = code
		value = "text"
	case strings.HasPrefix(code, "valueFrom:"):
		output = code
		value = "text"
	case strings.Contains(code, "| quote"):
		value = code
	}
	return strings.NewReplacer("STEP", step, "VALUE", value, "OUTPUT", output).Replace(tagHost)
}

var anyVariable = regexp.MustCompile(`\bx\b`)

// asCondition completes a row of the table of conditions, which writes x for any variable and leaves the new tag's
// braces out.
func asCondition(code string) string {
	if !strings.Contains(code, "{{") {
		code = "{{= " + code + " }}"
	}
	return "when: " + strconv.Quote(anyVariable.ReplaceAllString(code, "inputs.parameters.message"))
}

func TestManualTags(t *testing.T) {
	for _, table := range []struct{ page, after, beside string }{
		{"docs/argo.md", "## Pass argo-tags", "notes.txt"},
		{"docs/argo.md", "## Pass argo-when", "notes.txt"},
		{"docs/helm.md", "## Keep the escapes", "Chart.yaml"},
	} {
		for _, pair := range examplesIn(t, table.page, table.after) {
			if strings.HasSuffix(table.after, "when") {
				pair = [2]string{asCondition(pair[0]), asCondition(pair[1])}
			}
			dir := unpack(
				t,
				&txtar.Archive{
					Files: []txtar.File{{Name: "templates/flow.yaml", Data: []byte(inWorkflow(pair[0]))}, {Name: table.beside}},
				},
			)
			result, err := rewrite.Paths(t.Context(), []string{dir}, rewrite.Options{})
			if err != nil || len(result.Changes) != 1 || result.Changes[0].Text != inWorkflow(pair[1]) {
				t.Errorf("%s: %s does not give %s: %+v, %v", table.page, pair[0], pair[1], result, err)
			}
		}
	}
}
