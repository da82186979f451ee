package parallel

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPanicReachesTheWaiterWithItsStack(t *testing.T) {
	defer func() {
		if text := fmt.Sprint(recover()); !strings.HasPrefix(text, "a bug") || !strings.Contains(text, "group_test.go") {
			t.Errorf("got %s", text)
		}
	}()
	var group Group
	group.Go(func() { panic("a bug") })
	group.Wait()
}
