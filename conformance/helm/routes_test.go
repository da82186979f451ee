package helm

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func write(t *testing.T, chart, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(chart, "templates", name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestRoutesAgree(t *testing.T) {
	checkRoutes(t, "testdata/chart", nil, []string{"--set", "scheduled=true,notify=false,image=busybox,regions={east}"})
}

func TestRoutesAgreeWithCRLF(t *testing.T) {
	chart := copyOf(t, "testdata/chart")
	text, err := os.ReadFile(filepath.Join(chart, "templates", "workflow.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	write(t, chart, "workflow.yaml", strings.ReplaceAll(string(text), "\n", "\r\n"))
	checkRoutes(t, chart, nil)
}

func TestClashStopsHelmUntilFixed(t *testing.T) {
	for _, tag := range []string{"{{workflow.name}}", "{{ steps.a-b.outputs.result }}", `{{=sprig.trim("a")}}`, "{{item}}", "{{workflow.parameters.{{item}}}}"} {
		chart := copyOf(t, "testdata/chart")
		write(t, chart, "clash.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: '"+tag+"'\n")
		if _, err := helmTemplate(t, chart); err == nil {
			t.Errorf("Helm renders %s", tag)
		}
		mustRun(t, chart, "", "lint", "--fix", "--only", "delimiter-clash")
		if !strings.Contains(render(t, chart), "a: '"+tag+"'") {
			t.Errorf("once fixed, %s does not come through", tag)
		}
	}
}

var (
	tags = []string{
		"{{workflow.name}}",
		"{{ workflow.parameters.git-ref }}",
		"{{steps.flip-coin.outputs.result}}",
		"{{=workflow.uid}}",
		"{{.Status}}",
	}
	words      = []string{" ", "a", "50% ", "it's ", `"b" `, `\d`, "é", " (", ") ", "`"}
	conditions = []string{
		"%s == heads",
		"'%s' != 'a b' && %s == 1",
		"a == %s || %s > 2",
		`'%s' =~ '^v\\d'`,
		"%s",
		"!(%s in (a, b))",
	}
)

type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) goString(text string) string {
	if g.IntN(2) == 0 && !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

// escaped writes a template that prints a text.
func (g generator) escaped(text string) string {
	switch g.IntN(4) {
	case 0:
		return "{{ " + g.goString(text) + " }}"
	case 1:
		return "{{ printf " + g.goString(strings.ReplaceAll(text, "%", "%%")) + " }}"
	case 2:
		return strings.NewReplacer("{{", `{{ "{{" }}`, "}}", `{{ "}}" }}`).Replace(text)
	}
	var pairs []string
	for _, tag := range tags {
		pairs = append(pairs, tag, "{{"+g.goString(tag)+"}}")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// scalar writes a template that prints a value in one of YAML's styles.
func (g generator) scalar(value string) string {
	switch g.IntN(5) {
	case 0:
		return `"` + g.escaped(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)) + `"`
	case 1:
		return "'" + g.escaped(strings.ReplaceAll(value, "'", "''")) + "'"
	case 2:
		return "{{ " + g.goString(value) + " | quote }}"
	case 3:
		return g.pick("|", ">-") + "\n{{- " + g.goString(value) + " | nindent 20 }}"
	}
	return g.pick("|-", ">") + "\n" + strings.Repeat(" ", 20) + g.escaped(value)
}

func (g generator) step(number int) string {
	value := "x"
	condition := g.pick(conditions...)
	for range 4 {
		value += g.pick(g.pick(tags...), g.pick(words...))
	}
	for strings.Contains(condition, "%s") {
		condition = strings.Replace(condition, "%s", g.pick(tags[:3]...), 1)
	}
	return fmt.Sprintf(`          - name: s%d
            template: say
            when: %s
            arguments:
              parameters:
                - name: text
                  value: %s
`, number, g.scalar(condition), g.scalar(value))
}

func TestRoutesAgreeOnGeneratedEscapes(t *testing.T) {
	chart := copyOf(t, "testdata/chart")
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for file := range 20 {
		text := fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: generated-%d}
spec:
  arguments:
    parameters: [{name: git-ref}]
  templates:
    - {name: say, inputs: {parameters: [{name: text}]}, container: {image: {{ .Values.image }} }}
    - name: main
      steps:
        - - {name: flip-coin, template: say}
        -
`, file)
		for number := range 25 {
			text += g.step(number)
		}
		write(t, chart, fmt.Sprintf("generated-%d.yaml", file), text)
	}
	checkRoutes(t, chart, nil)
}

// TestOwnChart runs on the chart that VARMIGRATE_CHART names, with the flags of helm template in
// VARMIGRATE_CHART_FLAGS.
func TestOwnChart(t *testing.T) {
	chart := os.Getenv("VARMIGRATE_CHART")
	if chart == "" {
		t.Skip("VARMIGRATE_CHART names no chart")
	}
	checkRoutes(t, chart, strings.Fields(os.Getenv("VARMIGRATE_CHART_FLAGS")))
}
