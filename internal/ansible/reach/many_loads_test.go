package reach_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

const (
	sureLoad     = "- include_vars: Debian.yml\n"
	computedLoad = "- include_vars: '{{ family }}.yml'\n"
	readOfX      = "- debug: {msg: '{{ x }}'}\n"
)

// followRoles analyses a play of roles that each have a file with x. The first role's x reads y.
func followRoles(t *testing.T, count int, tasks func(role int) string) *reach.Analysis {
	t.Helper()
	return followRolesWith(t, count, "plain", tasks)
}

// followRolesWith gives the other roles' x a value.
func followRolesWith(t *testing.T, count int, value string, tasks func(role int) string) *reach.Analysis {
	t.Helper()
	files := fstest.MapFS{}
	playbook := "- hosts: all\n  roles:\n"
	for i := range count {
		playbook += fmt.Sprintf("    - r%d\n", i)
		files[fmt.Sprintf("roles/r%d/tasks/main.yml", i)] = &fstest.MapFile{Data: []byte(tasks(i))}
		files[fmt.Sprintf("roles/r%d/vars/Debian.yml", i)] = &fstest.MapFile{Data: []byte("x: " + value)}
	}
	files["roles/r0/vars/Debian.yml"].Data = []byte("x: '{{ y }}'\n")
	files["site.yml"] = &fstest.MapFile{Data: []byte(playbook)}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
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
	return analysis
}

func countCandidates(analysis *reach.Analysis) (count int) {
	for _, read := range analysis.Reads {
		for _, view := range read.Views {
			count += len(view.All)
		}
	}
	return count
}

func TestCandidatesGrowInLineWithTheRolesThatLoadAName(t *testing.T) {
	for name, tasks := range map[string]string{
		"sure":        sureLoad + readOfX,
		"computed":    computedLoad + readOfX,
		"conditional": sureLoad + "  when: wanted\n" + readOfX,
		"scoped":      sureLoad + "- debug: {msg: '{{= Host.x }}'}\n",
	} {
		listed := func(roles int) int {
			return countCandidates(followRoles(t, roles, func(int) string { return tasks }))
		}
		if few, many := listed(60), listed(240); many > 5*few {
			t.Errorf("%s: 60 roles list %d candidates, and 240 list %d", name, few, many)
		}
	}
}

func TestTheFirstOfManyLoadsStillCounts(t *testing.T) {
	const roles = 60
	analysis := followRoles(t, roles, func(role int) string {
		switch role {
		case 1:
			return sureLoad
		case roles - 1:
			return "- debug: {msg: '{{ x }}'}\n  vars: {y: own}\n"
		}
		return computedLoad
	})
	view := analysis.ReadsOf(analysis.AllReads("x")[0].Site)[0].Views[0]
	winners := view.Today()
	if last := winners[len(winners)-1]; !last.Always() || last.Step.Use.Role.Name != "r1" {
		t.Errorf("the last winner is in %s, want the sure one of r1", last.File.Path)
	}
	if !slices.ContainsFunc(view.All, func(c *vars.Candidate) bool { return c.Value.Value == "{{ y }}" }) {
		t.Error("the value with a template is left out")
	}
	for _, touched := range analysis.Touched {
		for _, definition := range analysis.Definitions["x"][1:] {
			if role := analysis.RoleOf(definition.File).Name; !touched[definition.File] && role != "r59" {
				t.Errorf("the play is not seen to read %s", definition.File.Path)
			}
		}
	}
}

func TestHiddenLoadsAreListedWhereAChainMayFindThem(t *testing.T) {
	const roles = 60
	analysis := followRoles(t, roles, func(role int) string {
		if role == roles-1 {
			return sureLoad + "- {set_fact: {x: set}, when: wanted}\n" + readOfX
		}
		return sureLoad
	})
	if all := analysis.ReadsOf(analysis.AllReads("x")[0].Site)[0].Views[0].All; len(all) != roles+1 {
		t.Errorf("%d candidates are listed, want %d: Host.x ?? loaded.x would find any of them", len(all), roles+1)
	}
}

func TestCandidatesGrowInLineWithTheRolesThatLoadTemplates(t *testing.T) {
	tasks := func(int) string { return computedLoad + "- set_fact: {y: own}\n" + readOfX }
	few := countCandidates(followRolesWith(t, 120, "'{{ y }}'", tasks))
	many := countCandidates(followRolesWith(t, 240, "'{{ y }}'", tasks))
	if many > 3*few {
		t.Errorf("120 roles list %d candidates, and 240 list %d", few, many)
	}
}

func TestDistantTemplatesFindWhatTheLastRoleDefines(t *testing.T) {
	const roles = 100
	tasks := func(role int) string {
		if role == roles-1 {
			return readOfX + "  vars: {y: own}\n"
		}
		return computedLoad + readOfX
	}
	for value, wantsStandIns := range map[string]bool{"'{{ y }}'": true, "'{{= y }}'": false} {
		analysis := followRolesWith(t, roles, value, tasks)
		standIns := false
		for _, read := range analysis.Reads {
			if read.Name != "y" || analysis.RoleOf(read.Site.File).Name == "r99" {
				continue
			}
			standIns = standIns || read.StandIns != nil
			found := false
			for level := range read.MayFind() {
				found = found || level == vars.TaskVars
			}
			if !found {
				t.Errorf("%s in %s does not find the task's y", value, read.Site.File.Path)
			}
		}
		if standIns != wantsStandIns {
			t.Errorf("%s has stand-ins: %t", value, standIns)
		}
	}
}
