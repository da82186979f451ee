package hiera

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// ConfigName is the name of the file that declares a hierarchy.
const ConfigName = "hiera.yaml"

// ErrOldVersion matches the error for a hiera.yaml of version 3 or 4.
var ErrOldVersion = errors.New("only version 5 of hiera.yaml is read")

const (
	yamlBackend  = "yaml_data"
	jsonBackend  = "json_data"
	eyamlBackend = "eyaml_lookup_key"
)

var (
	backendKeys  = []string{"data_hash", "lookup_key", "data_dig", "hiera3_backend", "v4_data_hash"}
	locationKeys = []string{"path", "paths", "glob", "globs", "mapped_paths", "uri", "uris"}
	defaultsKeys = slices.Concat([]string{"datadir", "options"}, backendKeys[:3])
	levelKeys    = slices.Concat([]string{"name", "datadir", "options"}, backendKeys, locationKeys)
	configKeys   = []string{"version", "defaults", "hierarchy", "default_hierarchy", "plan_hierarchy"}
)

var configSigns = lazy.Regexp(`hierarchy["']?\s*:|version["']?\s*:\s*5\b`)

// Resembles tells Hiera's hiera.yaml from a template for one, or from another tool's file of that name.
func Resembles(f *varfile.File) bool {
	isTemplate := strings.Contains(f.Text, "<%") || strings.Contains(f.Text, "{{")
	return f.Err != nil || configSigns().MatchString(f.Text) && !isTemplate && len(source.Items(f.Root())) == 0
}

// A config is one hiera.yaml: that of the environment, or of a module.
type config struct {
	file        *varfile.File
	dir, module string
	// fallback is a module's default_hierarchy.
	levels, fallback []*level
	err              error
}

type level struct {
	name, backend, datadir string
	line                   int
	// patterns holds the paths or globs. It is empty for a backend that reads no files.
	patterns []string
	glob     bool
	// each and as are the first two parts of mapped_paths.
	each, as string
}

func (l *level) readable() bool {
	return l.backend == yamlBackend || l.backend == jsonBackend || l.backend == eyamlBackend
}

func readConfig(file *varfile.File, dir, module string) *config {
	c := &config{file: file, dir: dir, module: module}
	root, err := (&decoder{file: file}).decode()
	if c.err = err; err != nil {
		return c
	}
	switch version := root.Get("version"); {
	case root.Kind != Hash:
		c.fail(root, "this must be a hash with version: 5 and a hierarchy")
	case version == nil || version.Text == "3" || version.Text == "4":
		c.err = fmt.Errorf("%s: without version: 5 this is for Hiera 3 or 4, and %w", file.Path, ErrOldVersion)
	case version.Kind != Integer || version.Text != "5":
		c.fail(version, "the version must be the number 5")
	}
	c.checkKeys(root, "the file", configKeys)
	base := level{name: "Common", backend: yamlBackend, datadir: "data", line: 1}
	if defaults := root.Get("defaults"); !defaults.isNull() {
		c.checkKeys(defaults, "defaults", defaultsKeys)
		base.datadir = cmp.Or(c.text(defaults.Get("datadir")), base.datadir)
		base.backend = c.text(defaults.Get(c.oneOf(defaults, backendKeys)))
	}
	c.levels = c.hierarchy(root.Get("hierarchy"), base)
	c.fallback = c.hierarchy(root.Get("default_hierarchy"), base)
	if root.Get("hierarchy").isNull() {
		base.patterns = []string{"common.yaml"}
		c.levels = []*level{&base}
	}
	if len(c.fallback) > 0 && module == "" {
		c.fail(root.Get("default_hierarchy"), "only a module may have a default_hierarchy")
	}
	return c
}

func (c *config) fail(at *Value, format string, args ...any) {
	if c.err == nil {
		c.err = c.file.ErrorAt(at.Node, fmt.Sprintf(format, args...))
	}
}

func (c *config) checkKeys(hash *Value, what string, known []string) {
	if hash.Kind != Hash {
		c.fail(hash, "%s must be a hash, and is %s", what, hash.Kind)
	}
	for key := range hash.Pairs() {
		if !slices.Contains(known, key.Text) {
			c.fail(key, "Hiera knows no key %q in %s; %s", key.Text, what, suggest(key.Text, known))
		}
	}
}

func suggest(name string, known []string) string {
	if near, ok := nearest.Name(name, known); ok {
		return "did you mean " + near + "?"
	}
	return "choose from " + strings.Join(known, ", ")
}

func (c *config) oneOf(hash *Value, keys []string) (found string) {
	for key := range hash.Pairs() {
		if slices.Contains(keys, key.Text) {
			if found != "" {
				c.fail(key, "%s and %s cannot be used together", found, key.Text)
			}
			found = key.Text
		}
	}
	return found
}

func (c *config) text(v *Value) string {
	if v == nil {
		return ""
	}
	if v.Kind != String || v.Text == "" {
		c.fail(v, "a string that is not empty is needed here, and this is %s", v)
	}
	for _, tag := range Tags(v.Text) {
		if tag.Function != "" {
			c.fail(v, "%s() cannot be used in %s", tag.Function, ConfigName)
		}
	}
	return v.Text
}

func (c *config) hierarchy(list *Value, base level) (levels []*level) {
	if list.isNull() {
		return nil
	}
	if list.Kind != Array {
		c.fail(list, "a hierarchy must be an array, and this is %s", list.Kind)
	}
	names := map[string]bool{}
	for _, entry := range list.Items {
		l := c.level(entry, base)
		if names[l.name] {
			c.fail(entry, "two levels have the name %q", l.name)
		}
		names[l.name] = true
		levels = append(levels, l)
	}
	return levels
}

func (c *config) level(entry *Value, l level) *level {
	c.checkKeys(entry, "a level", levelKeys)
	if name := entry.Get("name"); name == nil || name.Kind != String || name.Text == "" {
		c.fail(entry, "a level needs a name that is a string")
	} else {
		l.name = name.Text
	}
	l.line = entry.Node.Line
	l.datadir = cmp.Or(c.text(entry.Get("datadir")), l.datadir)
	l.backend = cmp.Or(c.text(entry.Get(c.oneOf(entry, backendKeys))), l.backend)
	if l.backend == "" {
		c.fail(entry, "the level %q needs data_hash, lookup_key or data_dig, here or in defaults", l.name)
	}
	kind := c.oneOf(entry, locationKeys)
	switch given := entry.Get(kind); {
	case given == nil || strings.HasPrefix(kind, "uri"):
		if l.readable() {
			c.fail(entry, "the level %q needs path, paths, glob, globs or mapped_paths", l.name)
		}
	case kind == "path" || kind == "glob":
		l.patterns = []string{c.text(given)}
	case given.Kind != Array || len(given.Items) == 0:
		c.fail(given, "%s must be an array that is not empty", kind)
	case kind != "mapped_paths":
		for _, item := range given.Items {
			l.patterns = append(l.patterns, c.text(item))
		}
	case len(given.Items) != 3:
		c.fail(given, "mapped_paths takes a fact, a name for its elements, and a path")
	default:
		l.each = c.text(given.Items[0])
		l.as = c.text(given.Items[1])
		l.patterns = []string{c.text(given.Items[2])}
	}
	l.glob = strings.HasPrefix(kind, "glob")
	return &l
}

// under joins paths as Ruby does: an absolute one ignores the folder.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
