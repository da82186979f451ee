package variables

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var (
	seeds = flag.Uint64("projects", 24, "how many random projects to compare")
	keep  = flag.String("keep", "", "a folder to copy the projects to, each under its seed")
)

func TestGeneratedProjects(t *testing.T) {
	var count tally
	t.Cleanup(func() { count.require(t, 90) })
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := projects.Generate(seed)
			dir := p.Write(t)
			if *keep != "" {
				if err := os.CopyFS(filepath.Join(*keep, fmt.Sprint(seed)), os.DirFS(dir)); err != nil {
					t.Fatal(err)
				}
			}
			for _, q := range questions(p.Readings(t)) {
				args := []string{projects.Variable, "--playbook", projects.Playbook, "--host", q.host, "--task", q.probe}
				count.check(t, dir, q.values, append(args, p.Args...)...)
			}
		})
	}
}
