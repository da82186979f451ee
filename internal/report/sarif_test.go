package report

import (
	"testing"

	"github.com/varmigrate/varmigrate/lint"
)

func TestRulesHaveWhatGitHubRequires(t *testing.T) {
	for _, rule := range lint.Rules() {
		got := newSARIFRule(rule)
		for _, text := range []string{got.Summary.Text, got.Description.Text} {
			if text == "" || len(text) > 1000 {
				t.Errorf("%s has a description of %d bytes", rule.Name, len(text))
			}
		}
		if got.Help.Text == "" {
			t.Errorf("%s has no help", rule.Name)
		}
	}
}

func TestLineHashDependsOnTheExcerptAlone(t *testing.T) {
	first := lint.Finding{Rule: "syntax", Line: 1, Source: "a: b", Subject: "one", Fingerprint: "1"}
	moved := lint.Finding{Rule: "syntax", Line: 9, Source: "  a: b", Subject: "two", Fingerprint: "2"}
	if lineHash(first) != lineHash(moved) {
		t.Error("the hash changes with something other than the excerpt")
	}
	if lineHash(first) == lineHash(lint.Finding{Rule: "syntax", Source: "a: c"}) {
		t.Error("two lines have one hash")
	}
}
