package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

const valuesArchive = "testdata/values.txtar"

var valueProbeLine = regexp.MustCompile(`^    - \{(.*)\} # (quiet )?([\w-]+)$`)

// renamedProbes gives, for the tasks whose names are fixed, the name that 2.17 showed and the one that both show after.
var renamedProbes = []struct{ rule, before, after string }{
	{"warns-on-undefined", "Greet {{ item }}", "Greet item"},
	{"warns-on-undefined", "Use {{ absent }}", "Use"},
}

// loadValueProbes names each probe after its line. The finding may be at the definition of what it reads.
func loadValueProbes(t *testing.T) (projects.Project, []probe) {
	t.Helper()
	project := projects.FromArchive(t, valuesArchive)
	var probes []probe
	lines := strings.Split(project.Files[projects.Playbook], "\n")
	for i, line := range lines {
		if match := valueProbeLine.FindStringSubmatch(line); match != nil {
			p := probe{name: fmt.Sprint("line ", i+1), action: match[2], rule: match[3], text: match[1]}
			probes = append(probes, p)
			lines[i] = fmt.Sprintf("    - {name: %s, %s}", p.name, p.text)
		}
	}
	project.Files[projects.Playbook] = strings.Join(lines, "\n")
	return project, probes
}

func TestFixedValuesAreThoseOfOlderReleases(t *testing.T) {
	t.Parallel()
	project, probes := loadValueProbes(t)
	original := project.Write(t)
	fixed := project.Write(t)
	rules := fix(t, fixed)
	oldBefore := outcomes(t, ansible.Old, original)
	oldAfter := outcomes(t, ansible.Old, fixed)
	newBefore := outcomes(t, ansible.Current, original)
	newAfter := outcomes(t, ansible.Current, fixed)
	for _, p := range probes {
		want := oldBefore[p.name]
		isQuiet := p.action != ""
		if !slices.Contains(rules, p.rule) || want == "" || want == failed || (newBefore[p.name] == want) != isQuiet ||
			oldAfter[p.name] != want || newAfter[p.name] != want {
			t.Errorf("%s: %s\non 2.17: %s, then %s\non 2.20: %s, then %s",
				p.rule, p.text, want, oldAfter[p.name], newBefore[p.name], newAfter[p.name])
		}
	}
	for _, p := range renamedProbes {
		want := oldBefore[p.before]
		if !slices.Contains(rules, p.rule) || want == "" || oldAfter[p.after] != want || newAfter[p.after] != want {
			t.Errorf("%s gave %s, and now gives %s and %s", p.before, want, oldAfter[p.after], newAfter[p.after])
		}
	}
	if output, err := play(t, fixed); err != nil || strings.Contains(output, "WARNING") {
		t.Errorf("Ansible still objects: %v\n%s", err, output)
	}
}
