package argo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const minimumMergedPercent = 75

type recordedCase struct {
	When string          `json:"when"`
	Vars variables       `json:"vars"`
	Want json.RawMessage `json:"want"` // true, false or "error"
}

func (c recordedCase) want() string {
	return strings.Trim(string(c.Want), `"`)
}

func readRecordedCases(t *testing.T) []recordedCase {
	t.Helper()
	data, err := os.ReadFile(casesDir + "/argo-when.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []recordedCase
	for line := range bytes.Lines(data) {
		var c recordedCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatalf("case %d: %v", len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatal("there are no cases")
	}
	return cases
}

func TestOriginalsGiveRecordedAnswers(t *testing.T) {
	for _, c := range readRecordedCases(t) {
		run, err := decide(c.When, c.Vars)
		got := strconv.FormatBool(run)
		if err != nil {
			got = "error"
		}
		if got != c.want() {
			t.Errorf("%s with %q: got %s (%v), recorded %s", c.When, c.Vars, got, err, c.want())
		}
	}
}

func TestRecordedConditionsKeepTheirAnswers(t *testing.T) {
	valid := map[string][]variables{}
	for _, c := range readRecordedCases(t) {
		if c.want() != "error" {
			valid[c.When] = append(valid[c.When], c.Vars)
		}
	}
	conditions := slices.Sorted(maps.Keys(valid))
	answers := program.Translate(t, "argo-when", conditions)

	var n tally
	var tagged, merged int
	for _, when := range conditions {
		answer := answers[when]
		if names, _ := simpleTags(when); len(names) > 0 {
			tagged++
			if isOneExprTag(answer.Out) {
				merged++
			}
		}
		if answer.Out == "" {
			continue
		}
		if err := needsOnlyArgo(answer); err != nil {
			t.Error(err)
		}
		for _, vars := range valid[when] {
			if err := n.compare(when, answer.Out, vars); err != nil {
				t.Error(err)
			}
		}
	}
	t.Logf("%d of %d valid conditions with simple tags became one expr tag (%.1f%%); %v",
		merged, tagged, percent(merged, tagged), &n)
	if percent(merged, tagged) < minimumMergedPercent {
		t.Errorf("fewer than %d%% became one expr tag", minimumMergedPercent)
	}
}

func needsOnlyArgo(answer program.Translation) error {
	if answer.Lib != "none" {
		return fmt.Errorf("%s needs the library %q, which stock Argo lacks", answer.Out, answer.Lib)
	}
	return nil
}
