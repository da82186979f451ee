package hiera

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An environment holds what does not depend on the node: the hierarchies, and the files as they are read.
type environment struct {
	loader *varfile.Loader
	// top is the hiera.yaml that was opened. It is a module's if the module stands alone.
	top        *config
	modulePath []string
	// serverPath is a part of modulepath that only the Puppet server has, such as $basemodulepath, or "".
	serverPath string
	// declared holds the modules that the Puppetfile names.
	declared map[string]bool

	modules  map[string]*config
	contents map[contentKey]*content
	globs    map[[2]string][]string
	patterns map[string]*pattern
}

var (
	modulePathSetting = lazy.Regexp(`(?m)^\x{FEFF}?[ \t]*modulepath[ \t]*=[ \t]*["']?([^"'\r\n#]*)`)
	declaredModule    = lazy.Regexp(`(?m)^\x{FEFF}?[ \t]*mod[ \t(]+["'](?:\w+[-/])?(\w+)["']`)
)

func openEnvironment(loader *varfile.Loader, path string, modulePath []string) *environment {
	dir := loader.Real(filepath.Dir(path))
	file := loader.Load(path)
	e := &environment{
		loader:   loader,
		top:      readConfig(file, dir, moduleAt(loader, dir, file)),
		declared: map[string]bool{},
		modules:  map[string]*config{},
		contents: map[contentKey]*content{},
		globs:    map[[2]string][]string{},
		patterns: map[string]*pattern{},
	}
	for _, match := range declaredModule().FindAllStringSubmatch(loader.Load(filepath.Join(dir, "Puppetfile")).Text, -1) {
		e.declared[match[1]] = true
	}
	for _, folder := range modulePath {
		e.modulePath = append(e.modulePath, loader.Real(folder))
	}
	if len(modulePath) == 0 && e.top.module == "" {
		e.readModulePath()
	}
	return e
}

// moduleAt gives the name of the module that a folder is, or "" for an environment.
func moduleAt(loader *varfile.Loader, dir string, config *varfile.File) string {
	has := func(name string) bool { return loader.IsFile(filepath.Join(dir, name)) }
	switch parent := filepath.Base(filepath.Dir(dir)); {
	case has("environment.conf"):
		return ""
	case has("manifests/init.pp"),
		source.Get(config.Root(), "default_hierarchy") != nil,
		parent == "modules",
		parent == "site-modules":
	case !has("metadata.json") || has("Puppetfile") || has("manifests/site.pp"):
		return ""
	}
	name := cmp.Or(
		source.Text(source.Get(loader.Load(filepath.Join(dir, "metadata.json")).Root(), "name")),
		filepath.Base(dir),
	)
	return name[strings.LastIndexAny(name, "-/")+1:]
}

func moduleOf(key string) string {
	if name, _, qualified := strings.Cut(key, "::"); qualified {
		return name
	}
	return ""
}

var moduleName = lazy.Regexp(`^[a-z][a-z0-9_]*$`)

func (e *environment) moduleDir(name string) string {
	for _, folder := range e.modulePath {
		if dir := filepath.Join(folder, name); moduleName().MatchString(name) && e.loader.IsDir(dir) {
			return dir
		}
	}
	return ""
}

// module returns a module's hiera.yaml, or nil.
func (e *environment) module(name string) *config {
	if name != "" && name == e.top.module {
		return e.top
	}
	c, ok := e.modules[name]
	if !ok {
		if dir := e.moduleDir(name); dir != "" && e.loader.IsFile(filepath.Join(dir, ConfigName)) {
			c = readConfig(e.loader.Load(filepath.Join(dir, ConfigName)), dir, name)
		}
		e.modules[name] = c
	}
	return c
}

// absent reports whether the Puppetfile names a module that is not installed.
func (e *environment) absent(name string) bool { return e.declared[name] && e.moduleDir(name) == "" }

// configs lists the hierarchies, the environment's first.
func (e *environment) configs() []*config {
	all := []*config{e.top}
	for _, folder := range e.modulePath {
		children, _ := e.loader.ReadDir(folder) // Puppet too passes over a folder that it cannot read
		for _, child := range children {
			if c := e.module(child.Name()); c != nil && !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

type contentKey struct {
	file *varfile.File
	json bool
}

// A content is a data file, decoded.
type content struct {
	table
	err error
	// ignored is set for a file that holds something other than a hash.
	ignored bool
}

func (e *environment) content(s *Source) *content {
	key := contentKey{s.File, s.level.backend == jsonBackend}
	if e.contents[key] == nil {
		data, err := (&decoder{file: s.File, json: key.json}).decode()
		c := &content{table: tableOf(&Value{Kind: Hash}), err: err}
		switch {
		case err != nil:
		case data.Kind == Hash:
			c.table = tableOf(data)
		case key.json:
			c.err = s.File.ErrorAt(data.Node, "json_data needs an object, and this is "+data.Kind.String())
		default:
			c.ignored = data.Kind != Null
		}
		e.contents[key] = c
	}
	return e.contents[key]
}
