// Package parallel spreads work over all cores. Results keep the order of the items, so they do not depend on how many
// there are.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// Each does some work for each item. A worker takes many, since a new goroutine would have to grow its stack for every
// parse.
func Each[T any](items []T, work func(int, T)) {
	var (
		taken   atomic.Int64
		workers Group
	)
	worker := func() {
		for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
			work(i, items[i])
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}

// Map gives the result of some work for each item.
func Map[T, R any](items []T, work func(T) R) []R {
	results := make([]R, len(items))
	Each(items, func(i int, item T) { results[i] = work(item) })
	return results
}

// Do runs some jobs side by side, as far as there are cores, and starts them in order.
func Do(jobs ...func()) { Each(jobs, func(_ int, job func()) { job() }) }

// IndexFunc returns the index of the first item that is as wanted, or -1.
func IndexFunc[T any](items []T, wanted func(T) bool) int {
	var first atomic.Int64
	first.Store(int64(len(items)))
	Each(items, func(i int, item T) {
		if int64(i) < first.Load() && wanted(item) {
			for known := first.Load(); int64(i) < known && !first.CompareAndSwap(known, int64(i)); {
				known = first.Load()
			}
		}
	})
	if at := int(first.Load()); at < len(items) {
		return at
	}
	return -1
}
