package program

import (
	"encoding/json"
	"strings"
	"testing"
)

// Translation is one answer of `translate --jsonl`. Exactly one of Out, Skipped and Error is set.
type Translation struct {
	Out     string `json:"out"`
	Lib     string `json:"lib"`
	Skipped string `json:"skipped"`
	Error   string `json:"error"`
}

// Translate translates all the expressions in one run and returns the answer for each.
func Translate(t testing.TB, dialect string, expressions []string, flags ...string) map[string]Translation {
	t.Helper()
	var input strings.Builder
	for _, expression := range expressions {
		if err := json.NewEncoder(&input).Encode(map[string]string{"expr": expression}); err != nil {
			t.Fatal(err)
		}
	}
	args := append([]string{"translate", "--from", dialect, "--jsonl"}, flags...)
	result := Run(t, t.TempDir(), input.String(), args...)
	if result.Status != 0 {
		t.Fatalf("translate exited %d:\n%s", result.Status, result.Stderr)
	}
	lines := strings.Split(strings.TrimSuffix(result.Stdout, "\n"), "\n")
	if len(lines) != len(expressions) {
		t.Fatalf("translate answered %d expressions with %d lines", len(expressions), len(lines))
	}
	answers := make(map[string]Translation, len(lines))
	for i, line := range lines {
		var answer Translation
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			t.Fatalf("the answer to %q is not JSON: %v", expressions[i], err)
		}
		given := 0
		for _, field := range []string{answer.Out, answer.Skipped, answer.Error} {
			if field != "" {
				given++
			}
		}
		if given != 1 {
			t.Fatalf("the answer to %q must have one of out, skipped and error: %s", expressions[i], line)
		}
		answers[expressions[i]] = answer
	}
	return answers
}
