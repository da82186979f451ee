package golden

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// movedTasks holds the tasks of one folder that went unchanged into a new file, or out of one that is gone. The
// comparison of tasks shows what that does to their order.
type movedTasks map[[2]string]bool

// findMovedTasks gives those of each folder of tasks.
func findMovedTasks(before, now []store.Source) map[string]movedTasks {
	type task struct {
		home  string
		piece [2]string
	}
	gained := map[task]int{}
	count := func(sources []store.Source, by int) {
		for _, s := range sources {
			for _, p := range s.Pieces {
				gained[task{store.Home(s.Name), wholePiece(p)}] += by
			}
		}
	}
	count(before, -1)
	count(now, 1)
	found := map[string]movedTasks{}
	gone, added := pairOff(before, now, func(s store.Source) string { return s.Name }, nil)
	for _, s := range append(gone, added...) {
		home := store.Home(s.Name)
		for _, p := range s.Pieces {
			if s.Kind != store.TasksSource || gained[task{home, wholePiece(p)}] != 0 {
				continue
			}
			if found[home] == nil {
				found[home] = movedTasks{}
			}
			found[home][wholePiece(p)] = true
		}
	}
	return found
}

// explain reports whether a task has moved, or is an import without keywords beside tasks that have.
func (m movedTasks) explain(p store.Piece) bool {
	if len(m) == 0 || p.Digests[store.ModuleKey] != digest.Text("import_tasks") {
		return m[wholePiece(p)]
	}
	for key := range p.Digests {
		if key != store.ModuleKey && key != store.PlaceKey && !strings.HasPrefix(key, store.ArgumentPrefix) {
			return m[wholePiece(p)]
		}
	}
	return true
}
