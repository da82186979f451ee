package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongRunIsShown(t *testing.T) {
	for length, want := range map[time.Duration]string{900 * time.Millisecond: "", 1100 * time.Millisecond: "\r  1 s  rule 2\r             \r"} {
		synctest.Test(t, func(t *testing.T) {
			var terminal strings.Builder
			ctx, stop := Show(t.Context(), &terminal)
			Stage(ctx, "rule %d", 2)
			time.Sleep(length)
			stop()
			if terminal.String() != want {
				t.Errorf("after %v: %q", length, terminal.String())
			}
		})
	}
}
