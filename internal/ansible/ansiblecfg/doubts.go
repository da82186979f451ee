package ansiblecfg

import (
	"slices"
	"strings"
)

// doubted is a setting that is not followed. It puts every value in doubt unless it holds only what is harmless.
func doubted(key, variable string, harmless ...string) setting {
	return setting{
		keys:      []string{key},
		variables: []string{variable},
		apply: func(c *Config, v value) error {
			differs := func(item string) bool { return !slices.Contains(harmless, strings.ToLower(item)) }
			if slices.ContainsFunc(v.names(","), differs) {
				c.Doubts = append(c.Doubts, "the setting "+v.name+" is not followed, and may change it")
			}
			return nil
		},
	}
}

// SelectsByTags reports whether the settings may leave out a task whatever its own tags are.
func (c Config) SelectsByTags() bool {
	isSpecial := func(tag string) bool { return tag == "all" || tag == "tagged" || tag == "untagged" }
	return len(c.RunTags) > 0 && !slices.Contains(c.RunTags, "all") || slices.ContainsFunc(c.SkipTags, isSpecial)
}
