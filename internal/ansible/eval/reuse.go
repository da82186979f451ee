package eval

import "sync/atomic"

var reuseOff atomic.Bool

// Reuses reports whether a result may stand for another. Only a test turns that off.
func Reuses() bool { return !reuseOff.Load() }

// WithoutReuse runs a test's work with every variable and condition evaluated afresh, for every host.
func WithoutReuse(work func()) {
	reuseOff.Store(true)
	defer reuseOff.Store(false)
	work()
}
