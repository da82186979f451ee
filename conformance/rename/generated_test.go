package rename

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

var seeds = flag.Uint64("projects", 4, "how many random projects to rename variables in")

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

// TestGeneratedProjects renames all of a project's variables that it can, in a random order, and then runs it once.
func TestGeneratedProjects(t *testing.T) {
	var tried, made, compared atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d of %d renames were made, and %d readings compared", made.Load(), tried.Load(), compared.Load())
		if 2*made.Load() <= tried.Load() || compared.Load() == 0 {
			t.Error("too few were put to the test")
		}
	})
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p := projects.Generate(seed)
			if seed%2 == 1 {
				p = projects.GenerateVaried(seed)
				p.LateArgs = nil // no rename can follow what only a run is given
			}
			dir := p.Write(t)
			random := rand.New(rand.NewPCG(seed, 1))
			names := []string{projects.Variable, "y", "enabled", "flavour"}
			for _, i := range random.Perm(len(names)) {
				newName := fmt.Sprintf("%c%d_%d", 'a'+random.IntN(26), i, random.IntN(1000))
				result := program.Run(t, dir, "", slices.Concat([]string{"rename", "-w", names[i], newName}, p.Args)...)
				switch {
				case result.Status == 0:
					tried.Add(1)
					made.Add(1)
				case result.Status == 1:
					tried.Add(1)
					t.Log(result.Stderr)
				case !strings.Contains(result.Stderr, "no variable"):
					t.Fatal(result.Stderr)
				}
			}
			want := p.Readings(t)
			got := projects.Project{Files: projects.Read(t, dir), Args: p.Args}.Readings(t)
			compared.Add(int64(len(want)))
			if !reflect.DeepEqual(got, want) {
				t.Errorf("renamed, it prints\n%v\nand the original printed\n%v", got, want)
			}
		})
	}
}
