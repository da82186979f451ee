package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

func TestMarkdownFitsAndKeepsTextInFences(t *testing.T) {
	r := &golden.Report{NewFindings: []golden.Finding{{Rule: "syntax", File: "last.yml", Message: "x"}}}
	for i := range 5000 {
		r.Values = append(
			r.Values,
			golden.ValueChange{
				Name:   fmt.Sprint("````\n</details>", i),
				Before: `"@name | <b>"`,
				After:  strings.Repeat("é", 500),
				File:   "a.yml",
			},
		)
	}
	var out strings.Builder
	if err := GoldenMarkdown(&out, r); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	if len(text) > commentLimit || len(text) < commentLimit*9/10 || !strings.Contains(text, "more did not fit") ||
		!strings.Contains(text, "last.yml") {
		t.Errorf("%d bytes, which end in %s", len(text), text[len(text)-500:])
	}
	fence := ""
	for line := range strings.Lines(text) {
		switch run := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case fence == "" && run != "":
			fence = run
		case fence != "" && len(run) >= len(fence):
			fence = ""
		case fence == "" && strings.Contains(line, "@name"):
			t.Fatalf("outside a fence: %s", line)
		}
	}
}
