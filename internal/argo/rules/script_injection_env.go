package rules

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// envPrefix keeps a new variable apart from those of the image, and from those that programs obey, such as DEBUG.
const envPrefix = "PARAM_"

var (
	notInEnvName = lazy.Regexp(`[^A-Za-z0-9]+`)
	camelHump    = lazy.Regexp(`([a-z])([A-Z])`)
	prefixedName = lazy.Regexp(envPrefix + `\w+`)
	// envPosition is how a Sensor's parameter names an entry of env.
	envPosition = lazy.Regexp(`\.env\.\d`)
)

type envEntry struct{ name, value string }

// A containerEnv is the env of the container that runs a script, with the entries that fixes would add to it.
type containerEnv struct {
	site      *workflowSite
	container *yaml.Node
	// taken holds the names in use, and added the new entries by the body of their tag.
	taken map[string]bool
	added map[string]envEntry
	// extendedIn is the last edit that has added an entry.
	extendedIn *source.Editor
}

func newContainerEnv(w *workflowSite) *containerEnv {
	c := &containerEnv{site: w, container: w.Parent, taken: map[string]bool{}, added: map[string]envEntry{}}
	for _, n := range w.EnvNeighbours() {
		c.takeNamesBelow(n)
	}
	if source.Get(c.container, "envFrom") != nil {
		c.takeNamesIn(w.File.Text) // the file may hold the ConfigMap or Secret
	}
	return c
}

func (c *containerEnv) takeNamesBelow(n *yaml.Node) {
	n = source.Resolve(n)
	c.takeNamesIn(n.Value)
	for _, child := range n.Content {
		c.takeNamesBelow(child)
	}
}

func (c *containerEnv) takeNamesIn(text string) {
	for _, name := range prefixedName().FindAllString(text, -1) {
		c.taken[name] = true
	}
}

// obstacle says why no entry can be added.
func (c *containerEnv) obstacle(file *scriptFile) string {
	key, list := source.Key(c.container, "env")
	codeKey, _ := source.Key(c.container, c.site.Key.Value)
	switch {
	case codeKey == nil, key == nil && source.Get(c.container, "env") != nil:
		return "a merge key supplies the script or env"
	case key == nil:
	case list.Kind == yaml.AliasNode || list.Anchor != "":
		return "an anchor shares the container's env"
	case list.Kind != yaml.SequenceNode:
		return "the container's env is no list"
	case file.namesEnvPositions():
		return "a parameter of the Sensor names an entry of env by its position"
	}
	for _, from := range source.Items(source.Get(c.container, "envFrom")) {
		prefix := source.Text(source.Get(from, "prefix"))
		if prefix != "" && (strings.HasPrefix(prefix, envPrefix) || strings.HasPrefix(envPrefix, prefix)) {
			return "envFrom may set the same name"
		}
	}
	return ""
}

// holding finds an entry that has just a tag's value, and that nothing else sets.
func (c *containerEnv) holding(tag *ast.Tag) (envEntry, bool) {
	entries := source.Items(source.Get(c.container, "env"))
	nameOf := func(entry *yaml.Node) string { return source.Text(source.Get(entry, "name")) }
	for i, entry := range entries {
		value := source.Text(source.Get(entry, "value"))
		if value != tag.In(c.site.Value) && value != "{{"+strings.TrimSpace(tag.Body)+"}}" {
			continue
		}
		name := nameOf(entry)
		setsAgain := func(later *yaml.Node) bool { return nameOf(later) == name }
		patches := func(n *yaml.Node) bool { return strings.Contains(n.Value, name) }
		if !slices.ContainsFunc(entries[i+1:], setsAgain) && !slices.ContainsFunc(c.site.EnvNeighbours(), patches) {
			return envEntry{name, value}, true
		}
	}
	return envEntry{}, false
}

