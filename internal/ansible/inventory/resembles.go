package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	inventoryWords = strings.Fields("hosts inventory inventories inv")
	stageNames     = strings.Fields("prod production stage staging dev development test testing qa uat local vagrant")
	// inventoryLine matches what no other kind of INI file has.
	inventoryLine = lazy.Regexp(`^\s*(\[[^\s:\]]+:(children|vars)\]|[^\s#;=]+[ \t]+(.*[ \t])?ansible_\w+=)`)
	// otherFolders hold files that may look like inventories and are not read as such.
	otherFolders = []string{
		"group_vars",
		"host_vars",
		"vars",
		"defaults",
		"templates",
		"files",
		"tasks",
		"handlers",
		"meta",
	}
)

// Resembles reports whether a file found in a tree is a static inventory, going by its name and its content.
func Resembles(f *varfile.File) bool {
	extension := filepath.Ext(f.Abs)
	folder := filepath.Base(filepath.Dir(f.Abs))
	stem := strings.TrimSuffix(filepath.Base(f.Abs), extension)
	outer := filepath.Base(filepath.Dir(filepath.Dir(f.Abs)))
	if f.Err != nil || f.Vaulted() || isProgram(f) || (Ignored{}).matches(stem+extension) ||
		slices.Contains(otherFolders, folder) || outer == "group_vars" || outer == "host_vars" {
		return false
	}
	named := hasInventoryName(stem) || extension == ".inventory" || extension == ".hosts" ||
		extension == ".inv"
	if slices.Contains(varfile.Extensions, extension) {
		if root := f.Root(); root != nil && root.Kind == yaml.MappingNode {
			return resemblesYAML(root, named || isStageName(stem) || hasInventoryName(folder))
		}
	}
	plainName := extension == "" || extension == ".ini"
	if !plainName &&
		(!named || slices.Contains([]string{".j2", ".py", ".sh", ".example", ".sample", ".tpl", ".tmpl"}, extension)) {
		return false
	}
	marked := hasInventoryLine(f.Text)
	if !named && strings.Contains(f.Text, "ansible-playbook") && runsPlaybook().MatchString(f.Text) {
		return false
	}
	if !marked && !named && !isStageName(stem) && !hasInventoryName(folder) {
		return false
	}
	r := tryINI(f)
	if len(r.inv.hosts) == 0 && len(r.inv.groups) == 2 {
		return marked
	}
	// A setting such as debug=true reads as a host, but not as one with a usable name.
	hostsOnly := !slices.ContainsFunc(r.inv.hosts, func(h *Host) bool { return !isAddress(h.Name) })
	if marked {
		return named || len(r.errs) == 0 || hostsOnly
	}
	return len(r.errs) == 0 && hostsOnly && (named || len(r.inv.groups) > 2)
}

// hasInventoryLine tries the pattern, which is slow, only on the lines that have one of its words.
func hasInventoryLine(text string) bool {
	for line := range strings.Lines(text) {
		hasWord := strings.Contains(line, "ansible_") || strings.Contains(line, ":children]") ||
			strings.Contains(line, ":vars]")
		if hasWord && inventoryLine().MatchString(line) {
			return true
		}
	}
	return false
}

func hasInventoryName(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(inventoryWords, word) })
}

func isStageName(name string) bool { return slices.Contains(stageNames, strings.ToLower(name)) }

// resemblesYAML reports whether a mapping holds groups alone. Without a telling name, one must list hosts or be all.
func resemblesYAML(root *yaml.Node, named bool) bool {
	found := false
	for name, body := range source.Pairs(root) {
		if !isMappingOrNull(body) {
			return false
		}
		for key, value := range source.Pairs(body) {
			if !slices.Contains(groupKeys, key.Value) || value.Kind == yaml.SequenceNode {
				return false
			}
			found = found || named || name.Value == "all" || key.Value != "vars" && value.Kind == yaml.MappingNode
		}
	}
	return found
}

// runsPlaybook finds a command in a Makefile or a script, whose -e ansible_user=x reads like a host's variable.
var runsPlaybook = lazy.Regexp(`(?m)^[^#;=\n]*\bansible-playbook\s`)
