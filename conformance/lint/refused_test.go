package lint

import (
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// repairsOnly lists the rules whose fixes are of what fails on both releases, so that there is no result to keep.
var repairsOnly = []string{"syntax"}

func TestFixesRepairWhatBothReleasesRefuse(t *testing.T) {
	t.Parallel()
	dir := projects.FromArchive(t, "testdata/refused.txtar").Write(t)
	if _, err := play(t, dir); err == nil {
		t.Error("it does not fail as it is")
	}
	fixed := fix(t, dir)
	for _, rule := range repairsOnly {
		if !slices.Contains(fixed, rule) {
			t.Errorf("%s fixes nothing", rule)
		}
	}
	for _, release := range []ansible.Release{ansible.Old, ansible.Current} {
		cmd := release.Command(t, "ansible-playbook", "-i", "inventory", projects.Playbook)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("once fixed, on %s: %v\n%s", release.Series, err, output)
		}
	}
}
