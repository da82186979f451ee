package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayCollection lets the heap grow to some mebibytes before its first collection. Go starts at 4, and a run whose trees all
// stay in use would mark them again at each doubling.
func delayCollection(mebibytes int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(100 * mebibytes / 4)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// lint runs as a hook beside other programs. The other commands hold several times as much.
const (
	lintHeap  = 64
	usualHeap = 256
)
