// Package config reads the settings, and finds the files that they and git leave to work on.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// settingsFile is the name of the file that holds a project's settings.
const settingsFile = ".varmigrate.yaml"

// Settings are those of the nearest settings file. If another lies above it,
// the keys that the nearest leaves out are inherited, and both exclude.
type Settings struct {
	Dir         string   // the absolute folder of the settings file, "" if there is none
	exclude     []string // patterns as in .gitignore, with {a,b} too, relative to Dir
	ArgoVersion string   // as written, so that 3.10 is not 3.1

	AnsibleVersion string
	Inventories    []string // as for -i, made absolute
	ExtraVars      []string // as for -e, with files made absolute

	// VaultNames holds the patterns of the names that wholly encrypted files define.
	VaultNames []string

	// Scoped, Qualify and ShortScopes are as the flags of rewrite. State holds the absolute paths that compile links to
	// the source.
	Scoped, ShortScopes bool
	Qualify             string
	State               []string
	// Verbatim holds the absolute paths of files and folders whose braces are not Ansible's.
	Verbatim []string

	// Plain is as the flag of rewrite. An item of expressions may say otherwise.
	Plain bool

	// Rules holds the level of each rule of lint that has one, and Baseline the absolute path of its baseline, if any.
	Rules    map[string]RuleLevel
	Baseline []string
	// Whitespace and WhitespaceFix are as the flags of lint.
	Whitespace, WhitespaceFix string
	Golden                    Golden

	excluded patterns
	places   []Place
}

// keys has the reader of each setting.
func (s *Settings) keys() map[string]func(*yaml.Node) error {
	return map[string]func(*yaml.Node) error{
		"exclude":      globs(&s.exclude),
		"argo-version": argoVersion(&s.ArgoVersion),
		"expressions":  s.readPlaces,
		"plain":        func(n *yaml.Node) error { return boolean(n, &s.Plain) },

		"ansible-version": ansibleVersion(&s.AnsibleVersion),
		"vault-names":     namePatterns(&s.VaultNames),
		"inventory":       s.arguments(&s.Inventories, ""),
		"extra-vars":      s.arguments(&s.ExtraVars, "@"),
		"scoped":          func(n *yaml.Node) error { return boolean(n, &s.Scoped) },
		"short-scopes":    func(n *yaml.Node) error { return boolean(n, &s.ShortScopes) },
		"qualify":         func(n *yaml.Node) error { return cmp.Or(single(&s.Qualify)(n), CheckQualify(n.Value)) },
		"state":           s.arguments(&s.State, ""),
		"verbatim":        s.arguments(&s.Verbatim, ""),

		"whitespace":     func(n *yaml.Node) error { return cmp.Or(single(&s.Whitespace)(n), CheckWhitespace(n.Value)) },
		"whitespace-fix": func(n *yaml.Node) error { return cmp.Or(single(&s.WhitespaceFix)(n), CheckWhitespaceFix(n.Value)) },
		"golden":         s.readGolden,
		"rules":          s.readRules,
		"baseline":       func(n *yaml.Node) error { return cmp.Or(single(new(string))(n), s.arguments(&s.Baseline, "")(n)) },
	}
}

// SettingsFor returns the settings for a file or folder, which need not exist.
func SettingsFor(files *vfs.FS, path string) (*Settings, error) {
	dir := files.Real(path)
	if info, err := files.Stat(dir); err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return NewFinder(files).In(dir)
}

// A Finder gives the settings of any number of folders, and reads each settings file once. It is safe for concurrent
// use.
type Finder struct {
	mu     sync.Mutex
	loader *settingsLoader
	err    error
}

// NewFinder returns a finder that has read nothing yet.
func NewFinder(files *vfs.FS) *Finder {
	finder := &Finder{}
	finder.loader, finder.err = newSettingsLoader(files)
	return finder
}

