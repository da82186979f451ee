package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// startingHeap is how far the heap grows before the first collection. Go starts at 4 MiB, and a run whose trees all stay in use
// would mark them again at each doubling.
const startingHeap = 64 << 20

func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(100 * startingHeap / (4 << 20))
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
