package roundtrip

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// rewrittenModules are those whose tasks a migration writes anew.
var rewrittenModules = []string{"set_fact", "include_vars", "import_role"}

func (c *comparison) compareTasks(was, now *yaml.Node) {
	if !isMapping(was) || !isMapping(now) {
		c.compareData(was, now, asArgument)
		return
	}
	wasKeywords := c.keywordsOf(was)
	nowKeywords := c.keywordsOf(now)
	if isStaticValueTask(wasKeywords) && isStaticValueTask(nowKeywords) {
		wasKeywords = wasKeywords.without("name")
		nowKeywords = nowKeywords.without("name")
	}
	if wasKeywords.get("include_vars") != nil && nowKeywords.get("include_vars") != nil {
		c.compareLoads(was, wasKeywords, nowKeywords)
		return
	}
	module := moduleOf(wasKeywords)
	c.compareEntries(was, wasKeywords, nowKeywords, func(name string, was, now *yaml.Node) {
		switch {
		case name == "set_fact":
			c.compareSetFacts(was, now)
		case name == "import_role":
			c.compareImports(was, now)
		case name == "block" || name == "rescue" || name == "always":
			c.compareLists(was, was, now, c.compareTasks)
		case name == "args" || name == "action" || name == "local_action" || !ansible.IsTaskKeyword(name):
			c.compareArguments(module, was, now)
		default:
			c.compareKeyword(name, was, now)
		}
	})
}

// keywordsOf gives the entries of a task, with one name for the spellings of a module that may be rewritten.
func (c *comparison) keywordsOf(task *yaml.Node) entries {
	all := entriesOf(task)
	for i, found := range all {
		short := ansible.ShortModule(found.name)
		switch {
		case !slices.Contains(rewrittenModules, short):
		case c.Builtin(found.name) == short:
			all[i].name = short
		default:
			all[i].name = "ansible.legacy." + short
		}
	}
	return all
}

func moduleOf(keywords entries) string {
	for _, found := range keywords {
		switch {
		case found.name == "action" || found.name == "local_action":
			return ansible.ShortModule(source.Text(source.Get(found.value, "module")))
		case !ansible.IsTaskKeyword(found.name):
			return ansible.ShortModule(found.name)
		}
	}
	return ""
}

// compareKeyword compares a keyword that plays, blocks and tasks may share.
func (c *comparison) compareKeyword(name string, was, now *yaml.Node) {
	switch name {
	case "when", "until", "changed_when", "failed_when", "break_when":
		c.compareData(was, now, asCondition)
	case "vars":
		c.compareData(was, now, asVariable)
	case "loop_control":
		c.compareMappings(was, now, c.compareKeyword)
	default:
		c.compareData(was, now, asArgument)
	}
}

func (c *comparison) compareArguments(module string, was, now *yaml.Node) {
	if was.Kind == yaml.ScalarNode && now.Kind == yaml.ScalarNode {
		c.compareLines(was, now)
		return
	}
	c.compareMappings(was, now, func(name string, was, now *yaml.Node) {
		switch {
		case module == "assert" && name == "that", module == "debug" && name == "var":
			c.compareData(was, now, asCondition)
		case strings.HasPrefix(module, "include") && name == "apply":
			c.compareMappings(was, now, c.compareKeyword)
		default:
			c.compareData(was, now, asArgument)
		}
	})
}

// compareLines compares arguments on one line. Ansible splits those before it reads their tags, and counts the quotes
// and braces inside tags too.
func (c *comparison) compareLines(was, now *yaml.Node) {
	count := len(c.faults)
	c.compareScalars(was, now, asArgument)
	if len(c.faults) > count || was.Value == now.Value {
		return
	}
	wasArgs, wasWords := keyvalue.Split(was.Value, false)
	nowArgs, nowWords := keyvalue.Split(now.Value, false)
	sameQuoting := func(a, b keyvalue.Argument) bool { return isQuoted(was.Value, a) == isQuoted(now.Value, b) }
	if len(wasWords) != len(nowWords) || !slices.EqualFunc(wasArgs, nowArgs, sameQuoting) {
		c.differs(was, "Ansible would split its arguments otherwise")
	}
}

func isQuoted(line string, arg keyvalue.Argument) bool {
	return strings.ContainsAny(line[arg.KeySpan.End:arg.ValueSpan.Start], `"'`)
}

// freeForm is Ansible's name for the text among a module's arguments that has no key.
const freeForm = "_raw_params"

// argumentsOf reads a module's arguments, from a mapping or from key=value.
func argumentsOf(value *yaml.Node) entries {
	if value.Kind != yaml.ScalarNode {
		return entriesOf(value)
	}
	var all entries
	add := func(name, text string) {
		n := varfile.String(text)
		n.Style = yaml.DoubleQuotedStyle
		if ownTag(value) != "" {
			n.Tag = value.Tag
		}
		all = append(all.without(name), entry{name, n})
	}
	args, words := keyvalue.Split(value.Value, false)
	for _, arg := range args {
		add(arg.Key, arg.Value)
	}
	if len(words) > 0 {
		add(freeForm, value.Value[words[0].Start:words[len(words)-1].End])
	}
	return all
}

// compareModuleArguments compares arguments however they are written. Those of key=value have no nodes of their own.
func (c *comparison) compareModuleArguments(
	was *yaml.Node,
	wasArgs, nowArgs entries,
	compare func(string, *yaml.Node, *yaml.Node),
) {
	if was.Kind == yaml.ScalarNode {
		c.asOne(was, func() { c.compareEntries(was, wasArgs, nowArgs, compare) })
	} else {
		c.compareEntries(was, wasArgs, nowArgs, compare)
	}
}

func (c *comparison) compareSetFacts(was, now *yaml.Node) {
	c.compareModuleArguments(was, argumentsOf(was), argumentsOf(now), func(name string, was, now *yaml.Node) {
		switch {
		case name == "cacheable" && was.Kind == yaml.ScalarNode && was.Value == now.Value: // true or "true"
		case c.defined != nil && c.defined[c.originalOf(was)]:
			c.compareAccumulations(name, was, now)
		default:
			c.compareData(was, now, asArgument)
		}
	})
}

func (c *comparison) compareImports(was, now *yaml.Node) {
	arguments := func(value *yaml.Node) entries {
		all := argumentsOf(value)
		if ansible.IsTrue(all.get("public")) && !c.privateImports { // which is the default
			return all.without("public")
		}
		return all
	}
	c.compareModuleArguments(was, arguments(was), arguments(now), c.compareKeyword)
}
