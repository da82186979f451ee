package ansible

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func hasPart(path, part string) bool {
	return strings.Contains(filepath.ToSlash(path), "/"+part+"/")
}

// mayHoldVariables goes by the names that Ansible loads from a folder of variables.
func mayHoldVariables(path string) bool {
	return slices.Contains(varfile.Extensions, filepath.Ext(path)) && !strings.HasPrefix(filepath.Base(path), ".")
}

// mayHoldRoleVariables leaves out a file such as README, which nothing loads unless a task names it.
func mayHoldRoleVariables(path string) bool {
	return mayHoldVariables(path) && (filepath.Ext(path) != "" || filepath.Base(path) == "main")
}

func inInventoryVariables(path string) bool {
	return hasPart(path, "group_vars") || hasPart(path, "host_vars")
}

var (
	roleFolders = map[string]Kind{
		"tasks":     TasksFile,
		"handlers":  TasksFile,
		"defaults":  VarsFile,
		"vars":      VarsFile,
		"templates": TemplateFile,
		"meta":      MetaFile,
		"files":     0,
	}
	startsPlay = lazy.Regexp(`^\x{feff}? {0,4}(- +| {2}|\[ *)(\{(.*, *| *))?` +
		`["']?(hosts|(ansible\.builtin\.)?import_playbook)["']?:`)
	playLine = lazy.Regexp(`(?m)^(- | {2})(hosts|(ansible\.builtin\.)?import_playbook):`)
)

// roleOf finds the role that a folder lies in, and the role's folder that holds it.
func (p *Project) roleOf(dir string) (role *Role, folder string) {
	found := p.placements.get(dir, func() (found placement) {
		found.role, found.folder = p.roleAround(dir)
		return found
	})
	return found.role, found.folder
}

type placement struct {
	role   *Role
	folder string
}

func (p *Project) roleAround(dir string) (role *Role, folder string) {
	for ; dir != p.Root && Inside(dir, p.Root); dir = filepath.Dir(dir) {
		if _, ok := roleFolders[filepath.Base(dir)]; ok && p.isRole(filepath.Dir(dir)) {
			role = p.role(filepath.Dir(dir))
			folder = filepath.Base(dir)
			if filepath.Base(filepath.Dir(role.Dir)) == "roles" {
				break
			}
		}
	}
	return role, folder
}

func (p *Project) isRole(dir string) bool {
	if filepath.Base(filepath.Dir(dir)) == "roles" {
		return true
	}
	return p.withMainFile.get(dir, func() bool { return p.hasMainFile(dir) })
}

func (p *Project) hasMainFile(dir string) bool {
	return slices.ContainsFunc([]string{"tasks", "defaults", "meta", "handlers"}, func(folder string) bool {
		return p.Loader.IsFile(filepath.Join(dir, folder, "main.yml")) ||
			p.Loader.IsFile(filepath.Join(dir, folder, "main.yaml")) ||
			folder == "defaults" && p.Loader.IsDir(filepath.Join(dir, folder, "main"))
	})
}

// classify sorts out the files whose place or content shows what they are. The model adds those that tasks name.
func (p *Project) classify() {
	var rest []string
	var dir, folder string
	var role *Role
	p.findCollections()
	for _, path := range p.Paths {
		relative := path[len(p.Root):]
		if before, _ := filepath.Split(path); before != dir {
			dir = before
			role, folder = p.roleOf(filepath.Clean(dir))
		}
		switch {
		case role != nil && roleFolders[folder] == TemplateFile:
			p.Use(p.Loader.Load(path), TemplateFile)
		case role != nil:
			kind := roleFolders[folder]
			if kind == 0 || !isYAML(path) && (kind != VarsFile || !mayHoldRoleVariables(path)) {
				continue
			}
			if f := p.Loader.Load(path); kind == TasksFile && IsPlaybook(f) {
				p.Playbook(f)
			} else if kind != MetaFile || strings.HasPrefix(filepath.Base(path), "main.") {
				p.Use(f, kind)
			}
		case mayHoldVariables(path) && inInventoryVariables(relative):
			p.Use(p.Loader.Load(path), VarsFile)
		case isYAML(path) && !hasPart(relative, "templates") && IsPlaybook(p.Loader.Load(path)):
			p.Playbook(p.Loader.Load(path))
		default:
			rest = append(rest, path)
		}
	}
	playbookDirs := map[string]bool{}
	for _, book := range p.Playbooks {
		playbookDirs[book.Dir] = true
	}
	for i, kind := range parallel.Map(rest, func(path string) Kind { return p.kindOfLoose(path, playbookDirs) }) {
		if kind == InventoryFile {
			p.Inventories = append(p.Inventories, rest[i])
		} else if kind != 0 {
			p.Use(p.Loader.Load(rest[i]), kind)
		}
	}
}

func (p *Project) findCollections() {
	for _, path := range p.Paths {
		if filepath.Base(path) == "galaxy.yml" {
			root := p.Loader.Load(path).Root()
			p.collections[text(root, "namespace")+"."+text(root, "name")] = filepath.Dir(path)
		}
	}
}

func (p *Project) kindOfLoose(path string, playbookDirs map[string]bool) Kind {
	besidePlaybook := func(folder string) bool {
		for dir := filepath.Dir(path); hasPart(path, folder) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if filepath.Base(dir) == folder && playbookDirs[filepath.Dir(dir)] {
				return true
			}
		}
		return false
	}
	switch {
	case besidePlaybook("templates"):
		return TemplateFile
	case isYAML(path) && (besidePlaybook("tasks") || besidePlaybook("handlers")) &&
		len(source.Items(p.Loader.Load(path).Root())) > 0:
		return TasksFile
	case (isYAML(path) || slices.Contains([]string{"", ".ini", ".cfg"}, filepath.Ext(path))) &&
		isInventory(p.Loader.Load(path)):
		return InventoryFile
	}
	return 0
}

var isInventory = varfile.Derive(func(f *varfile.File) bool {
	if isYAML(f.Abs) && isPlainData(f) || f.Large() && !startsAsInventory(f) {
		return false
	}
	return inventory.Resembles(f)
})

// IsPlaybook reports whether a file is a list of plays.
func IsPlaybook(f *varfile.File) bool {
	if isPlainData(f) || f.Large() && !startsAsPlaybook(f) {
		return false
	}
	if _, err := f.YAML(); err != nil {
		return playLine().MatchString(f.Text) && strings.Contains(f.Text, "\n- ") || strings.HasPrefix(f.Text, "- hosts:")
	}
	return arePlays(source.Items(f.Root()))
}

func arePlays(plays []*yaml.Node) bool {
	return len(plays) > 0 &&
		!slices.ContainsFunc(
			plays,
			func(play *yaml.Node) bool { return source.Get(play, "hosts") == nil && importedPlaybook(play) == nil },
		) &&
		slices.ContainsFunc(
			plays,
			func(play *yaml.Node) bool { return onlyKeywords(play) || importedPlaybook(play) != nil },
		)
}

// onlyKeywords tells a play from other data that happens to have the key hosts.
func onlyKeywords(play *yaml.Node) bool {
	for key := range source.Pairs(play) {
		if !keywords.Play.Has(key.Value) && !keywords.Task.Has(key.Value) {
			return slices.ContainsFunc(
				[]string{"tasks", "roles"},
				func(section string) bool { return source.Get(play, section) != nil },
			)
		}
	}
	return true
}
