package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
)

// A heapPlan says when to collect garbage. Go first does so at 4 MiB, and a run whose trees all stay in use would mark them again at
// each doubling.
type heapPlan struct {
	// startMiB is the size of the heap at the first collection.
	startMiB int
	// firstPercent is GOGC until the second collection, and laterPercent from then on, when memory counts for more.
	firstPercent, laterPercent int
}

func heapPlanFor(args []string) heapPlan {
	switch {
	case slices.Contains(args[:min(2, len(args))], "lint"):
		return heapPlan{60, 400, 400}
	case slices.Contains(args[:min(2, len(args))], "rewrite"):
		return heapPlan{192, 1100, 200}
	}
	return heapPlan{60, 100, 100} // evaluation leaves far more garbage than it keeps
}

func (p heapPlan) apply() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" || isCapped() {
		return
	}
	preparePages(p.startMiB << 20)
	debug.SetGCPercent(100 * p.startMiB / 4)
	afterCollection(func() {
		preparePages(8 * p.startMiB << 20) // a run that has come this far is a large one
		debug.SetGCPercent(p.firstPercent)
		afterCollection(func() { debug.SetGCPercent(p.laterPercent) })
	})
}

func afterCollection(do func()) {
	runtime.AddCleanup(new([64]byte), func(do func()) { do() }, do)
}
