package reach_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// winnersOfLastRead gives what may win at the last read of x, in a play that has x in its vars.
func winnersOfLastRead(t *testing.T, tasks string) []*vars.Candidate {
	t.Helper()
	dir := t.TempDir()
	text := "- hosts: all\n  vars: {x: play}\n  tasks:\n" + tasks
	if err := os.CopyFS(dir, fstest.MapFS{"site.yml": {Data: []byte(text)}}); err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	analysis, fault := reach.Analyse(project)
	if fault != nil {
		t.Fatal(fault)
	}
	reads := analysis.AllReads("x")
	return analysis.ReadsOf(reads[len(reads)-1].Site)[0].Views[0].Today()
}

func TestATaskThatSurelyRanIsFoundHoweverFarBack(t *testing.T) {
	const (
		sure    = "    - set_fact: {x: sure}\n"
		read    = "    - debug: {var: x}\n"
		block   = "    - when: b\n      block:\n"
		perhaps = "    - {set_fact: {x: perhaps}, when: a}\n"
	)
	many := strings.Repeat(perhaps, 500)
	inside := func(tasks string) string { return block + strings.ReplaceAll(tasks, "    - ", "        - ") }
	for name, c := range map[string]struct{ tasks, last string }{
		"before all":             {sure + many + read, "sure"},
		"in the middle":          {many + sure + many + read, "sure"},
		"nowhere":                {many + read, "play"},
		"in the reader's block":  {many + inside(sure+many+read), "sure"},
		"in another block":       {inside(sure) + many + read, "play"},
		"before another block":   {sure + inside(many) + read, "sure"},
		"only after the reading": {many + read + sure, "play"},
	} {
		winners := winnersOfLastRead(t, c.tasks)
		if last := winners[len(winners)-1]; last.Value.Value != c.last || !last.Always() {
			t.Errorf("%s: the last winner is %s, want %s", name, last.Value.Value, c.last)
		}
		if len(winners) > 50 {
			t.Errorf("%s: %d winners are listed, which makes long files quadratic", name, len(winners))
		}
	}
}
