package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	knetic "github.com/Knetic/govaluate"
	casbin "github.com/casbin/govaluate"
	"github.com/expr-lang/expr"
	"github.com/flosch/pongo2/v6"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

var groupingInputs = map[string]any{"a": 2.0, "b": 3.0, "t": true, "f": false, "n": nil}

var engines = map[string]struct {
	prefixes, infixes, suffix string
	evaluate                  func(text string) (any, error)
}{
	"govaluate": {"- !", "+ - * ** && || == < ?? ? : | & ^", "", func(text string) (any, error) {
		parsed, err := knetic.NewEvaluableExpression(text)
		if err != nil {
			return nil, err
		}
		return parsed.Evaluate(groupingInputs)
	}},
	"govaluate-casbin": {"- !", "+ - * ** && || == < ?? ? : | & ^", "", func(text string) (any, error) {
		parsed, err := casbin.NewEvaluableExpression(text)
		if err != nil {
			return nil, err
		}
		return parsed.Evaluate(groupingInputs)
	}},
	"pongo2": {"- !", "+ - * ^ and or == < |add:1+", "", func(text string) (any, error) {
		return pongo2.RenderTemplateString("{{ "+text+" }}", groupingInputs)
	}},
	"expr": {
		"- !",
		"+ - * ** && || == < <= ?? ? : |abs()+",
		" /* expr */",
		func(text string) (any, error) { return expr.Eval(text, groupingInputs) },
	},
}

func outcome(evaluate func(string) (any, error), text string) (result string) {
	defer func() {
		if recover() != nil { // the old engines panic on some inputs
			result = ""
		}
	}()
	if value, err := evaluate(text); err == nil {
		result = fmt.Sprintf("%#v", value)
	}
	return result
}

func TestBracketsKeepTheResultOnTheRealEngines(t *testing.T) {
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			settings := fmt.Sprintf(
				`expressions: [{files: rules.json, path: "[*]", dialect: %s}]`,
				strings.Replace(name, "expr", "govaluate", 1),
			)
			var texts []string
			seeded.Check(t, 30_000, func(t *rapid.T) {
				operand := func() string {
					prefix := rapid.SampledFrom(append(strings.Fields(engine.prefixes), "", "", "", "")).Draw(t, "prefix")
					return prefix + rapid.SampledFrom(strings.Fields("a b t f n 2")).Draw(t, "operand")
				}
				text := operand()
				for range rapid.IntRange(1, 4).Draw(t, "length") {
					text += " " + rapid.SampledFrom(strings.Fields(engine.infixes)).Draw(t, "operator") + " " + operand()
				}
				if outcome(engine.evaluate, text) != "" {
					texts = append(texts, text+engine.suffix)
				}
			})
			listed := "[\n\"" + strings.Join(texts, "\",\n\"") + "\"\n]\n"
			err := cmp.Or(
				os.WriteFile(".varmigrate.yaml", []byte(settings), 0o666),
				os.WriteFile("rules.json", []byte(listed), 0o666),
			)
			if err != nil {
				t.Fatal(err)
			}
			checkReadings(t, texts, engine.evaluate)
			result := mustLint(t, []string{"."}, Options{Only: []string{"operator-precedence"}, Fix: true})
			var fixed []string
			if len(result.Changes) != 1 || json.Unmarshal([]byte(result.Changes[0].Text), &fixed) != nil ||
				result.Fixed < 20 {
				t.Fatalf("%d of %d are fixed", result.Fixed, len(texts))
			}
			for i, text := range texts {
				if want, got := outcome(engine.evaluate, text), outcome(engine.evaluate, fixed[i]); got != want {
					t.Errorf("%s gives %s, and %s gives %s", text, want, fixed[i], got)
				}
			}
		})
	}
}

// checkReadings puts the reading that each finding shows in its place in rules.json, which has one text a line.
func checkReadings(t *testing.T, texts []string, evaluate func(string) (any, error)) {
	t.Helper()
	findings := mustLint(t, []string{"."}, Options{Only: []string{"operator-precedence"}}).Findings
	if len(findings) < 200 {
		t.Fatalf("%d of %d are reported", len(findings), len(texts))
	}
	for _, found := range findings {
		text := texts[found.Line-2]
		reading := strings.Split(found.Message, "`")[1]
		if strings.HasPrefix(found.Message, "expr") { // a chain is read as several comparisons
			reading = "(" + reading + ")"
		}
		spelt := text[:found.Column-2] + reading + text[found.EndColumn-2:]
		if want, got := outcome(evaluate, text), outcome(evaluate, spelt); got != want {
			t.Errorf("%s gives %s, and %s gives %s", text, want, spelt, got)
		}
	}
}

func TestLineBreaksShowWhichGroupingIsMeant(t *testing.T) {
	for condition, want := range map[string]string{
		"a or\n        b and c": "note",
		"a or b\n        and c": "warning",
	} {
		t.Chdir(t.TempDir())
		playbook := "- hosts: all\n  tasks:\n    - ping:\n      when: " + condition + "\n"
		if err := os.WriteFile("site.yml", []byte(playbook), 0o666); err != nil {
			t.Fatal(err)
		}
		found := mustLint(t, []string{"."}, Options{Only: []string{"operator-precedence"}}).Findings
		if len(found) != 1 || fmt.Sprint(found[0].Severity) != want {
			t.Errorf("%q has %v, want one %s", condition, found, want)
		}
	}
}
