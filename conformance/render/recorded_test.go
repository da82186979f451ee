package render

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

// TestRecordedProjects renders each project as it is written, and again as scoped source.
func TestRecordedProjects(t *testing.T) {
	// Each project with the number of its files that must be certain. The others may be, if they are right.
	certain := map[string]int{"01-os-vars": 6, "02-accumulate": 2, "03-vars-files": 0, "07-shared-defaults": 2}
	for name, least := range certain {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := projects.FromArchive(t, filepath.Join("../scoped/testdata/stock", name+".txtar")).Write(t)
			want := projects.Outputs(t, dir)
			stock := check(t, dir, want)
			if stock.agreed < least {
				t.Errorf("%d files agree, want %d", stock.agreed, least)
			}
			migration := program.Run(t, dir, "", "rewrite", "-w", "--scoped", "-i", "inventory")
			if !strings.Contains(strings.Join(slices.Collect(maps.Values(projects.Read(t, dir))), ""), "{{=") {
				t.Fatalf("rewrite wrote no scoped source: %s", migration.Stderr)
			}
			if scoped := check(t, dir, want); scoped.agreed < stock.agreed {
				t.Errorf("%d files agree in scoped source, want %d", scoped.agreed, stock.agreed)
			}
		})
	}
}
