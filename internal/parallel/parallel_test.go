package parallel

import (
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

func TestResultsAreThoseOfOneCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	seeded.Check(t, 200, func(t *rapid.T) {
		runtime.GOMAXPROCS(rapid.IntRange(1, 8).Draw(t, "cores"))
		items := rapid.SliceOf(rapid.IntRange(0, 20)).Draw(t, "items")
		isZero := func(item int) bool {
			runtime.Gosched()
			return item == 0
		}
		if got, want := IndexFunc(items, isZero), slices.Index(items, 0); got != want {
			t.Errorf("the first zero is at %d, and not at %d", want, got)
		}
		if got := Map(items, func(item int) int { return item }); !slices.Equal(got, items) {
			t.Errorf("got %v", got)
		}
	})
}
