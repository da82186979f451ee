package ansible

import (
	"fmt"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Config returns the settings for a folder of the project: those of the nearest ansible.cfg at or above it.
func (p *Project) Config(dir string) ansiblecfg.Config {
	return p.configs.get(dir, func() ansiblecfg.Config { return p.readConfig(dir) })
}

func (p *Project) readConfig(dir string) (config ansiblecfg.Config) {
	var err error
	switch file := p.configIn(dir); {
	case file == nil && dir != p.Root && Inside(dir, p.Root):
		config = p.Config(filepath.Dir(dir))
	case p.onMachine:
		config, err = ansiblecfg.OnMachine(p.Loader, file)
	case file != nil:
		config, err = ansiblecfg.Read(file)
	default:
		config = ansiblecfg.Default()
	}
	if err != nil {
		p.Report(err)
	}
	return config
}

func (p *Project) configIn(dir string) *varfile.File {
	if path := filepath.Join(dir, "ansible.cfg"); p.Loader.IsFile(path) {
		return p.Loader.Load(path)
	}
	return nil
}

// ignoredIn follows the ansible.cfg above the first source, or else the project's.
func (p *Project) ignoredIn(sources []string) inventory.Ignored {
	dir := p.Root
	if len(sources) > 0 {
		if above := filepath.Dir(p.Loader.Abs(sources[0])); Inside(above, p.Root) {
			dir = above
		}
	}
	config := p.Config(dir)
	return inventory.Ignored{
		Patterns:   config.IgnoredPatterns,
		Extensions: config.IgnoredExtensions,
		INI:        !p.Release.Has(release.INIInInventoryFolder),
	}
}

// MachineConflict says how Ansible on this machine would give the project another meaning than its ansible.cfg does, or
// returns "". Nobody can then tell under which of the two an edit has to keep behaviour.
func (p *Project) MachineConflict() string {
	files := []*varfile.File{p.configIn(p.Root)}
	for _, path := range p.Paths {
		if filepath.Base(path) == "ansible.cfg" && filepath.Dir(path) != p.Root {
			files = append(files, p.Loader.Load(path))
		}
	}
	for _, file := range files {
		// The faults of a file are reported where it is used.
		own := ansiblecfg.Default()
		if file != nil {
			own, _ = ansiblecfg.Read(file)
		}
		here, _ := ansiblecfg.OnMachine(p.Loader, file)
		key := ansiblecfg.DifferingRule(own, here)
		if key == "" && len(p.VarsPlugins(own, nil)) == 0 && len(p.VarsPlugins(here, nil)) > 0 {
			key = "vars_plugins"
		}
		if key != "" {
			return fmt.Sprintf(
				"this machine's environment or settings change %s: write that in the project's ansible.cfg, or unset it",
				key,
			)
		}
	}
	return ""
}
