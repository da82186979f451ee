package variables

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestMain(m *testing.M) {
	os.Exit(program.Main(m))
}

// A tally counts answers. It is safe for concurrent use.
type tally struct{ asked, agreed, certain atomic.Int64 }

func (c *tally) String() string {
	return fmt.Sprintf(
		"%d answers: %d agree with Ansible, %d are certain",
		c.asked.Load(),
		c.agreed.Load(),
		c.certain.Load(),
	)
}

// require fails the test unless answers were counted, and nearly all of them are right and certain.
func (c *tally) require(t *testing.T, percent int64) {
	t.Helper()
	t.Log(c)
	if c.asked.Load() == 0 || 100*min(c.agreed.Load(), c.certain.Load()) < percent*c.asked.Load() {
		t.Errorf("want at least %d%% of each", percent)
	}
}

// check asks explain, and compares its answer with the values that Ansible gave: several for a task that ran more than
// once.
// Only an answer that claims to be certain can fail the test.
func (c *tally) check(t *testing.T, dir string, want []any, args ...string) {
	t.Helper()
	result := program.Run(t, dir, "", append([]string{"explain", "--format=json"}, args...)...)
	var got struct {
		Value, Winner any
		Certain       bool
	}
	c.asked.Add(1)
	if err := json.Unmarshal([]byte(result.Stdout), &got); err != nil {
		t.Errorf("explain %q exits %d with no answer, want %v: %s", args, result.Status, want, result.Stderr)
		return
	}
	if got.Winner == nil && got.Value == nil {
		got.Value = projects.Undefined
	}
	same := func(value any) bool { return reflect.DeepEqual(value, got.Value) }
	if slices.ContainsFunc(want, same) {
		c.agreed.Add(1)
	}
	if !got.Certain {
		t.Logf("explain %q is not certain of %v, and Ansible gives %v", args, got.Value, want)
		return
	}
	c.certain.Add(1)
	if slices.ContainsFunc(want, func(value any) bool { return !same(value) }) {
		t.Errorf("explain %q is certain of %v, but Ansible gives %v", args, got.Value, want)
	}
}

// A question is a probe on a host, with all that it printed there.
type question struct {
	probe, host string
	values      []any
}

func questions(readings []projects.Reading) []*question {
	var all []*question
	for _, r := range readings {
		i := slices.IndexFunc(all, func(q *question) bool { return q.probe == r.Probe && q.host == r.Host })
		if i < 0 {
			i = len(all)
			all = append(all, &question{probe: r.Probe, host: r.Host})
		}
		all[i].values = append(all[i].values, r.Value)
	}
	return all
}
