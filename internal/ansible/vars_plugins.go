package ansible

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A VarsPlugin is code that Ansible runs for each host and group, and that may define any name.
type VarsPlugin struct {
	Name string
	// File is its source, or else the ansible.cfg that enables it. It is nil if the environment does that.
	File *varfile.File
}

// ShowsItsNames reports whether all that the plugin defines can be read in group_vars and host_vars.
// sops encrypts the values of a file, and not its keys.
func (v VarsPlugin) ShowsItsNames() bool { return v.Name == "community.sops.sops" }

var (
	requiresEnabling = lazy.Regexp(`(?m)^\s+REQUIRES_ENABLED\s*=\s*True\b`)
	// Some projects have a plugin only to check Ansible's version when it is loaded.
	endsByReturningNothing = lazy.Regexp(`def get_vars\([^()]*\):\s+return \{\}\s*\z`)
)

// VarsPlugins lists those that the settings bring in, and those in the vars_plugins of some folders.
// It leaves out Ansible's own host_group_vars.
func (p *Project) VarsPlugins(config ansiblecfg.Config, beside []string) []VarsPlugin {
	var files []*varfile.File
	for _, dir := range config.VarsPluginPath {
		files = append(files, p.activePluginsIn(dir, "")...)
	}
	for _, dir := range beside {
		files = append(files, p.activePluginsIn(dir, "vars_plugins")...)
	}
	var plugins []VarsPlugin
	for _, name := range config.VarsPlugins {
		plugins = append(plugins, VarsPlugin{name, config.VarsPluginsFile})
	}
	for _, f := range files {
		name := strings.TrimSuffix(filepath.Base(f.Abs), ".py")
		if !slices.ContainsFunc(plugins, func(known VarsPlugin) bool { return known.Name == name }) {
			plugins = append(plugins, VarsPlugin{name, f})
		}
	}
	return plugins
}

// activePluginsIn lists the plugins of a folder that may define something without being enabled by name.
func (p *Project) activePluginsIn(dir, folder string) []*varfile.File {
	return p.pluginFiles.get([2]string{dir, folder}, func() []*varfile.File {
		return p.findActivePlugins(filepath.Join(dir, folder))
	})
}

func (p *Project) findActivePlugins(dir string) []*varfile.File {
	if !p.Loader.IsDir(dir) {
		return nil
	}
	var files []*varfile.File
	entries, _ := p.Loader.ReadDir(dir) // Ansible finds none in a folder that it cannot read
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".py" || entry.Name() == "__init__.py" {
			continue
		}
		f := p.Loader.Load(filepath.Join(dir, entry.Name()))
		idle := strings.Count(f.Text, "get_vars") == 1 && endsByReturningNothing().MatchString(f.Text)
		if !idle && !requiresEnabling().MatchString(f.Text) {
			files = append(files, f)
		}
	}
	return files
}
