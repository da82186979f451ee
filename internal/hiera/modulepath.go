package hiera

import (
	"os"
	"path/filepath"
	"strings"
)

// readModulePath follows the modulepath of environment.conf.
func (e *environment) readModulePath() {
	setting := "modules:$basemodulepath"
	match := modulePathSetting().FindStringSubmatch(e.loader.Load(filepath.Join(e.top.dir, "environment.conf")).Text)
	if match != nil {
		setting = match[1]
	}
	for _, written := range strings.FieldsFunc(setting, func(r rune) bool { return r == ':' || r == ';' }) {
		written = strings.TrimSpace(written)
		expanded, known := e.expandSettings(written)
		switch folder := under(e.top.dir, expanded); {
		case known && e.loader.IsDir(folder):
			e.modulePath = append(e.modulePath, folder)
		case known && strings.Contains(folder, "*"):
			e.modulePath = append(e.modulePath, e.loader.Files.Glob(folder)...)
		case match != nil && (!known || filepath.IsAbs(written)):
			e.serverPath = written
		}
	}
}

// expandSettings fills in Puppet's settings. Their defaults are known if the environment lies in CODEDIR/environments.
func (e *environment) expandSettings(path string) (expanded string, known bool) {
	values := map[string]string{"environment": filepath.Base(e.top.dir)}
	if environments := filepath.Dir(e.top.dir); filepath.Base(environments) == "environments" {
		values["environmentpath"] = environments
		values["codedir"] = filepath.Dir(environments)
		values["basemodulepath"] = filepath.Join(values["codedir"], "modules")
	}
	known = true
	expanded = os.Expand(path, func(name string) string {
		known = known && values[name] != ""
		return values[name]
	})
	return expanded, known
}

// missingModule says why a module may have data that cannot be read here, and names the file that shows it.
// Both are empty if there is no such reason.
func (e *environment) missingModule(name string) (why, file string) {
	switch {
	case e.absent(name):
		return "which the Puppetfile names and which is not installed", "Puppetfile"
	case e.serverPath != "" && name != "" && e.moduleDir(name) == "":
		return "which may be in " + e.serverPath + " on the server", "environment.conf"
	}
	return "", ""
}
