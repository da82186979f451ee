package ansible

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/inventory"
	"github.com/varmigrate/varmigrate/internal/keyvalue"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var innerFolders = []string{
	"roles", "playbooks", "group_vars", "host_vars", "inventory", "inventories", "tasks", "handlers", "defaults", "vars", "meta", "templates", "molecule",
}

// FindRoot returns the folder of the project that a path lies in: the nearest with an ansible.cfg or galaxy.yml,
// or else the one above the outermost of Ansible's own folders. It does not look above the root of a git repository.
func FindRoot(path string) string {
	loader := varfile.NewLoader(nil)
	start := loader.Real(path)
	if !loader.IsDir(start) {
		start = filepath.Dir(start)
	}
	root, ofInventory := start, false
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if loader.IsFile(filepath.Join(dir, "ansible.cfg")) || loader.IsFile(filepath.Join(dir, "galaxy.yml")) {
			return dir
		}
		if ofInventory && Inside(dir, loader.Real(".")) && HasPlaybook(dir) { // an inventory may lie in a folder of any name
			root, ofInventory = dir, false
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if slices.Contains(innerFolders, filepath.Base(dir)) {
			root, ofInventory = filepath.Dir(dir), strings.HasSuffix(dir, "_vars")
		}
	}
	return root
}

func hasPart(path, part string) bool {
	return strings.Contains(filepath.ToSlash(path), "/"+part+"/")
}

var (
	roleFolders = map[string]Kind{"tasks": TasksFile, "handlers": TasksFile, "defaults": VarsFile, "vars": VarsFile, "templates": TemplateFile, "meta": MetaFile, "files": 0}
	startsPlay  = lazy.Regexp(`^\x{feff}? {0,4}(- +| {2})\{?["']?(hosts|(ansible\.builtin\.)?import_playbook)["']?:`)
	playLine    = lazy.Regexp(`(?m)^(- | {2})(hosts|(ansible\.builtin\.)?import_playbook):`)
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
			role, folder = p.role(filepath.Dir(dir)), filepath.Base(dir)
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
	return slices.ContainsFunc([]string{"tasks", "defaults", "meta", "handlers"}, func(folder string) bool {
		return p.Loader.IsFile(filepath.Join(dir, folder, "main.yml")) || p.Loader.IsFile(filepath.Join(dir, folder, "main.yaml")) ||
			folder == "defaults" && p.Loader.IsDir(filepath.Join(dir, folder, "main"))
	})
}

// classify sorts out the files whose place or content shows what they are. The model adds those that tasks name.
func (p *Project) classify() {
	var rest []string
	p.findCollections()
	for _, path := range p.Paths {
		relative := path[len(p.Root):]
		isData := slices.Contains(varfile.Extensions, filepath.Ext(path)) && !strings.HasPrefix(filepath.Base(path), ".")
		switch role, folder := p.roleOf(filepath.Dir(path)); {
		case role != nil && roleFolders[folder] == TemplateFile:
			p.Use(p.Loader.Load(path), TemplateFile)
		case role != nil:
			kind := roleFolders[folder]
			if kind == 0 || !isYAML(path) && (kind != VarsFile || !isData || filepath.Ext(path) == "" && filepath.Base(path) != "main") {
				continue
			}
			if f := p.Loader.Load(path); kind == TasksFile && IsPlaybook(f) {
				p.Playbook(f)
			} else if kind != MetaFile || strings.HasPrefix(filepath.Base(path), "main.") {
				p.Use(f, kind)
			}
		case isData && (hasPart(relative, "group_vars") || hasPart(relative, "host_vars")):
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
	for _, path := range rest {
		p.classifyLoose(path, playbookDirs)
	}
}

func (p *Project) findCollections() {
	for _, path := range p.around.Paths {
		if !strings.HasSuffix(path, string(filepath.Separator)+"galaxy.yml") {
			continue
		}
		root := p.Loader.Load(path).Root()
		if name := text(root, "namespace") + "." + text(root, "name"); Inside(path, p.Root) || !Inside(p.collections[name], p.Root) {
			p.collections[name] = filepath.Dir(path)
		}
	}
}

func (p *Project) classifyLoose(path string, playbookDirs map[string]bool) {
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
		p.Use(p.Loader.Load(path), TemplateFile)
	case isYAML(path) && (besidePlaybook("tasks") || besidePlaybook("handlers")) && len(source.Items(p.Loader.Load(path).Root())) > 0:
		p.Use(p.Loader.Load(path), TasksFile)
	case (isYAML(path) || slices.Contains([]string{"", ".ini", ".cfg"}, filepath.Ext(path))) && inventory.Resembles(p.Loader.Load(path)):
		p.Inventories = append(p.Inventories, path)
	}
}

// IsPlaybook reports whether a file is a list of plays.
func IsPlaybook(f *varfile.File) bool {
	if _, err := f.YAML(); err != nil {
		return playLine().MatchString(f.Text) && strings.Contains(f.Text, "\n- ") || strings.HasPrefix(f.Text, "- hosts:")
	}
	plays := source.Items(f.Root())
	return len(plays) > 0 && !slices.ContainsFunc(plays, func(play *yaml.Node) bool { return source.Get(play, "hosts") == nil && importedPlaybook(play) == nil }) &&
		slices.ContainsFunc(plays, func(play *yaml.Node) bool { return onlyKeywords(play) || importedPlaybook(play) != nil })
}

// onlyKeywords tells a play from other data that happens to have the key hosts.
func onlyKeywords(play *yaml.Node) bool {
	for key := range source.Pairs(play) {
		if !slices.Contains(playKeywords, key.Value) && !slices.Contains(taskKeywords, key.Value) {
			return slices.ContainsFunc([]string{"tasks", "roles"}, func(section string) bool { return source.Get(play, section) != nil })
		}
	}
	return true
}

func (p *Project) readExtraVars(arguments []string) error {
	for _, argument := range arguments {
		file := varfile.NewFile(source.New("", argument), "")
		path, named := strings.CutPrefix(argument, "@")
		if named {
			file = p.Loader.Load(path)
			p.Use(file, VarsFile)
		}
		if named || strings.HasPrefix(argument, "{") || strings.HasPrefix(argument, "[") {
			if _, err := file.YAML(); err != nil && !file.Vaulted() {
				return err
			}
			p.Extra = append(p.Extra, file.Vars())
			continue
		}
		args, rest := keyvalue.Split(argument, false)
		if len(rest) > 0 {
			return errors.New("-e takes key=value, JSON or @FILE, and not " + rest[0].In(argument))
		}
		set := &varfile.Set{}
		for _, arg := range args {
			set.Add(&varfile.Var{Name: arg.Key, File: file, Value: varfile.String(arg.Value)})
		}
		p.Extra = append(p.Extra, set)
	}
	return nil
}