// newEntry names a tag after the variable that it pastes. Like tags get one entry.
func (c *containerEnv) newEntry(tag *ast.Tag, variable string) envEntry {
	body := strings.TrimSpace(tag.Body)
	if entry, ok := c.added[body]; ok {
		return entry
	}
	parts := strings.Split(variable, ".")
	word := parts[len(parts)-1]
	if len(parts) == 4 && word == "result" {
		word = parts[1] + "_result"
	}
	word = camelHump().ReplaceAllString(word, "${1}_$2")
	stem := envPrefix + strings.ToUpper(notInEnvName().ReplaceAllString(word, "_"))
	entry := envEntry{name: stem, value: tag.In(c.site.Value)}
	for n := 2; c.taken[entry.name]; n++ {
		entry.name = fmt.Sprintf("%s_%d", stem, n)
	}
	c.taken[entry.name] = true
	c.added[body] = entry
	return entry
}

// add writes an entry ahead of the container's own. Kubernetes replaces $(NAME) in a value by an earlier entry, which
// may be a secret. Several fixes may add to one container in one edit.
func (c *containerEnv) add(e *source.Editor, entry envEntry) {
	key, list := source.Key(c.container, "env")
	lines := fmt.Sprintf("- name: %s\n  value: %s", entry.name, source.JSONString(entry.value))
	switch {
	case key == nil && e.InFlow(c.container):
		c.addToFlowContainer(e, entry)
	case key == nil:
		c.addToBlockContainer(e, lines)
	case !e.InFlow(list):
		e.After(key, strings.ReplaceAll("\n"+lines, "\n", "\n"+e.Indent(list)))
	case len(list.Content) > 0:
		e.Prepend(list, c.inFlow(entry))
	default:
		_, end := e.Extent(list)
		separator := ""
		if c.extend(e) {
			separator = ", "
		}
		e.Splice(end-1, end-1, separator+c.inFlow(entry))
	}
}

// extend records that an edit adds an entry, and reports whether it has added one before.
func (c *containerEnv) extend(e *source.Editor) (again bool) {
	again = c.extendedIn == e
	c.extendedIn = e
	return again
}

// addToBlockContainer starts env above the script's key. What follows a block scalar could become a part of it.
func (c *containerEnv) addToBlockContainer(e *source.Editor, lines string) {
	key, _ := source.Key(c.container, c.site.Key.Value)
	if command, _ := source.Key(
		c.container,
		"command",
	); key.Value == "args" && command != nil &&
		command.Line < key.Line {
		key = command // the two belong together
	}
	start, _ := e.Extent(key)
	indent := e.Indent(c.container)
	if !c.extend(e) {
		e.Splice(start, start, "env:\n"+indent)
	}
	step := ""
	if c.indentsLists() {
		step = "  "
	}
	e.Splice(start, start, step+strings.ReplaceAll(lines, "\n", "\n"+indent+step)+"\n"+indent)
}

// indentsLists reports whether the file's author puts a list's dashes to the right of its key.
func (c *containerEnv) indentsLists() bool {
	parsed, _ := c.site.File.YAML() // the site came from it
	for _, document := range parsed.Documents {
		if key, list := source.Key(source.Get(document, "spec"), "templates"); key != nil {
			return list.Column > key.Column
		}
	}
	return true
}

func (c *containerEnv) addToFlowContainer(e *source.Editor, entry envEntry) {
	_, end := e.Extent(c.container.Content[len(c.container.Content)-1])
	if c.extend(e) {
		e.Splice(end, end, ", "+c.inFlow(entry))
		return
	}
	key := "env"
	if c.isJSON() {
		key = `"env"`
	}
	e.Splice(end, end, ", "+key+": ["+c.inFlow(entry))
	// The bracket goes with the next character, so that it stays behind the entries of later fixes.
	e.Splice(end, end+1, "]"+e.Between(end, end+1))
}

func (c *containerEnv) isJSON() bool {
	parsed, _ := c.site.File.YAML() // the site came from it
	return parsed.JSON
}

func (c *containerEnv) inFlow(entry envEntry) string {
	if c.isJSON() {
		return fmt.Sprintf(`{"name": "%s", "value": %s}`, entry.name, source.JSONString(entry.value))
	}
	return fmt.Sprintf("{name: %s, value: %s}", entry.name, source.JSONString(entry.value))
}
