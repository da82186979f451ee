package keywords

import "testing"

// The tables are compared with Ansible's own lists in conformance/. These tests keep the places apart.
func TestAWordIsKnownOnlyWhereItMayStand(t *testing.T) {
	for _, c := range []struct {
		place string
		table Table
		word  string
		want  bool
	}{
		{"task", Task, "register", true},
		{"block", Block, "register", false},
		{"block", Block, "rescue", true},
		{"role entry", RoleEntry, "rescue", false},
		{"play", Play, "serial", true},
		{"play", Play, "when", false},
		{"loop_control", LoopControl, "break_when", true},
	} {
		if got := c.table.Has(c.word); got != c.want {
			t.Errorf("%s in a %s: got %v, want %v", c.word, c.place, got, c.want)
		}
	}
}

func TestWhatIsNotListedIsUnknown(t *testing.T) {
	if Task["of_a_later_release"] != Unknown || Options["include_vars"]["of_a_later_release"] != Unknown {
		t.Error("a word that no table lists has a known effect")
	}
}
