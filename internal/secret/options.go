package secret

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// UnderNoLog reports whether no_log may hide a step, be that its own or one that it inherits.
func UnderNoLog(step *plan.Step) bool { return underNoLog(step) }

// Steers reports whether an option only places a file, and so is not what no_log is there to hide.
func Steers(option string) bool { return slices.Contains(steering, option) }
