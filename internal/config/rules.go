package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/salt/whitespace"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A RuleLevel is off, note, warning or error, with the place that sets it. The linter checks the rule's name.
type RuleLevel struct {
	Level string
	Path  string // absolute
	Line  int
}

func (s *Settings) readRules(n *yaml.Node) error {
	if n.Kind != yaml.MappingNode {
		return errors.New("expected lines of the form rule-name: level")
	}
	levels := map[string]RuleLevel{}
	maps.Copy(levels, s.Rules)
	for name, level := range source.Pairs(n) {
		if !slices.Contains([]string{"off", "note", "warning", "error"}, level.Value) {
			return nodeError{level, fmt.Errorf("a level is off, note, warning or error, and not %q", level.Value)}
		}
		levels[name.Value] = RuleLevel{level.Value, filepath.Join(s.Dir, settingsFile), name.Line}
	}
	s.Rules = levels
	return nil
}

// CheckWhitespace checks the name of the Jinja setting that Salt's files are written for.
func CheckWhitespace(name string) error { return checkChoice("whitespace", name, whitespace.Names...) }

// CheckWhitespaceFix checks the name of a form of the whitespace fix.
func CheckWhitespaceFix(name string) error {
	return checkChoice("whitespace-fix", name, "marks", "old-jinja", "header")
}

func checkChoice(what, choice string, choices ...string) error {
	if choice != "" && !slices.Contains(choices, choice) {
		return fmt.Errorf("%s is one of %s, and not %q", what, strings.Join(choices, ", "), choice)
	}
	return nil
}
