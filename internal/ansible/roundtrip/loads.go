package roundtrip

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// compareLoads compares two include_vars tasks.
func (c *comparison) compareLoads(task *yaml.Node, was, now entries) {
	wasValue := was.get("include_vars")
	nowValue := now.get("include_vars")
	wasArgs := argumentsOf(wasValue)
	nowArgs := argumentsOf(nowValue)
	c.asOne(task, func() { c.compareLoadArguments(task, wasArgs, nowArgs) })
	c.compareEntries(task, was, now, func(name string, was, now *yaml.Node) {
		switch name {
		case "include_vars":
		case "with_first_found":
			c.asOne(task, func() { c.compareData(was, now, asArgument) })
		default:
			c.compareKeyword(name, was, now)
		}
	})
}

// onlyFile returns the name of the file, if that is the only argument.
func onlyFile(args entries) *yaml.Node {
	if len(args) != 1 {
		return nil
	}
	return cmp.Or(args.get("file"), args.get(freeForm))
}

func (c *comparison) compareLoadArguments(task *yaml.Node, was, now entries) {
	wasFile := onlyFile(was)
	nowFile := onlyFile(now)
	if wasFile == nil || nowFile == nil {
		c.compareEntries(task, was, now, c.compareKeyword)
		return
	}
	wasValues := c.before.lazyValues(c.file, wasFile)
	nowValues := c.after.lazyValues(c.file, nowFile)
	switch {
	case wasValues != nil && nowValues != nil:
		c.compareData(wasValues, nowValues, asVariable)
	// Only without its key is the name stripped of final line feeds, such as a folded variable brings.
	case was[0].name == freeForm && now[0].name != freeForm && strings.HasSuffix(wasFile.Value, "}"):
		c.differs(task, "a line feed at the end of the file's name would no longer be removed")
	default:
		c.compareData(wasFile, nowFile, asArgument)
	}
}

// Two things that compile makes of scoped source are named after their lines, which a migration moves.

// lazyValues returns the content of the file that compile adds beside another for a lazy set, if name is that of one.
func (v *version) lazyValues(beside *varfile.File, name *yaml.Node) *yaml.Node {
	path := filepath.Join(beside.Dir(), name.Value)
	if added := v.compiled[path]; added != nil && !v.project.Loader.IsFile(path) {
		return added.Root()
	}
	return nil
}

func isStaticValueTask(keywords entries) bool {
	return strings.HasPrefix(source.Text(keywords.get("name")), "Evaluate static value ")
}
