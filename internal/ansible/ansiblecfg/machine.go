package ansiblecfg

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

const configVariable = "ANSIBLE_CONFIG"

// SetVariables names the variables of the environment that give one of the settings.
func SetVariables() []string {
	names := []string{configVariable}
	for _, s := range settings {
		names = append(names, s.variables...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		_, isSet := os.LookupEnv(name)
		return !isSet
	})
}

// OnMachine returns the settings that Ansible would have here: with the environment, the user's own file and the
// default paths.
// own is the project's ansible.cfg, or nil. The error is as for [Read].
func OnMachine(loader *varfile.Loader, own *varfile.File) (Config, error) {
	r := reader{file: chooseFile(loader, own), onMachine: true}
	if r.file != own {
		r.workDir = workDir()
	}
	c, err := r.read()
	home := cmp.Or(c.home, userPath("~/.ansible"))
	if c.RolesPath == nil {
		c.RolesPath = []string{filepath.Join(home, "roles"), "/usr/share/ansible/roles", "/etc/ansible/roles"}
	}
	if c.VarsPluginPath == nil {
		c.VarsPluginPath = []string{filepath.Join(home, "plugins", "vars"), "/usr/share/ansible/plugins/vars"}
	}
	if c.CollectionsPath == nil {
		c.CollectionsPath = []string{filepath.Join(home, "collections"), "/usr/share/ansible/collections"}
	}
	if !c.noPythonPath {
		c.CollectionsPath = append(c.CollectionsPath, pythonPath()...)
	}
	return c, err
}

func userPath(path string) string { return value{dir: workDir()}.path(path) }

// chooseFile returns the one file that Ansible reads, or nil.
func chooseFile(loader *varfile.Loader, own *varfile.File) *varfile.File {
	if named, isSet := os.LookupEnv(configVariable); isSet {
		path := userPath(named)
		if loader.IsDir(path) {
			path = filepath.Join(path, "ansible.cfg")
		}
		if loader.IsFile(path) {
			return loader.Load(path)
		}
	}
	if own != nil {
		return own
	}
	for _, path := range []string{userPath("~/.ansible.cfg"), "/etc/ansible/ansible.cfg"} {
		if loader.IsFile(path) {
			return loader.Load(path)
		}
	}
	return nil
}

// pythonPath lists the folders in which the Python of the ansible-playbook on PATH keeps packages. It runs nothing.
func pythonPath() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		dirs = append(dirs, userPath(dir))
	}
	program, err := exec.LookPath("ansible-playbook")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return dirs
	}
	prefix := filepath.Dir(filepath.Dir(program))
	prefixes := []string{prefix}
	if _, err := os.Stat(filepath.Join(prefix, "pyvenv.cfg")); err != nil { // a virtual environment sees only its own
		prefixes = []string{userPath("~/.local"), filepath.Join(prefix, "local"), prefix}
	}
	for _, prefix := range prefixes {
		found, _ := filepath.Glob(filepath.Join(prefix, "lib*", "python3*", "*-packages")) // a bad pattern names nothing
		dirs = append(dirs, found...)
	}
	return dirs
}

// DifferingRule returns the key of a setting under which two configurations give the same files different meanings, or
// "".
func DifferingRule(a, b Config) string {
	for _, s := range settings {
		if s.rule != nil && !reflect.DeepEqual(s.rule(a), s.rule(b)) {
			_, key, _ := strings.Cut(s.keys[0], ".")
			return key
		}
	}
	return ""
}
