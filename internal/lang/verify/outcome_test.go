package verify

import (
	"testing"

	"github.com/expr-lang/expr/vm/runtime"
)

func TestOnlyAnEnginesRuntimeErrorIsAnOutcome(t *testing.T) {
	if Attempt(func() (any, error) { return runtime.Modulo(1, 0), nil }).Err == nil {
		t.Error("expr's division by zero is no failure")
	}
	defer func() {
		if recover() == nil {
			t.Error("our own failed assertion was swallowed")
		}
	}()
	var number any = 1
	Attempt(func() (any, error) { return number.(string), nil })
}
