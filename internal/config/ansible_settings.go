package config

import (
	"cmp"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

func ansibleVersion(into *string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		_, err := release.Parse(n.Value)
		return cmp.Or(single(into)(n), err)
	}
}

// namePattern leaves out what no variable's name holds, so that a path or a regular expression is not taken for a
// pattern that matches nothing.
var namePattern = lazy.Regexp(`^[\w*]+$`)

// namePatterns reads a list of patterns of variables' names, or a single one.
func namePatterns(into *[]string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		items := []*yaml.Node{n}
		if n.Kind == yaml.SequenceNode {
			items = source.Items(n)
		}
		*into = nil
		for _, item := range items {
			pattern := source.Text(item)
			if pattern == "" {
				return errors.New(`expected a list of patterns, such as ["vault_*"]`)
			}
			if !namePattern().MatchString(pattern) {
				return fmt.Errorf("%q is not a pattern of names; write a name with * for any text, such as vault_*", pattern)
			}
			*into = append(*into, pattern)
		}
		return nil
	}
}
