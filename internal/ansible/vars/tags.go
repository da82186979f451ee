package vars

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// passesTags says whether one tags keyword lets what it stands on run.
func (c *Context) passesTags(keyword *yaml.Node) Verdict {
	skipped := c.world.Config.SkipTags
	for _, item := range ansible.Listed(keyword) {
		for tag := range strings.SplitSeq(item.Value, ",") {
			tag = strings.TrimSpace(tag)
			switch {
			case tag == "never":
				return maybe(false, "it has the tag never, and runs only if --tags asks for it")
			case slices.Contains(skipped, tag), len(skipped) > 0 && ansible.Templated(tag):
				return maybe(false, "the settings may skip its tag %s", tag)
			}
		}
	}
	return yes
}

// tagGates lists the doubts that tags raise about the context's step.
func (c *Context) tagGates() []gate {
	var gates []gate
	add := func(owner *plan.Step, keyword *yaml.Node) {
		if keyword == nil {
			return
		}
		if verdict := c.passesTags(keyword); !verdict.Always() {
			gates = append(gates, gate{Verdict: verdict, owner: owner})
		}
	}
	for at := range c.Step.Lineage() {
		add(at, at.Task.Keyword("tags"))
		if at != c.Step && at.Task.Dynamic() {
			add(c.Step, source.Get(at.Task.Apply(), "tags"))
		}
	}
	add(c.Step, source.Get(c.Step.Play.Node, "tags"))
	for _, entry := range c.Step.Play.Imports {
		add(c.Step, source.Get(entry.Node, "tags"))
	}
	if c.world.Config.SelectsByTags() {
		gates = append(gates, gate{Verdict: maybe(true, "the settings choose tasks by their tags"), owner: c.Step})
	}
	return gates
}
