package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"
)

// A heapPlan says when to collect garbage. Go first does so at 4 MiB, and a run whose trees all stay in use would mark
// them again at each doubling.
type heapPlan struct {
	// startMiB is the size of the heap at the first collection.
	startMiB int
	// firstPercent is GOGC until the second collection, and laterPercent from then on, when memory counts for more.
	firstPercent, laterPercent int
}

func heapPlanFor(args []string) heapPlan {
	switch {
	case slices.Contains(args[:min(2, len(args))], "lint"):
		return heapPlan{60, 1500, 200}
	case slices.Contains(args[:min(2, len(args))], "rewrite"):
		return heapPlan{192, 1100, 200}
	}
	return heapPlan{60, 100, 100} // evaluation leaves far more garbage than it keeps
}

func (p heapPlan) apply() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" || isCapped() {
		return
	}
	debug.SetGCPercent(-1)
	prepareAndCollect(p.startMiB << 20)
	go func() {
		waitForHeap(p.startMiB << 20)
		prepareAndCollect(8 * p.startMiB << 20) // a run that has come this far is a large one
		debug.SetGCPercent(p.firstPercent)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, p.laterPercent)
	}()
}

func prepareAndCollect(size int) {
	preparePages(size)
	runtime.GC() // which also gives the prepared range to the heap
}

// waitForHeap polls, so that the collection which frees the prepared range is the only one. Go's own trigger would add
// another.
func waitForHeap(size int) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(10 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() >= uint64(size) {
			return
		}
	}
}
