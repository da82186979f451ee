package parallel

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Group is a [sync.WaitGroup] that hands a panic of its work to the goroutine that waits. A command still stops at a
// bug, and the language server can fail the one request.
type Group struct {
	running sync.WaitGroup
	first   atomic.Pointer[workerPanic]
}

type workerPanic struct {
	cause any
	stack []byte
}

func (p *workerPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.cause, p.stack) }

// Go starts some work.
func (g *Group) Go(work func()) {
	g.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				g.first.CompareAndSwap(nil, &workerPanic{cause: cause, stack: debug.Stack()})
			}
		}()
		work()
	})
}

// Wait returns when all the work has ended, and panics if any did.
func (g *Group) Wait() {
	g.running.Wait()
	if first := g.first.Load(); first != nil {
		panic(first)
	}
}
