package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var (
	inventoryFolder = lazy.Regexp(`/inventor(y|ies)/`)
	// inventoryPath matches the path of what may be an inventory or a file of its variables, or be made into one.
	inventoryPath = lazy.Regexp(`inventor(y|ies)|(host|group)_vars|/hosts(\.[^/]*)?$`)
	tomlGroup     = lazy.Regexp(`(?m)^\[[^\]]+\.(vars|hosts)\b`)
)

// dynamicInventories lists the inventories that are not read: those of the runs, and those in a folder of inventories.
func (s *search) dynamicInventories() (files []*varfile.File) {
	for _, name := range s.Inventories {
		for _, path := range s.LoadInventory([]string{name}).Dynamic {
			files = append(files, s.Loader.Load(path))
		}
	}
	for _, path := range s.Paths {
		if !inventoryFolder().MatchString(s.relative(path)) {
			continue
		}
		f := s.Loader.Load(path)
		isProgram := f.Executable && strings.HasPrefix(f.Text, "#!")
		isDynamic := isProgram || isInventoryScript(f) || s.Kind(f) == 0 && pluginOf(f) != ""
		if isDynamic && s.RoleOf(f) == nil && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

// relative gives a path from the project's root on, with a slash before each part.
func (s *search) relative(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, s.Root))
}

func isInventoryScript(f *varfile.File) bool {
	return strings.HasPrefix(f.Text, "#!") && (strings.Contains(f.Text, "--list") || hasWord(f.Text, "_meta"))
}

func pluginOf(f *varfile.File) string {
	if !workspace.IsData(f.Abs) {
		return ""
	}
	return source.Text(source.Get(f.Root(), "plugin"))
}

// findInOutsideSources looks at what gives hosts their variables by a way that the model does not follow.
func (s *search) findInOutsideSources() {
	dynamic := s.dynamicInventories()
	for _, f := range dynamic {
		s.findInUnreadable(f)
		s.possibleAtUnknownWord(f, "an inventory that is not read has the name")
	}
	for _, path := range s.Paths {
		f := s.Loader.Load(path)
		if s.Kind(f) != 0 || isDocument(f) || !hasWord(f.Text, s.name) || slices.Contains(dynamic, f) {
			continue
		}
		configures := func(inventory *varfile.File) bool {
			return isBeside(f, inventory) || strings.Contains(inventory.Text, filepath.Base(path))
		}
		switch {
		case isInventoryScript(f), filepath.Ext(path) == ".toml" && tomlGroup().MatchString(f.Text):
			s.possibleAtUnknownWord(f, "an inventory that is not read has the name")
		case slices.ContainsFunc(dynamic, configures):
			s.possibleAtUnknownWord(f, "a dynamic inventory may read this file, which has the name")
		case inventoryPath().MatchString(s.relative(path)) && !isSample(f):
			s.possibleAtKey(f, "the file may be an inventory, or be made into one")
		}
	}
	s.findInWrittenInventories()
}

// isBeside reports whether two files differ only in their extensions, as ec2.py and ec2.ini do.
func isBeside(a, b *varfile.File) bool {
	return filepath.Dir(a.Abs) == filepath.Dir(b.Abs) && stemOf(a) == stemOf(b)
}

func isSample(f *varfile.File) bool {
	return slices.Contains([]string{".example", ".sample", ".orig", ".bak"}, filepath.Ext(f.Abs))
}

// findInWrittenInventories is for tasks that write the inventory of a later run.
func (s *search) findInWrittenInventories() {
	const why = "a task may write this into an inventory"
	for task, steps := range s.Steps {
		if task == nil || !slices.Contains([]string{"template", "copy", "lineinfile", "blockinfile"}, task.Module) {
			continue
		}
		target := source.Text(task.Arg("dest")) + source.Text(task.Arg("path"))
		if !inventoryPath().MatchString(target) || strings.HasPrefix(target, "/etc/hosts") {
			continue
		}
		for _, argument := range []string{"content", "line", "block"} {
			if len(keysIn(source.Text(task.Arg(argument)), s.name)) > 0 {
				s.possible(atNode(task.File, task.ModuleKey), why)
			}
		}
		for _, step := range steps {
			for _, f := range step.Renders {
				s.possibleAtKey(f, why)
			}
		}
	}
}

// keysIn lists the offsets at which a text gives a name a value, outside comments.
func keysIn(text, name string) []int {
	return slices.DeleteFunc(wordsIn(text, name), func(at int) bool {
		line := lineAround(text, at)
		return startsComment(text[line.Start:at]) || !givesValue().MatchString(text[at+len(name):line.End])
	})
}

// checkFallback refuses where the project leaves the value to a source that cannot be searched. After a rename, the
// fallback would win without a word.
func (s *search) checkFallback() {
	sources := s.unsearchableSources()
	if len(sources) == 0 || len(s.definitions) == 0 || !s.hasOnlyFallbacks() && !s.isReadWithoutDefinition() {
		return
	}
	for _, at := range sources {
		s.obstacle(at.Place, at.Why+", and may give "+s.name+", for which the project has no more than a fallback")
	}
}

// saysAllItGives are the inventory plugins whose variables are all named in their settings.
var saysAllItGives = []string{"constructed", "generator"}

func (s *search) unsearchableSources() (sources []Remark) {
	for _, f := range s.dynamicInventories() {
		if !f.Vaulted() && filepath.Ext(f.Abs) != ".toml" &&
			!slices.Contains(saysAllItGives, ansible.ShortModule(pluginOf(f))) {
			sources = append(sources, Remark{atOffset(f, 0), "this inventory is not run"})
		}
	}
	add := func(load *plan.Load) {
		if load != nil && load.Node != nil && len(load.Files) == 0 && !load.Computed && load.Into == "" {
			sources = append(sources, Remark{atNode(load.File, load.Node), "the file that is loaded here is missing"})
		}
	}
	for _, run := range s.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				add(load)
			}
		}
		for _, step := range run.Steps {
			add(step.Load)
		}
	}
	return sources
}

// hasOnlyFallbacks reports whether each definition is a role's default, one for all hosts, or one that reads the name
// itself, as x: "{{ x | default(1) }}" does.
func (s *search) hasOnlyFallbacks() bool {
	readsItself := func(d Definition) bool {
		return slices.ContainsFunc(s.Definitions[s.name], func(v *varfile.Var) bool {
			return v.File == d.File && v.Line == lineOf(d.Place) && slices.Contains(s.NamesInValue(v.Value), s.name)
		})
	}
	return !slices.ContainsFunc(s.definitions, func(d Definition) bool {
		return d.Level > vars.RoleDefaults && d.Level != vars.InventoryAll && d.Level != vars.PlaybookAll &&
			!readsItself(d)
	})
}

// isReadWithoutDefinition reports whether a task reads the name where none of the definitions is in reach.
func (s *search) isReadWithoutDefinition() bool {
	// A task sees its own result and item, which no earlier step has.
	if s.Levels[s.name].Has(vars.Register, vars.LoopVar) {
		return false
	}
	cursor := s.NewCursor()
	return slices.ContainsFunc(s.Reads[s.name], func(read *xref.Read) bool {
		steps := s.Steps[read.Site.Task]
		return read.Site.Task != nil && len(steps) > 0 &&
			!slices.ContainsFunc(steps, func(step *plan.Step) bool { return cursor.InReach(step, s.name) })
	})
}
