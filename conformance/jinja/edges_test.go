package jinja

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

const edgeVariables = `{"s": "<a&b>", "t": "<", "l": [1, 2], "ss": ["<", ">"], "d": {"a": [1], "b": [1]}}`

// Each line of edges.txt is an expression that has a value in Ansible, after what must become of it:
// the same value, skipped or rejected by translate, or refused at run time.
func TestEdgesAreTheSameOrSayWhyNot(t *testing.T) {
	data, err := os.ReadFile("testdata/edges.txt")
	if err != nil {
		t.Fatal(err)
	}
	var wanted, texts []string
	var samples, translated []sample
	for line := range strings.Lines(string(data)) {
		if want, text, ok := strings.Cut(strings.TrimSpace(line), " "); ok && want != "#" {
			wanted = append(wanted, want)
			texts = append(texts, text)
			samples = append(samples, sample{text, []byte(edgeVariables)})
		}
	}
	translations := program.Translate(t, "jinja", texts)
	for _, s := range samples {
		translated = append(translated, sample{translations[s.Expr].Out, s.Vars})
	}
	theirs := askAnsible(t, samples)
	for i, ours := range evaluate(t, translated) {
		got := "different"
		switch {
		case theirs[i].Value == nil:
			got = "an error in Ansible"
		case translations[texts[i]].Skipped != "":
			got = "skipped"
		case translations[texts[i]].Error != "":
			got = "rejected"
		case ours.Value == nil:
			got = "refused"
		case slices.Equal(tokens(ours.Value), tokens(theirs[i].Value)):
			got = "same"
		}
		if got != wanted[i] {
			t.Errorf(
				"%s is %s, want %s\nAnsible %s%s\nours    %s%s",
				texts[i],
				got,
				wanted[i],
				theirs[i].Value,
				theirs[i].Error,
				ours.Value,
				ours.Error,
			)
		}
	}
}
