// Package ansible is the host for Ansible. It finds a project's playbooks, roles and inventories, and the expressions in them.
package ansible

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/inventory"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Options are what ansible-playbook would be given.
type Options struct {
	Inventories, ExtraVars []string
	Version                string
	// Loader may be one that has read some of the files already.
	Loader *varfile.Loader
	// Entries holds the files of a walk that has covered the project, if there was one.
	Entries []project.Entry
	// Surroundings is set for one of several projects that lie side by side.
	Surroundings *Surroundings
}

// Surroundings are where a project may find roles, collections and files that are not its own.
type Surroundings struct {
	Dir string
	// Paths lists the files below Dir, in order.
	Paths []string
}

// A Project is a folder of Ansible content. Parts are loaded on demand, so it is not safe for concurrent use.
type Project struct {
	Root     string
	Loader   *varfile.Loader
	Settings *project.Settings
	// Old is set if the project runs on 2.14, and not on 2.20.
	Old bool
	// Minor is the 20 of 2.20.
	Minor int

	// Paths lists every file below Root that git and the settings do not exclude.
	Paths     []string
	Playbooks []*Playbook
	// Inventories holds the sources that were named or, failing that, those that were found.
	Inventories      []string
	InventoriesNamed bool
	Extra            []*varfile.Set
	// FactModules gives the project's own modules that return facts, by name. It is safe for concurrent use.
	FactModules func() map[string]*varfile.File

	around      *Surroundings
	kinds       map[*varfile.File]Kind
	roles       map[string]*Role
	playbooks   map[*varfile.File]*Playbook
	taskLists   map[*varfile.File][]*Task
	collections map[string]string // the folder of each namespace.name
	configs     map[string]ansiblecfg.Config
	problems    map[source.Error]bool
	sites       memo[*varfile.File, func() []*Site]
	parsed      parseCache
	sorted      []*varfile.File

	// These remember answers that every run through a role asks for again.
	placements   memo[string, placement]
	searches     memo[search, []*varfile.File]
	rolePatterns memo[roleName, []*Role]
	namedRoles   memo[roleName, *Role]
	written      memo[*varfile.File, []*Task]
	inventories  memo[string, *inventory.Inventory]
}

