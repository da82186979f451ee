// Package ansiblecfg reads the settings in ansible.cfg that decide which value a variable has.
package ansiblecfg

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Config holds the settings. Its paths are absolute.
type Config struct {
	// These are empty unless set: Ansible's defaults for them lie outside any project.
	Inventory, RolesPath, CollectionsPath []string

	MergeHashes bool
	// PrivateRoleVars is nil if it is not set.
	PrivateRoleVars *bool
	// Precedence orders the sources of group variables, weakest first.
	Precedence  []string
	InjectFacts bool
	// PlaybookVarsRoot is top, bottom or all.
	PlaybookVarsRoot string
}

// Default returns the settings of a project that has no ansible.cfg.
func Default() Config {
	return Config{
		Precedence: []string{
			"all_inventory", "groups_inventory", "all_plugins_inventory", "all_plugins_play", "groups_plugins_inventory", "groups_plugins_play",
		},
		InjectFacts:      true,
		PlaybookVarsRoot: "top",
	}
}

// pythonRules makes the library read as Python's configparser does.
var pythonRules = ini.LoadOptions{
	InsensitiveKeys: true, IgnoreContinuation: true, IgnoreInlineComment: true, PreserveSurroundedQuote: true,
}

// comment matches a comment. After a value, a # does not start one.
var comment = lazy.Regexp(`(?m)(^|[ \t]);.*$|^[ \t]*#.*$`)

// joinValues drops comments and puts each value on one line. Python continues a value on the lines that are
// indented more than its key; the library would take any indented line, and so lose keys that are all indented.
func joinValues(text string) []byte {
	var out []byte
	keyIndent := len(text)
	for line := range strings.Lines(comment().ReplaceAllString(strings.TrimPrefix(text, "\uFEFF"), "")) {
		trimmed := strings.TrimSpace(line)
		switch indent := strings.Index(line, trimmed); {
		case trimmed == "":
		case indent > keyIndent:
			out = append(out, " "+trimmed...)
		case trimmed[0] == '[':
			out, keyIndent = append(out, "\n"+trimmed...), len(text)
		default:
			out, keyIndent = append(out, "\n"+trimmed...), indent
		}
	}
	return out
}

// Read reads an ansible.cfg. Its error is a *source.Error, and comes with the settings that could be read.
func Read(f *varfile.File) (Config, error) {
	c := Default()
	if f.Err != nil {
		return c, f.Err
	}
	parsed, err := ini.LoadSources(pythonRules, joinValues(f.Text))
	if err != nil {
		message := strings.TrimSpace(err.Error())
		_, line, _ := strings.Cut(message, ": ") // the library quotes the line, and does not count it
		if at := strings.Index(f.Text, line); line != "" && at >= 0 {
			return c, f.File.ErrorAt(at, message)
		}
		return c, &source.Error{Path: f.Path, Message: message}
	}
	s := &settings{file: f, parsed: parsed}
	c.Inventory = s.paths("inventory", ",")
	c.RolesPath = s.paths("roles_path", ":")
	if c.CollectionsPath = s.paths("collections_path", ":"); c.CollectionsPath == nil {
		c.CollectionsPath = s.paths("collections_paths", ":") // the older spelling
	}
	c.MergeHashes = s.choice("hash_behaviour", "replace", "merge") == "merge"
	c.PlaybookVarsRoot = s.choice("playbook_vars_root", "top", "bottom", "all")
	c.PrivateRoleVars = s.flag("private_role_vars")
	if inject := s.flag("inject_facts_as_vars"); inject != nil {
		c.InjectFacts = *inject
	}
	if order := s.list("precedence", ","); order != nil {
		c.Precedence = order
	}
	return c, s.err
}

type settings struct {
	file   *varfile.File
	parsed *ini.File
	err    error
}

func (s *settings) text(key string) string {
	for _, name := range []string{"defaults", ini.DefaultSection} {
		if section := s.parsed.Section(name); section.HasKey(key) {
			return section.Key(key).Value()
		}
	}
	return ""
}

func unquote(text string) string {
	if len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1] {
		return text[1 : len(text)-1]
	}
	return text
}

func (s *settings) list(key, separator string) []string {
	var items []string
	for item := range strings.SplitSeq(s.text(key), separator) {
		if item = unquote(strings.TrimSpace(item)); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (s *settings) paths(key, separator string) []string {
	paths, dir := s.list(key, separator), filepath.Dir(s.file.Abs)
	for i, path := range paths {
		path = os.Expand(strings.ReplaceAll(path, "{{CWD}}", dir), func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
			path = home + path[1:]
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		paths[i] = filepath.Clean(path)
	}
	return paths
}

// flag returns nil for a key that is not set. As in Ansible, a word that does not mean true is false.
func (s *settings) flag(key string) *bool {
	if text := strings.ToLower(s.text(key)); text != "" {
		return new(slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, text))
	}
	return nil
}

// choice returns one of the choices, of which the first is the default.
func (s *settings) choice(key string, choices ...string) string {
	text := cmp.Or(unquote(s.text(key)), choices[0])
	if slices.Contains(choices, text) {
		return text
	}
	if s.err == nil {
		at := 0
		if span := regexp.MustCompile(`(?im)^[ \t]*` + key).FindStringIndex(s.file.Text); span != nil {
			at = span[0]
		}
		s.err = s.file.File.ErrorAt(at, key+" must be one of: "+strings.Join(choices, ", "))
	}
	return choices[0]
}
