package exprlib_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Knetic/govaluate"

	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A recordedCase is a rule that has a result on its values.
type recordedCase struct {
	text     string
	values   map[string]any
	everyday bool
	original *govaluate.EvaluableExpression
}

func recordedCases(t testing.TB) (cases []recordedCase) {
	t.Helper()
	lines, err := os.ReadFile("../testdata/cases/govaluate.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var c struct {
			Expr, Topic string
			Vars, Want  json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		if c.Want == nil {
			continue
		}
		values, err := jinja.FromJSON(string(c.Vars)) // which keeps ints apart from floats
		if err != nil {
			t.Fatal(err)
		}
		original, err := govaluate.NewEvaluableExpression(c.Expr)
		if err != nil {
			t.Fatal(err)
		}
		everyday := strings.HasPrefix(c.Topic, "rule-")
		cases = append(cases, recordedCase{c.Expr, jinja.ToGo(values).(map[string]any), everyday, original})
	}
	return cases
}

// The stored translations are those that the first release wrote. Never write them again.
func TestRecordedCasesInEveryForm(t *testing.T) {
	var stored map[string]string
	data, err := os.ReadFile("testdata/govaluate-first-release.json")
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	cases := recordedCases(t)
	compared := map[string]int{}
	for _, c := range cases {
		forms := map[string]string{"stored": stored[c.text]}
		for form, plain := range map[string]bool{"default": false, "plain": true} {
			translation, _ := rewrite.Translate(rewrite.Govaluate, c.text, rewrite.Options{Plain: plain}) // skips are counted
			forms[form] = translation.Text
		}
		want, err := c.original.Evaluate(c.values)
		if err != nil {
			t.Fatal(err)
		}
		for form, text := range forms {
			if text == "" {
				continue
			}
			compared[form]++
			got, err := mustCompile(t, text).Evaluate(c.values)
			if err != nil || fmt.Sprintf("%T %#[1]v", got) != fmt.Sprintf("%T %#[1]v", want) {
				t.Errorf("%s as %s with %v gives %#v, %v; govaluate gives %#v", c.text, text, c.values, got, err, want)
			}
		}
	}
	t.Logf("of %d cases: %v", len(cases), compared)
	if min(compared["stored"], compared["default"], compared["plain"])*100 < len(cases)*99 {
		t.Error("too many are skipped")
	}
}

// BenchmarkEverydayRules takes turns between the engines, and reports how many times as fast as govaluate each form is.
func BenchmarkEverydayRules(b *testing.B) {
	type evaluator interface {
		Evaluate(map[string]any) (any, error)
	}
	var values []map[string]any
	engines := map[string][]evaluator{}
	texts := map[string][]string{}
	for _, c := range recordedCases(b) {
		if !c.everyday {
			continue
		}
		forms := translations(b, rewrite.Govaluate, c.text)
		values = append(values, c.values)
		for name, text := range map[string]string{"default": forms[0], "plain": forms[1]} {
			texts[name] = append(texts[name], text)
			engines[name] = append(engines[name], mustCompile(b, text))
		}
		texts["govaluate"] = append(texts["govaluate"], c.text)
		engines["govaluate"] = append(engines["govaluate"], c.original)
	}
	compare := func(b *testing.B, run func(engine string, i int) error) {
		spent := map[string]time.Duration{}
		for b.Loop() {
			for name := range engines {
				start := time.Now()
				for i := range values {
					if err := run(name, i); err != nil {
						b.Fatal(err)
					}
				}
				spent[name] += time.Since(start)
			}
		}
		b.ReportMetric(float64(spent["govaluate"])/float64(b.N*len(values)), "govaluate-ns/rule")
		for _, name := range []string{"default", "plain"} {
			b.ReportMetric(float64(spent["govaluate"])/float64(spent[name]), name+"-speedup")
		}
	}
	b.Run("evaluate", func(b *testing.B) {
		compare(b, func(engine string, i int) error {
			_, err := engines[engine][i].Evaluate(values[i])
			return err
		})
	})
	b.Run("compile", func(b *testing.B) {
		compare(b, func(engine string, i int) (err error) {
			if engine == "govaluate" {
				_, err = govaluate.NewEvaluableExpression(texts[engine][i])
			} else {
				_, err = exprlib.CompileGovaluate(texts[engine][i])
			}
			return err
		})
	})
}