// A memo holds the results of a function. The zero memo is empty.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := (*m)[key]
	if !ok {
		if value = compute(); *m == nil {
			*m = memo[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}

// A Kind is what Ansible does with a file.
type Kind int

// The kinds of file.
const (
	PlaybookFile Kind = iota + 1
	TasksFile
	VarsFile
	MetaFile
	TemplateFile
	InventoryFile
)

// ParseVersion returns the second number of a release.
func ParseVersion(version string) (minor int, err error) {
	if _, err := fmt.Sscanf(cmp.Or(version, "2.20"), "2.%d", &minor); err != nil {
		return 0, fmt.Errorf("%q is not a version of ansible-core; write 2.20 or 2.14", version)
	}
	return minor, nil
}

// Open reads the project at root. Its faults are in [Project.Problems].
func Open(root string, options Options) (*Project, error) {
	settings, err := project.SettingsFor(root)
	if err != nil {
		return nil, err
	}
	p := &Project{
		Loader: cmp.Or(options.Loader, varfile.NewLoader(nil)), kinds: map[*varfile.File]Kind{}, roles: map[string]*Role{},
		playbooks: map[*varfile.File]*Playbook{}, taskLists: map[*varfile.File][]*Task{}, collections: map[string]string{},
		configs: map[string]ansiblecfg.Config{}, problems: map[source.Error]bool{}, parsed: parseCache{byText: map[parsedKey]*parsed{}},
	}
	p.Root, p.Settings = p.Loader.Real(root), settings
	if p.Minor, err = ParseVersion(cmp.Or(options.Version, settings.AnsibleVersion)); err != nil {
		return nil, err
	}
	p.Old = p.Minor < 15
	if options.ExtraVars == nil {
		options.ExtraVars = settings.ExtraVars
	}
	if err := p.readExtraVars(options.ExtraVars); err != nil {
		return nil, err
	}
	entries := options.Entries
	if entries == nil {
		var errs []error
		entries, _, errs = project.DiscoverAll([]string{root}, func(string) bool { return true }, p.Loader.Know)
		for _, err := range errs {
			p.Report(err)
		}
	}
	for _, entry := range entries {
		if path := p.Loader.Abs(entry.Path); Inside(path, p.Root) {
			p.Paths = append(p.Paths, path)
		}
	}
	for _, path := range p.Loader.Overlaid() {
		if Inside(path, p.Root) && !p.Loader.IsDir(path) {
			p.Paths = append(p.Paths, path)
		}
	}
	slices.Sort(p.Paths)
	p.Paths = slices.Compact(p.Paths)
	p.around = cmp.Or(options.Surroundings, &Surroundings{p.Root, p.Paths})
	p.preload()
	p.classify()
	p.readContent()
	p.FactModules = sync.OnceValue(p.findFactModules)
	for _, named := range [][]string{options.Inventories, settings.Inventories, p.Config(p.Root).Inventory} {
		if len(named) > 0 && !p.InventoriesNamed {
			p.Inventories, p.InventoriesNamed = named, true
		}
	}
	return p, nil
}

func isYAML(path string) bool {
	return strings.HasSuffix(path, ".yml") || strings.HasSuffix(path, ".yaml")
}

// preload reads the templates and parses the YAML files on all cores.
func (p *Project) preload() {
	parallel.Each(p.Paths, func(_ int, path string) {
		switch relative := path[len(p.Root):]; {
		case hasPart(relative, "templates"):
			if filepath.Ext(path) == ".j2" {
				p.Loader.Load(path)
			}
		case isYAML(path) && (!hasPart(relative, "files") || !hasPart(relative, "roles")):
			p.Loader.Load(path).Root()
		}
	})
}

// readContent reads the files that are known to hold tasks or variables on all cores.
func (p *Project) readContent() {
	files := p.Files()
	lists := parallel.Map(files, func(f *varfile.File) []*Task {
		switch p.kinds[f] {
		case VarsFile:
			f.Vars()
		case TasksFile:
			return newTasks(f, f.Root())
		}
		return nil
	})
	for i, f := range files {
		if p.kinds[f] == TasksFile {
			p.taskLists[f] = lists[i]
		}
	}
}

func (p *Project) findFactModules() map[string]*varfile.File {
	modules := map[string]*varfile.File{}
	for _, path := range p.Paths {
		if folder := filepath.Base(filepath.Dir(path)); folder == "library" || folder == "action_plugins" || folder == "modules" {
			if f := p.Loader.Load(path); strings.Contains(f.Text, "ansible_facts") {
				modules[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = f
			}
		}
	}
	return modules
}

// Empty reports whether nothing of Ansible's was found.
func (p *Project) Empty() bool { return len(p.Playbooks) == 0 && len(p.roles) == 0 }

// Kind returns what a file is used as, or 0.
func (p *Project) Kind(f *varfile.File) Kind { return p.kinds[f] }

// Use records what a file is used as, unless that is known, and reports it if it cannot be read as such.
func (p *Project) Use(f *varfile.File, kind Kind) {
	if p.kinds[f] != 0 {
		return
	}
	p.kinds[f] = kind
	p.sorted = nil
	if err := p.Malformed(f); err != nil {
		p.Report(err)
	}
}

// Malformed says why a file that must be YAML cannot be read as such, or returns nil.
func (p *Project) Malformed(f *varfile.File) error {
	if kind := p.kinds[f]; kind == TemplateFile || kind == InventoryFile || f.Vaulted() {
		return nil
	}
	_, err := f.YAML()
	return err
}

// Files lists the files whose use is known, in order.
func (p *Project) Files() []*varfile.File {
	if p.sorted == nil {
		p.sorted = slices.Clip(slices.SortedFunc(maps.Keys(p.kinds), func(a, b *varfile.File) int { return cmp.Compare(a.Path, b.Path) }))
	}
	return p.sorted
}

// Roles lists the roles that are known, in order.
func (p *Project) Roles() []*Role {
	return slices.SortedFunc(maps.Values(p.roles), func(a, b *Role) int { return cmp.Compare(a.Dir, b.Dir) })
}

// Owns reports whether a file is the project's own, and so may be edited.
func (p *Project) Owns(f *varfile.File) bool {
	_, found := slices.BinarySearch(p.Paths, f.Abs)
	return found
}

// Inside reports whether a path is dir or below it.
func Inside(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (path == dir || rest != "" && rest[0] == filepath.Separator)
}

// Report notes a fault of the project, once.
func (p *Project) Report(err error) {
	placed := source.Placed(err)
	p.problems[source.Error{Path: placed.Path, Line: placed.Line, Column: placed.Column, Message: placed.Message}] = true
}

// Problems lists the faults that have been met so far.
func (p *Project) Problems() []source.Error {
	return slices.SortedFunc(maps.Keys(p.problems), func(a, b source.Error) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Message, b.Message))
	})
}

// Config returns the nearest ansible.cfg at or above a folder of the project.
func (p *Project) Config(dir string) ansiblecfg.Config {
	config, ok := p.configs[dir]
	if ok {
		return config
	}
	switch path := filepath.Join(dir, "ansible.cfg"); {
	case p.Loader.IsFile(path):
		var err error
		if config, err = ansiblecfg.Read(p.Loader.Load(path)); err != nil {
			p.Report(err)
			config = ansiblecfg.Default()
		}
	case dir != p.Root && Inside(dir, p.Root):
		config = p.Config(filepath.Dir(dir))
	default:
		config = ansiblecfg.Default()
	}
	p.configs[dir] = config
	return config
}

// LoadInventory reads inventory sources once, and notes their files as the project's.
func (p *Project) LoadInventory(sources []string) *inventory.Inventory {
	return p.inventories.get(strings.Join(sources, "\x00"), func() *inventory.Inventory {
		loaded, errs := inventory.Load(p.Loader, sources)
		for _, err := range errs {
			p.Report(err)
		}
		for _, f := range loaded.Files {
			p.Use(f, InventoryFile)
		}
		return loaded
	})
}

func text(n *yaml.Node, keys ...string) string { return source.Text(source.Get(n, keys...)) }

// IsTrue reads a keyword's value as Ansible reads a boolean.
func IsTrue(n *yaml.Node) bool {
	return slices.Contains([]string{"true", "yes", "on", "y", "t", "1"}, strings.ToLower(source.Text(n)))
}

// Listed returns the items of a list, or a lone value as the only item.
func Listed(n *yaml.Node) []*yaml.Node {
	if n = source.Resolve(n); n == nil || n.Tag == "!!null" {
		return nil
	}
	if n.Kind == yaml.SequenceNode {
		return source.Items(n)
	}
	return []*yaml.Node{n}
}
