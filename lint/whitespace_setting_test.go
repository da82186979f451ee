package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestRecordedWhitespaceCases(t *testing.T) {
	recorded, err := os.ReadFile("../testdata/cases/whitespace.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	type sample struct {
		Template string
		Harmful  bool
	}
	cases := map[string]sample{}
	for line := range strings.Lines(string(recorded)) {
		var c sample
		name := fmt.Sprintf("%03d.sls", len(cases))
		if err := cmp.Or(json.Unmarshal([]byte(line), &c), os.WriteFile(name, []byte(c.Template), 0o666)); err != nil {
			t.Fatal(err)
		}
		cases[name] = c
	}
	warned := map[string]string{}
	for _, f := range mustLint(t, []string{"."}, Options{Only: []string{"whitespace-setting"}}).Findings {
		if f.Severity == Warning {
			warned[f.File] = f.Message
		}
	}
	total := map[bool]int{}
	flagged := map[bool]int{}
	for name, c := range cases {
		total[c.Harmful]++
		if warned[name] != "" {
			flagged[c.Harmful]++
		}
		if c.Harmful != (warned[name] != "") {
			t.Logf("%s %q: %s", name, c.Template, cmp.Or(warned[name], "no warning"))
		}
	}
	t.Logf(
		"warned of %d of %d harmful templates, and %d of %d harmless ones",
		flagged[true],
		total[true],
		flagged[false],
		total[false],
	)
	if total[true] == 0 || 100*flagged[true] < 95*total[true] || 100*flagged[false] > 20*total[false] {
		t.Error("too few of the first, or too many of the second")
	}
}
