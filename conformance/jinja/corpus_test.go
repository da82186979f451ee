package jinja

import (
	"flag"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
)

var corpus = flag.String("corpus", "testdata/corpus", "a folder of Ansible or Salt code")

func TestCorpusParses(t *testing.T) {
	type template struct {
		Place, Text string
		Parses      bool
	}
	templates := decodeLines[template](t, runScript(t, "", "templates.py", *corpus))
	var texts []string
	for _, found := range templates {
		texts = append(texts, found.Text)
	}
	if len(texts) == 0 {
		t.Fatalf("%s holds no Jinja", *corpus)
	}
	translations := program.Translate(t, "jinja", texts)
	var valid, accepted, translated int
	for _, found := range templates {
		ours := translations[found.Text]
		switch {
		case !found.Parses && ours.Error == "":
			t.Errorf("%s: Jinja2 rejects this, but it was accepted", found.Place)
		case found.Parses && ours.Error != "":
			valid++
			t.Errorf("%s: %s", found.Place, ours.Error)
		case found.Parses:
			valid++
			accepted++
			if ours.Out != "" {
				translated++
			}
		}
	}
	t.Logf(
		"%d texts; Jinja2 parses %d, of which %d are accepted and %d translated",
		len(templates),
		valid,
		accepted,
		translated,
	)
}
