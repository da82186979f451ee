package vars_test

import (
	"os"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

const rememberedProject = `-- hosts.ini --
h1
h2
-- group_vars/all.yml --
key: scheme
url: "{{ lookup('vars', key) }}://site"
own: "{{ inventory_hostname }}"
spoiler: "{% set _ = groups.all.append('h3') %}{% set _ = ports.append(2) %}"
-- switch.yml --
enabled: true
-- site.yml --
- hosts: all
  vars: {scheme: ftp}
  vars_files: [switch.yml]
  tasks:
    - set_fact: {ports: [1]}
      when: enabled
- import_playbook: common.yml
-- other.yml --
- import_playbook: common.yml
-- common.yml --
- hosts: all
  vars: {scheme: https}
`

func sharingWorlds(t *testing.T) (site, other *vars.World) {
	t.Helper()
	t.Chdir(t.TempDir())
	files, err := txtar.FS(txtar.Parse([]byte(rememberedProject)))
	if err == nil {
		err = os.CopyFS(".", files)
	}
	if err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(".", ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	results := &vars.Results{}
	worldOf := func(playbook string) *vars.World {
		run := plan.Of(project, project.Playbook(project.Loader.Load(playbook)))
		world := vars.NewWorld(run, project.LoadInventory([]string{"hosts.ini"}))
		world.Share(results)
		return world
	}
	return worldOf("site.yml"), worldOf("other.yml")
}

func TestAResultServesEveryHostAndPlaybookWithItsAnswers(t *testing.T) {
	site, other := sharingWorlds(t)
	for i, step := range []struct {
		world              *vars.World
		play               int
		host, name, want   string
		evaluated, perHost bool
	}{
		{site, 0, "h1", "url", "ftp://site", true, false},
		{site, 0, "h2", "url", "ftp://site", false, false},
		{site, 1, "h1", "url", "https://site", true, false},
		{other, 0, "h2", "url", "https://site", false, false},
		{site, 0, "h1", "own", "h1", true, true},
		{site, 0, "h2", "own", "h2", true, true},
		{other, 0, "h2", "own", "h2", false, true},
	} {
		at := step.world.At(step.host, step.world.Plays[step.play].End)
		var got any
		evaluated := false
		provenance := step.world.Track(func() {
			got = vars.Remember(at, step.name, func() any {
				evaluated = true
				return at.Variable(step.name, nil).Value
			})
		})
		if got != step.want || evaluated != step.evaluated || provenance.PerHost != step.perHost {
			t.Errorf("step %d gives %v; evaluated is %v, and PerHost %v", i, got, evaluated, provenance.PerHost)
		}
	}
}

func TestATemplateCannotSpoilWhatIsKept(t *testing.T) {
	site, _ := sharingWorlds(t)
	if err := site.At("h1", site.Plays[0].End).Variable("spoiler", nil).Err; err != nil {
		t.Fatal(err)
	}
	got := site.At("h1", site.Plays[1].End).Template("{{ groups.all + ports }}").Value
	if jinja.Repr(got) != "['h1', 'h2', 1]" {
		t.Errorf("got %s", jinja.Repr(got))
	}
}

func TestAResultKnowsTheFilesBehindItsConditions(t *testing.T) {
	site, _ := sharingWorlds(t)
	for _, host := range []string{"h1", "h2"} { // the second reuses the condition
		var paths []string
		for _, f := range site.At(host, site.Plays[1].End).Variable("ports", nil).Files() {
			paths = append(paths, f.Path)
		}
		if !slices.Equal(paths, []string{"site.yml", "switch.yml"}) {
			t.Errorf("%s read %v", host, paths)
		}
	}
}
