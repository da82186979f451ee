package lint

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestFixedConditionsDoWhatTheyDidBefore219(t *testing.T) {
	t.Parallel()
	project := projects.FromArchive(t, "testdata/conditions.txtar")
	original := project.Write(t)
	fixed := project.Write(t)
	fix(t, fixed)

	oldBefore := outcomes(t, ansible.Old, original)
	oldAfter := outcomes(t, ansible.Old, fixed)
	newBefore := outcomes(t, ansible.Current, original)
	newAfter := outcomes(t, ansible.Current, fixed)
	probes := 0
	for name, want := range oldBefore {
		if !strings.HasPrefix(name, "probe ") {
			continue
		}
		probes++
		if want == failed || newBefore[name] != failed || oldAfter[name] != want || newAfter[name] != want {
			t.Errorf("%s\non 2.17: %s, then %s\non 2.20: %s, then %s",
				name, want, oldAfter[name], newBefore[name], newAfter[name])
		}
	}
	if written := strings.Count(project.Files[projects.Playbook], "name: probe "); probes != written {
		t.Errorf("%d of %d probes ran", probes, written)
	}
}
