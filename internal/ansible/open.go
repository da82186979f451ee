package ansible

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Options are what ansible-playbook would be given.
type Options struct {
	Inventories, ExtraVars []string
	Version                string
	// OnMachine follows the environment and the paths of this machine, and not the project's ansible.cfg alone.
	OnMachine bool
	// Loader may be one that has read some of the files already.
	Loader *varfile.Loader
	// Templates may hold what another version of the project has parsed.
	Templates *Templates
	// Earlier may be a settled version of the project, whose tasks, sites and parsed texts are then taken over.
	Earlier *Project
	// Entries holds the files of a walk that has covered the project, if there was one.
	Entries []config.Entry
}

// Open reads the project at root. Its faults are in [Project.Problems].
func Open(root string, options Options) (*Project, error) {
	loader := options.Loader
	if loader == nil {
		loader = varfile.NewLoader(nil)
	}
	settings, err := loader.SettingsFor(root)
	if err != nil {
		return nil, err
	}
	p := &Project{
		Loader:      loader,
		kinds:       map[*varfile.File]Kind{},
		onlyText:    map[*varfile.File]bool{},
		roles:       map[string]*Role{},
		collections: map[string]string{},
		problems:    map[source.Error]bool{},
		templates:   cmp.Or(options.Templates, &Templates{}),
	}
	if options.Earlier != nil {
		p.takeFrom(options.Earlier)
	}
	p.Root = p.Loader.Real(root)
	p.Settings = settings
	if p.Release, err = release.Parse(cmp.Or(options.Version, settings.AnsibleVersion)); err != nil {
		return nil, err
	}
	p.onMachine = options.OnMachine
	p.Loader.AddProject(p.Root)
	typed := options.ExtraVars != nil
	if !typed {
		options.ExtraVars = settings.ExtraVars
	}
	if err := p.readExtraVars(options.ExtraVars, typed); err != nil {
		return nil, err
	}
	entries := options.Entries
	if entries == nil {
		var errs []error
		entries, _, errs = config.DiscoverAll(loader.Files, []string{root}, func(string) bool { return true }, loader.Know)
		for _, err := range errs {
			p.Report(err)
		}
	}
	for _, entry := range entries {
		if Inside(entry.Abs, p.Root) {
			p.Paths = append(p.Paths, entry.Abs)
		}
	}
	for _, path := range p.Loader.Overlaid() {
		if Inside(path, p.Root) && !p.Loader.IsDir(path) {
			p.Paths = append(p.Paths, path)
		}
	}
	slices.Sort(p.Paths)
	p.Paths = slices.Compact(p.Paths)
	if options.Earlier != nil {
		p.noteRevision(options.Earlier)
	}
	p.requiredRoles = sync.OnceValue(p.findRequiredRoles)
	p.preload()
	p.classify()
	p.FactModules = sync.OnceValue(p.findFactModules)
	// Each of these replaces those before it.
	for _, named := range [][]string{p.Config(p.Root).Inventory, settings.Inventories, options.Inventories} {
		p.usualInventories = p.Inventories
		if len(named) > 0 {
			p.Inventories = named
			p.inventoriesNamed = true
		}
	}
	return p, nil
}

func isYAML(path string) bool {
	return strings.HasSuffix(path, ".yml") || strings.HasSuffix(path, ".yaml")
}

// preload reads the templates and parses the YAML files on all cores. A large file waits until it is needed.
func (p *Project) preload() {
	parallel.Each(p.Paths, func(_ int, path string) {
		switch relative := path[len(p.Root):]; {
		case hasPart(relative, "templates"):
			if filepath.Ext(path) == ".j2" || hasPart(relative, "roles") {
				p.Loader.Load(path)
			}
		case isYAML(path) && (!hasPart(relative, "files") || !hasPart(relative, "roles")),
			mayHoldVariables(path) && inInventoryVariables(relative):
			if f := p.Loader.Load(path); !f.Large() {
				p.preloadContent(f, relative)
			}
		}
	})
}

// preloadContent reads a file as what its folder suggests.
func (p *Project) preloadContent(f *varfile.File, relative string) {
	switch {
	case hasPart(relative, "tasks") || hasPart(relative, "handlers"):
		p.readTasks(f)
	case hasPart(relative, "defaults") || hasPart(relative, "vars") || inInventoryVariables(relative):
		f.Vars()
	case IsPlaybook(f):
		p.readBooks.get(f, func() *Playbook { return readPlaybook(f) })
	default:
		isInventory(f)
	}
}
