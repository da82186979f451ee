package secret

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// UnderNoLog reports whether no_log may hide a step, be that its own or one that it inherits.
func UnderNoLog(step *plan.Step) bool { return underNoLog(step) }

// Steers reports whether an option only places a file, and so is not what no_log is there to hide.
func Steers(option string) bool { return slices.Contains(steering, option) }

// SetsNoLog reports whether a task, block or play, as it is written, may turn no_log on.
func SetsNoLog(mapping *yaml.Node) bool { return ansible.MayBeTrue(source.Get(mapping, "no_log")) }
