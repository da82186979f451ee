package roundtrip

import (
	"cmp"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

func (c *comparison) compareDocument(kind ansible.Kind, was, now *yaml.Node) {
	switch kind {
	case ansible.PlaybookFile:
		c.compareLists(was, was, now, c.comparePlays)
	case ansible.TasksFile:
		c.compareLists(was, was, now, c.compareTasks)
	case ansible.MetaFile:
		c.compareMappings(was, now, func(name string, was, now *yaml.Node) {
			if name == "dependencies" {
				c.compareLists(was, was, now, c.compareRoleEntries)
			} else {
				c.compareData(was, now, asLiteral)
			}
		})
	default:
		c.compareData(was, now, asVariable)
	}
}

func (c *comparison) comparePlays(was, now *yaml.Node) {
	if !isMapping(was) || !isMapping(now) {
		c.compareData(was, now, asArgument)
		return
	}
	wasKeywords := entriesOf(was)
	nowKeywords := entriesOf(now)
	// An empty keyword of these is as good as none.
	for name, compare := range map[string]func(was, now *yaml.Node){
		"vars_files":  c.compareVarsFiles,
		"vars_prompt": c.comparePrompts,
	} {
		list := wasKeywords.get(name)
		c.compareLists(cmp.Or(list, was), list, nowKeywords.get(name), compare)
	}
	keywords := func(all entries) entries {
		if vars := all.get("vars"); vars != nil && (vars.Tag == "!!null" || isMapping(vars) && len(vars.Content) == 0) {
			all = all.without("vars")
		}
		return all.without("vars_files", "vars_prompt")
	}
	c.compareEntries(was, keywords(wasKeywords), keywords(nowKeywords), func(name string, was, now *yaml.Node) {
		switch name {
		case "pre_tasks", "tasks", "post_tasks", "handlers":
			c.compareLists(was, was, now, c.compareTasks)
		case "roles":
			c.compareLists(was, was, now, c.compareRoleEntries)
		default:
			c.compareKeyword(name, was, now)
		}
	})
}

// compareVarsFiles compares an entry of vars_files, which is a name or a list of alternatives.
func (c *comparison) compareVarsFiles(was, now *yaml.Node) {
	c.asOne(was, func() {
		c.compareLists(was, was, now, func(was, now *yaml.Node) { c.compareData(was, now, asArgument) })
	})
}

func (c *comparison) comparePrompts(was, now *yaml.Node) {
	c.asOne(was, func() {
		c.compareMappings(was, now, func(_ string, was, now *yaml.Node) { c.compareData(was, now, asArgument) })
	})
}

// compareRoleEntries compares an entry of roles or dependencies, in which any key but a keyword is a parameter.
func (c *comparison) compareRoleEntries(was, now *yaml.Node) {
	keywords := func(entry *yaml.Node) entries {
		if entry.Kind == yaml.ScalarNode {
			return entries{{"role", entry}}
		}
		all := entriesOf(entry)
		if source.Get(entry, "public") != nil && !c.readsPublic() { // a parameter that nothing reads
			return all.without("public")
		}
		return all
	}
	c.compareEntries(was, keywords(was), keywords(now), func(name string, was, now *yaml.Node) {
		if name == "when" {
			c.compareKeyword(name, was, now)
		} else {
			c.compareData(was, now, asVariable)
		}
	})
}
