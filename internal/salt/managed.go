package salt

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A state is not YAML until it is rendered, so its arguments are found by their indentation.
var (
	argument   = lazy.Regexp(`^(\s*)- +(\w+) *:(.*)`)
	statements = lazy.Regexp(`(?s)\{%.*?%\}|\{#.*?#\}`)
	outputs    = lazy.Regexp(`(?s)\{\{.*?\}\}`)
	saltURL    = lazy.Regexp(`salt://[^\s'",?\]]+`)
	finalKey   = lazy.Regexp(`([\w.]+)['"]\]\s*\}\}|\.(\w+)\s*\}\}`)
	quotedName = lazy.Regexp(`['"]([\w./-]+)['"]`)
)

// statesOf gives the arguments of each state, by name.
func statesOf(text string) []map[string]string {
	var states []map[string]string
	indent := -1
	name := ""
	for line := range strings.Lines(statements().ReplaceAllString(text, "")) {
		content := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " "))
		switch match := argument().FindStringSubmatch(line); {
		case content == "" || content[0] == '#':
		case indent >= 0 && depth > indent:
			states[len(states)-1][name] += line
		case match != nil:
			if depth != indent {
				states = append(states, map[string]string{})
			}
			indent = depth
			name = match[2]
			states[len(states)-1][name] += match[3] + "\n"
		case !strings.HasPrefix(content, "{{") || strings.HasSuffix(content, ":"):
			indent = -1
		}
	}
	return states
}

// addManaged adds the sources of the states that have template: jinja.
func (f *finder) addManaged(file *varfile.File) {
	if !strings.Contains(file.Text, "source") {
		return
	}
	for _, state := range statesOf(file.Text) {
		engine := strings.Trim(state["template"], " \t\r\n'\"")
		sources := state["source"] + state["sources"]
		named := f.sources(file, outputs().ReplaceAllString(sources, ansible.Wildcard))
		if !strings.HasPrefix(engine, "jinja") {
			for _, path := range named {
				f.static[path] = f.static[path] || !strings.Contains(sources, "{{")
			}
			continue
		}
		if len(named) == 0 && strings.Contains(sources, "{{") {
			named = f.computedSources(file, sources)
		}
		for _, path := range named {
			if source := f.loader.Load(path); source.Err == nil && ansible.Templated(source.Text) {
				t := f.add(source)
				t.TopLevel = true
				t.Prints = true
			}
		}
	}
}

// sources resolves the salt:// addresses in a text. One that is a folder stands for all that is in it.
func (f *finder) sources(from *varfile.File, text string) (paths []string) {
	for _, address := range saltURL().FindAllString(text, -1) {
		found := f.resolve(from, address)
		folder := "/" + strings.Trim(address[len("salt://"):], "*/") + "/"
		if len(found) == 0 && strings.Count(folder, "/") > 2 && !strings.Contains(folder, ansible.Wildcard) {
			found = slices.DeleteFunc(
				slices.Clone(f.paths),
				func(path string) bool { return !strings.Contains(filepath.ToSlash(path), folder) || IsState(path) },
			)
		}
		paths = append(paths, found...)
	}
	return paths
}

// computedSources follows the two ways in which formulas compute a source: files_switch, and a key of their default
// settings.
func (f *finder) computedSources(from *varfile.File, expression string) (paths []string) {
	for _, match := range quotedName().FindAllStringSubmatch(expression, -1) {
		paths = append(paths, f.resolve(from, "files/*/"+match[1])...)
	}
	lastKey := finalKey().FindStringSubmatch(expression)
	if lastKey == nil {
		return paths
	}
	setting := regexp.MustCompile(
		`(?m)(^|[\s'"{])` + regexp.QuoteMeta(lastKey[1]+lastKey[2]) + `['"]?: *['"]?(salt://[^\s'",]+)`,
	)
	for _, name := range []string{"defaults.yaml", "map.jinja"} {
		for _, path := range f.resolve(from, name) {
			for _, match := range setting.FindAllStringSubmatch(f.loader.Load(path).Text, -1) {
				paths = append(paths, f.resolve(from, match[2])...)
			}
		}
	}
	return paths
}
