package workspace

import (
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// A lookAhead reads files on the cores that the walk leaves idle, and parses those that will surely be parsed.
type lookAhead struct {
	paths   chan string
	stopped atomic.Bool
	readers parallel.Group
}

func (w *Workspace) readAhead() *lookAhead {
	ahead := &lookAhead{paths: make(chan string, 4096)}
	for range runtime.GOMAXPROCS(0) - 1 {
		ahead.readers.Go(func() {
			for path := range ahead.paths {
				// A link may lead out of the paths that were given.
				if abs := w.Loader.Abs(path); !ahead.stopped.Load() && w.Loader.Real(abs) == abs {
					if f := w.Loader.Load(abs); inAnsibleFolder(path) && !f.Large() || argo.Mentioned(f.Text) {
						f.Root()
					}
				}
			}
		})
	}
	return ahead
}

// offer never waits. What is not read ahead is read when it is needed.
func (a *lookAhead) offer(path string) {
	if IsData(path) && !strings.Contains(path, "templates") {
		select {
		case a.paths <- path:
		default:
		}
	}
}

func (a *lookAhead) stop() {
	a.stopped.Store(true)
	close(a.paths)
	a.readers.Wait()
}
