package argo

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

// The tasks stand in any order, and may form cycles or name tasks that do not exist.
func TestDependsOnIsAPathOfDependencies(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		edges := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 9), 0, 2), 1, 9).Draw(t, "edges")
		dag := &template{named: map[string]*step{}}
		dag.ancestry = dag.traceAncestry
		for i, parents := range edges {
			s := &step{template: dag, index: i}
			for _, parent := range parents {
				s.dependencies = append(s.dependencies, fmt.Sprint(parent))
			}
			dag.steps = append(dag.steps, s)
			dag.named[fmt.Sprint(i)] = s
		}
		var leads func(from, to, left int) bool
		leads = func(from, to, left int) bool {
			return left > 0 && from < len(edges) &&
				slices.ContainsFunc(edges[from], func(next int) bool { return next == to || leads(next, to, left-1) })
		}
		for _, s := range dag.steps {
			for _, other := range dag.steps {
				if want := leads(s.index, other.index, len(edges)); s.dependsOn(other) != want {
					t.Fatalf("%d depends on %d: want %v", s.index, other.index, want)
				}
			}
		}
	})
}
