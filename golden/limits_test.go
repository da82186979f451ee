package golden_test

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

func TestTooManyComputedNamesAreRefused(t *testing.T) {
	for steps, refused := range map[int]bool{20: false, 1500: true} {
		t.Chdir(t.TempDir())
		write(t, "-- site.yml --\n- hosts: all\n  vars: {key: port}\n  tasks:\n"+
			strings.Repeat("    - set_fact: {'{{ key }}': 80}\n", steps))
		result, err := golden.Update(t.Context(), []string{"."}, golden.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := len(result.Errors) == 1 && strings.Contains(result.Errors[0].Error(), "site.yml:1418:7: the playbooks set")
		if got != refused || !refused && len(result.Errors) > 0 {
			t.Errorf("%d steps give %v", steps, result.Errors)
		}
	}
}
