package refactor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// variableFiles says how the files that hold variables are loaded.
type variableFiles struct {
	*xref.Index
	// loaded holds the level at which a play or task loads a file, and under the variables that it is loaded into.
	loaded map[*varfile.File]vars.Level
	under  map[*varfile.File][]string
	// unlisted holds the files in group_vars and host_vars that the index has not, as git ignores them.
	unlisted     []*varfile.File
	playbookDirs map[string]bool
}

func findVariableFiles(x *xref.Index) *variableFiles {
	files := &variableFiles{
		Index:        x,
		loaded:       map[*varfile.File]vars.Level{},
		under:        map[*varfile.File][]string{},
		playbookDirs: map[string]bool{},
	}
	for _, run := range x.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				files.addLoad(load, vars.VarsFiles)
			}
		}
		for _, step := range run.Steps {
			if step.Load != nil {
				files.addLoad(step.Load, vars.IncludeVars)
			}
		}
	}
	for _, book := range x.Playbooks {
		if !files.playbookDirs[book.Dir] {
			files.playbookDirs[book.Dir] = true
			files.addUnlisted(filepath.Join(book.Dir, "group_vars"))
			files.addUnlisted(filepath.Join(book.Dir, "host_vars"))
		}
	}
	return files
}

func (v *variableFiles) addLoad(load *plan.Load, level vars.Level) {
	for _, f := range load.Files {
		if load.Into == "" {
			v.loaded[f] = max(v.loaded[f], level)
		}
		if holder := cmp.Or(load.Into, load.Namespace); holder != "" && !slices.Contains(v.under[f], holder) {
			v.under[f] = append(v.under[f], holder)
		}
	}
}

func (v *variableFiles) addUnlisted(dir string) {
	if !v.Loader.IsDir(dir) {
		return
	}
	entries, _ := v.Loader.ReadDir(dir) // Ansible finds nothing in a folder that it cannot read
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(path, "~"):
		case entry.IsDir():
			v.addUnlisted(path)
		case slices.Contains(varfile.Extensions, filepath.Ext(path)) && v.Loader.IsFile(path) && !v.Knows(path):
			v.unlisted = append(v.unlisted, v.Loader.Load(path))
		}
	}
}

// levelOf gives the level of a file's variables, or 0 if its keys are only those of a mapping.
func (v *variableFiles) levelOf(f *varfile.File) vars.Level {
	if slices.ContainsFunc(v.Extra, func(set *varfile.Set) bool { return len(set.All()) > 0 && set.Vars[0].File == f }) {
		return vars.ExtraVars
	}
	if level := v.inventoryLevel(f); level != 0 {
		return level
	}
	if role := v.RoleOf(f); role != nil {
		inDefaults := ansible.Inside(f.Abs, filepath.Join(role.Dir, "defaults"))
		switch {
		case slices.Contains(role.Files("vars", ""), f):
			return vars.RoleVars
		case slices.Contains(role.Files("defaults", ""), f), inDefaults && v.loaded[f] == 0 && v.under[f] == nil:
			return vars.RoleDefaults
		case v.loaded[f] == 0 && (v.under[f] == nil || v.isCalledWith(f)):
			return vars.RoleVars
		}
	}
	if v.loaded[f] == 0 && v.under[f] == nil {
		return vars.VarsFiles
	}
	return v.loaded[f]
}

// isCalledWith reports whether vars_from or defaults_from names a file.
func (v *variableFiles) isCalledWith(f *varfile.File) bool {
	for _, run := range v.Runs {
		for _, use := range run.Uses {
			if slices.Contains(use.Vars, f.Vars()) || slices.Contains(use.Defaults, f.Vars()) {
				return true
			}
		}
	}
	return false
}

func (v *variableFiles) inventoryLevel(f *varfile.File) vars.Level {
	for path := f.Abs; path != v.Root && path != filepath.Dir(path); path = filepath.Dir(path) {
		dir := filepath.Dir(path)
		ofPlaybook := v.playbookDirs[filepath.Dir(dir)]
		isAll := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) == "all"
		switch folder := filepath.Base(dir); {
		case dir == v.Root:
		case folder == "host_vars" && ofPlaybook:
			return vars.PlaybookHostVars
		case folder == "host_vars":
			return vars.InventoryHostVars
		case folder != "group_vars":
		case isAll && ofPlaybook:
			return vars.PlaybookAll
		case isAll:
			return vars.InventoryAll
		case ofPlaybook:
			return vars.PlaybookGroupVars
		default:
			return vars.InventoryGroupVars
		}
	}
	return 0
}