// In returns the settings for a folder, given by its real path. Folders under one settings file share them.
func (f *Finder) In(dir string) (*Settings, error) {
	if f.err != nil {
		return nil, f.err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.loader.forDir(dir)
}

// Excludes reports whether the settings exclude path or a folder above it.
func (s *Settings) Excludes(files *vfs.FS, path string) bool {
	if s == nil || len(s.excluded) == 0 {
		return false
	}
	info, err := files.Stat(path)
	return s.excluded.matchWithParents(files.Real(path), err == nil && info.IsDir())
}

// A settingsLoader reads each settings file once.
type settingsLoader struct {
	files   *vfs.FS
	workDir string
	byDir   map[string]loaded
	// withoutFile holds the folders that are known to have no settings file.
	withoutFile map[string]bool
}

type loaded struct {
	settings *Settings
	err      error
}

func newSettingsLoader(files *vfs.FS) (*settingsLoader, error) {
	workDir, err := files.WorkDir()
	if err != nil {
		return nil, source.SystemError(".", "cannot be read", err)
	}
	return &settingsLoader{
		files:       files,
		workDir:     workDir,
		byDir:       map[string]loaded{},
		withoutFile: map[string]bool{},
	}, nil
}

func (l *settingsLoader) forDir(dir string) (*Settings, error) {
	result, ok := l.byDir[dir]
	if ok {
		return result.settings, result.err
	}
	if parent := parentOf(dir); parent != dir {
		result.settings, result.err = l.forDir(parent)
	} else {
		result.settings = &Settings{}
	}
	if result.err == nil && !l.withoutFile[dir] {
		if path := filepath.Join(dir, settingsFile); l.files.Has(path) {
			result.settings, result.err = readSettings(l.files, relative(l.workDir, path), dir, *result.settings)
		}
	}
	l.byDir[dir] = result
	return result.settings, result.err
}

// readSettings lays the file at path over the inherited settings s.
func readSettings(files *vfs.FS, path, dir string, s Settings) (*Settings, error) {
	file, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	parsed, err := source.ParseYAML(file)
	if err != nil {
		return nil, err
	}
	s.Dir = dir
	s.exclude = nil
	readers := s.keys()
	seen := map[string]bool{}
	for _, root := range parsed.Documents {
		if root.Kind != yaml.MappingNode && !isNull(root) {
			return nil, parsed.ErrorAt(root, "settings must be lines of the form key: value")
		}
		for key, value := range source.Pairs(root) {
			read := readers[key.Value]
			switch {
			case read == nil:
				return nil, parsed.ErrorAt(key, unknownKey(key.Value, slices.Sorted(maps.Keys(readers))))
			case seen[key.Value]:
				return nil, parsed.ErrorAt(key, fmt.Sprintf("%s is set twice", key.Value))
			case !isNull(value):
				if err := read(value); err != nil {
					if part, ok := errors.AsType[nodeError](err); ok {
						value = part.node
					}
					return nil, parsed.ErrorAt(value, fmt.Sprintf("%s: %v", key.Value, err))
				}
			}
			seen[key.Value] = true
		}
	}
	s.excluded = slices.Clip(s.excluded)
	for _, glob := range s.exclude {
		s.excluded = append(s.excluded, newPattern(dir, glob))
	}
	return &s, nil
}

func unknownKey(key string, known []string) string {
	if name, ok := nearest.Name(key, known); ok {
		return fmt.Sprintf("unknown setting %q; did you mean %q?", key, name)
	}
	return fmt.Sprintf("unknown setting %q; the settings are %s", key, strings.Join(known, ", "))
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

func single(into *string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.ScalarNode {
			return errors.New("expected a single value")
		}
		*into = n.Value
		return nil
	}
}

func boolean(n *yaml.Node, into *bool) error {
	if n.Decode(into) != nil {
		return errors.New("expected true or false")
	}
	return nil
}

// CheckQualify checks the choice of which names gain a scope.
func CheckQualify(choice string) error {
	if choice != "" && choice != "all" && choice != "changed" {
		return fmt.Errorf("qualify is all or changed, and not %q", choice)
	}
	return nil
}

func argoVersion(into *string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		_, err := argo.ParseReleases(n.Value)
		return cmp.Or(single(into)(n), err)
	}
}

// arguments reads one or more values of a flag. What follows pathPrefix is a path from the settings file's folder.
func (s *Settings) arguments(into *[]string, pathPrefix string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		*into = nil
		for _, item := range append(source.Items(n), n) {
			if item == n && n.Kind == yaml.SequenceNode {
				break
			}
			if item.Kind != yaml.ScalarNode {
				return errors.New("expected text as on the command line, or a list of such")
			}
			value := item.Value
			if path, ok := strings.CutPrefix(value, pathPrefix); ok && !filepath.IsAbs(path) && !strings.Contains(path, ",") {
				value = pathPrefix + filepath.Join(s.Dir, path)
			}
			*into = append(*into, value)
		}
		return nil
	}
}

// globs reads a list of patterns, or a single one.
func globs(into *[]string) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		items := []*yaml.Node{n}
		if n.Kind == yaml.SequenceNode {
			items = source.Items(n)
		}
		for _, item := range items {
			glob := source.Text(item)
			if glob == "" {
				return errors.New("expected a list of patterns; quote one that starts with !, { or [")
			}
			if !newPattern("", glob).valid() {
				return fmt.Errorf("%q is not a valid pattern", glob)
			}
			*into = append(*into, glob)
		}
		return nil
	}
}
