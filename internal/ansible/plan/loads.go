package plan

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// playLoads reads vars_files and vars_prompt, and the lookups that replace them.
func (b *builder) playLoads() {
	play, search := b.play, b.play.Start.Search()
	f := play.Book.File
	play.Prompts = &varfile.Set{}
	for _, prompt := range ansible.Listed(source.Get(play.Node, "vars_prompt")) {
		if name := source.Get(prompt, "name"); name != nil {
			play.Prompts.Add(&varfile.Var{Name: name.Value, File: f, Line: name.Line, Value: source.Get(prompt, "default")})
		}
	}
	for _, v := range play.Vars.All() {
		if args, ok := b.Project.Lookup(v.Value, scoped.VarsFileLookup); ok {
			play.Loads = append(play.Loads, b.lookupLoad(v, args, search, nil))
		}
		if _, ok := b.Project.Lookup(v.Value, scoped.PromptLookup); ok {
			play.Prompts.Add(v)
		}
	}
	b.notePassed()
	for _, entry := range ansible.Listed(source.Get(play.Node, "vars_files")) {
		load := &Load{File: f, Node: entry, Names: ansible.Listed(entry)}
		var patterns []string
		for _, name := range load.Names {
			patterns = append(patterns, b.Project.Pattern(search, name.Value))
		}
		b.findFiles(load, search, nil, patterns)
		play.Loads = append(play.Loads, load)
	}
	for _, load := range play.Loads {
		load.Unmeant = slices.DeleteFunc(slices.Clone(load.Files), func(f *varfile.File) bool {
			return !load.Computed ||
				!slices.ContainsFunc(
					play.Loads,
					func(other *Load) bool { return !other.Computed && slices.Contains(other.Files, f) },
				)
		})
	}
}

func (b *builder) notePassed() {
	play := b.play
	play.PassesOn = map[string]bool{}
	loads := map[string]*Load{}
	for _, load := range play.Loads {
		loads[load.Namespace] = load
		load.Passed = map[string]bool{}
	}
	reader := scoped.Reader{IsNamespace: func(name string) bool { return loads[name] != nil }}
	for _, v := range play.Vars.All() {
		if len(loads) == 0 || !strings.Contains(source.Text(v.Value), v.Name) {
			continue
		}
		template, _ := b.Project.Template(v.Value.Value)
		tag, whole := scoped.WholeTag(template)
		if !whole || !tag.Expr {
			continue
		}
		read := reader.InExpression(tag.X, true)
		if len(read) == 1 && read[0].Node == tag.X && read[0].Name == v.Name &&
			!slices.ContainsFunc(read[0].Chain, func(s scoped.Source) bool { return s.Namespace == "" }) {
			for _, from := range read[0].Chain {
				play.PassesOn[v.Name] = true
				loads[from.Namespace].Passed[v.Name] = true
			}
		}
	}
}

func (b *builder) lookupLoad(v *varfile.Var, args []ast.Node, search ansible.Search, task *ansible.Task) *Load {
	load := &Load{File: v.File, Node: v.Value, Namespace: v.Name}
	var patterns []string
	for _, name := range scoped.Names(args) {
		if list, ok := name.(*ast.List); ok {
			for _, item := range list.Items {
				patterns = append(patterns, search.PatternOf(item))
			}
			continue
		}
		patterns = append(patterns, search.PatternOf(name))
	}
	b.findFiles(load, search, task, patterns)
	return load
}

// findFiles lists what a load may read, given the patterns of its alternatives.
func (b *builder) findFiles(load *Load, search ansible.Search, task *ansible.Task, patterns []string) {
	for _, pattern := range patterns {
		computed := strings.Contains(pattern, ansible.Wildcard)
		found := b.Project.Candidates(search, "vars", task, pattern)
		for _, f := range found {
			// A role loads its main file by itself, and no system or stage has that name.
			isMain := strings.HasPrefix(filepath.Base(f.Abs), "main.") &&
				strings.Contains(filepath.Base(pattern), ansible.Wildcard) &&
				b.Project.RoleOf(f) != nil
			if !slices.Contains(load.Files, f) && (!computed || !isMain && b.Project.MayBe(f, ansible.VarsFile)) {
				load.Files = append(load.Files, f)
				b.Project.Use(f, ansible.VarsFile)
			}
		}
		load.Computed = load.Computed || computed
		if !computed && len(found) > 0 {
			return
		}
	}
	if !load.Computed && len(patterns) > 0 {
		b.report(load.File, load.Node, "the file %s was not found", strings.Join(patterns, " or "))
	}
}

func (b *builder) taskLoad(step *Step) {
	task := step.Task
	for _, assignment := range task.Assignments() {
		if args, ok := b.Project.Lookup(assignment.Value, scoped.VarsFileLookup); ok {
			step.Load = b.lookupLoad(assignment.Var, args, step.Search(), task)
		}
	}
	if task.Module != "include_vars" {
		return
	}
	step.Load = &Load{File: task.File, Node: task.ModuleValue, Into: source.Text(task.Arg("name"))}
	step.Load.Merges = source.Text(task.Arg("hash_behaviour")) == "merge" && !b.Config.MergeHashes
	if dir := task.Arg("dir"); dir != nil {
		b.folderLoad(step, b.Project.Pattern(step.Search(), dir.Value))
	} else if target := task.Target(); target != nil {
		b.findFiles(step.Load, step.Search(), task, []string{b.Project.Pattern(step.Search(), target.Value)})
	}
}

// folderLoad follows the dir option. The files of a folder come before those of the folders in it.
func (b *builder) folderLoad(step *Step, name string) {
	load := step.Load
	task := step.Task
	load.Computed = strings.Contains(name, ansible.Wildcard)
	if load.Computed {
		b.findFiles(load, step.Search(), nil, []string{name + "/*.*"})
		return
	}
	root := b.Project.FindDir(step.Search(), "vars", name)
	if root == "" {
		b.report(load.File, load.Node, "the folder %s was not found", name)
		return
	}
	depth := cmp.Or(source.Text(task.Arg("depth")), "0")
	var paths []string
	// What cannot be read holds nothing.
	_ = fs.WalkDir(b.Project.Loader.Files.Sub(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && wantedInFolder(task, entry.Name()) && (depth != "1" || name == entry.Name()) {
			paths = append(paths, filepath.Join(root, name))
		}
		return nil
	})
	slices.SortStableFunc(paths, func(x, y string) int { return cmp.Compare(filepath.Dir(x), filepath.Dir(y)) })
	for _, path := range paths {
		load.Files = append(load.Files, b.Project.Loader.Load(path))
		b.Project.Use(b.Project.Loader.Load(path), ansible.VarsFile)
	}
	if depth != "0" && depth != "1" {
		load.Computed = true
	}
}

func wantedInFolder(task *ansible.Task, name string) bool {
	matches := func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, name)
		return matched
	}
	extensions := ansible.Listed(task.Arg("extensions"))
	if extensions == nil {
		extensions = []*yaml.Node{{Value: "yml"}, {Value: "yaml"}, {Value: "json"}}
	}
	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	ignored := ansible.Listed(task.Arg("ignore_files"))
	for pattern := range strings.FieldsSeq(source.Text(task.Arg("ignore_files"))) { // a text stands for its words
		ignored = append(ignored, varfile.String(pattern))
	}
	return matches(source.Text(task.Arg("files_matching"))) &&
		slices.ContainsFunc(extensions, func(n *yaml.Node) bool { return n.Value == extension }) &&
		!slices.ContainsFunc(ignored, func(n *yaml.Node) bool { return matches(n.Value + "$") })
}
