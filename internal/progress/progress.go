// Package progress shows a person that a long run is under way.
package progress

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	quietStart = time.Second
	interval   = 200 * time.Millisecond
)

type stageKey struct{}

// Stage says what a run is doing now, if anyone watches it.
func Stage(ctx context.Context, format string, args ...any) {
	if stage, ok := ctx.Value(stageKey{}).(*atomic.Pointer[string]); ok {
		stage.Store(new(fmt.Sprintf(format, args...)))
	}
}

// Show keeps one line of a terminal up to date once a run has taken a second. stop wipes it.
func Show(ctx context.Context, terminal io.Writer) (watched context.Context, stop func()) {
	var (
		stage   atomic.Pointer[string]
		drawing sync.WaitGroup
	)
	stage.Store(new("reading"))
	started := time.Now()
	done := make(chan struct{})
	drawing.Go(func() {
		width := 0
		for wait := quietStart; ; wait = interval {
			select {
			case <-done:
				if width > 0 {
					fmt.Fprint(terminal, "\r"+strings.Repeat(" ", width)+"\r")
				}
				return
			case <-time.After(wait):
				line := fmt.Sprintf("%3.0f s  %.70s", time.Since(started).Seconds(), *stage.Load())
				width = max(width, len(line))
				fmt.Fprintf(terminal, "\r%-*s", width, line)
			}
		}
	})
	return context.WithValue(ctx, stageKey{}, &stage), func() { close(done); drawing.Wait() }
}
