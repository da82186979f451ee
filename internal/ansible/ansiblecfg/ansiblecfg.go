// Package ansiblecfg reads the settings that decide which value a variable has, from ansible.cfg and the environment.
package ansiblecfg

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Config holds the settings. Its paths are absolute.
type Config struct {
	// Ansible's defaults for these lie outside any project, so [Read] leaves them empty unless they are set.
	Inventory, RolesPath, CollectionsPath, VarsPluginPath []string

	MergeHashes bool
	// NativeJinja is jinja2_native.
	NativeJinja bool
	// JinjaExtensions is jinja2_extensions, and AnsibleManaged is empty unless ansible_managed is set.
	JinjaExtensions []string
	AnsibleManaged  string
	// AllowBrokenConditionals lets a condition give a value that is no boolean.
	AllowBrokenConditionals bool
	// PrivateRoleVars is nil if it is not set.
	PrivateRoleVars *bool
	// Precedence orders the sources of group variables, weakest first.
	Precedence  []string
	InjectFacts bool
	// InjectFactsIsSet tells a choice from the default, which changes in 2.24.
	InjectFactsIsSet bool
	// PlaybookVarsRoot is top, bottom or all.
	PlaybookVarsRoot string

	// IgnoredPatterns and IgnoredExtensions name what is no source in an inventory's folder.
	// The second is nil if it is not set, since its default depends on the release.
	IgnoredPatterns, IgnoredExtensions []string

	// NoHostGroupVars is set if the plugin that reads group_vars and host_vars is switched off.
	NoHostGroupVars bool
	// VarsPlugins names the other plugins that are enabled.
	VarsPlugins []string
	// VarsPluginsFile is the file that enables them, or nil.
	VarsPluginsFile *varfile.File

	// Strategy is that of a play which names none. It is empty if it is not set.
	Strategy string
	// RunTags and SkipTags stand in for --tags and --skip-tags.
	RunTags, SkipTags []string
	// CachesFacts is set if facts outlast a run.
	CachesFacts bool
	// Doubts names the settings that may change any value, and are not followed.
	Doubts []string

	home         string
	noPythonPath bool
}

// Default returns the settings of a project that has no ansible.cfg.
func Default() Config {
	return Config{
		Precedence: []string{
			"all_inventory", "groups_inventory", "all_plugins_inventory", "all_plugins_play",
			"groups_plugins_inventory", "groups_plugins_play",
		},
		InjectFacts:      true,
		PlaybookVarsRoot: "top",
	}
}

// Read reads an ansible.cfg alone. Its error is a *source.Error, and comes with the settings that could be read.
func Read(f *varfile.File) (Config, error) { return reader{file: f}.read() }

// A reader finds the value of each setting.
type reader struct {
	// file may be nil.
	file *varfile.File
	// onMachine lets the environment override the file.
	onMachine bool
	// workDir is where Ansible is taken to run. If it is empty, that is the file's folder.
	workDir string
}

func (r reader) read() (Config, error) {
	c := Default()
	parsed, err := parse(r.file)
	if err != nil {
		return c, err
	}
	for _, s := range settings {
		if v, isSet := r.find(s, parsed); isSet {
			err = cmp.Or(err, s.apply(&c, v))
		}
	}
	return c, err
}

// find takes the last spelling that is set, as Ansible does.
func (r reader) find(s setting, parsed *ini.File) (value, bool) {
	for _, name := range slices.Backward(s.variables) {
		if text, isSet := os.LookupEnv(name); isSet && r.onMachine {
			return value{text: text, name: name, dir: workDir(), workDir: workDir(), onMachine: true}, true
		}
	}
	for _, spelling := range slices.Backward(s.keys) {
		section, key, _ := strings.Cut(spelling, ".")
		if !parsed.HasSection(section) && section != "defaults" {
			continue
		}
		for _, name := range []string{section, ini.DefaultSection} {
			if keys := parsed.Section(name); keys.HasKey(key) {
				dir := filepath.Dir(r.file.Abs)
				return value{
					text: keys.Key(key).Value(), name: key, file: r.file,
					dir: dir, workDir: cmp.Or(r.workDir, dir), onMachine: r.onMachine,
				}, true
			}
		}
	}
	return value{}, false
}

func workDir() string {
	dir, _ := os.Getwd() // without one, relative paths lead nowhere
	return dir
}
