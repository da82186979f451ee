package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	// copyingModules take the file or folder that src names as it is.
	copyingModules = strings.Fields(`copy win_copy assemble unarchive win_unzip synchronize slurp fetch uri patch
		net_put k8s`)
	commandModules = strings.Fields(`command shell raw script win_command win_shell expect`)
	// namingModules may be given a path, and do not open it.
	namingModules = strings.Fields(`set set_fact add_host group_by debug assert fail meta stat file find include
		include_tasks import_tasks include_role import_role include_vars`)

	// fileLookups take each term for the name of a file, and commandLookups for a command line.
	fileLookups    = strings.Fields(`file unvault`)
	commandLookups = strings.Fields(`pipe lines`)
	// tableLookups name their file in an option.
	tableLookups = strings.Fields(`ini csvfile`)

	opensFile = lazy.Regexp(`\(\s*["'][\w.]*(file|unvault|pipe|lines|ini|template)["']`)
)

func rendersSrc(module string) bool {
	return module == "template" || module == "win_template" || module == "config_template"
}

// searchParts does not go by the number of cores, since where a cycle of variables is cut depends on what came before.
const searchParts = 6

func (u *useFinder) findUses(wanted reading) {
	files := u.project.Files()
	parts := make([]*useFinder, searchParts)
	parallel.Each(parts, func(i int, _ *useFinder) {
		parts[i] = u.newPart(wanted)
		for _, task := range share(u.tasks, i) {
			parts[i].inTask(task, u.steps[task])
		}
		for _, f := range share(files, i) {
			parts[i].inFile(f)
		}
	})
	for _, part := range parts {
		u.merge(part.fileUses)
	}
}

func share[T any](items []T, part int) []T {
	return items[len(items)*part/searchParts : len(items)*(part+1)/searchParts]
}

func (u *useFinder) inFile(f *varfile.File) {
	if u.project.Kind(f) == ansible.TemplateFile {
		u.inLoneTemplate(f)
		return
	}
	for _, site := range u.project.Sites(f) {
		u.inSite(site)
	}
}

func (u *useFinder) inTask(task *ansible.Task, steps []*Step) {
	if task.Module == ansible.BlockModule || task.Module == ansible.RoleModule {
		return
	}
	module := ansible.LastPart(task.Module)
	if loop, over := task.Loop(); opensFiles(ansible.LastPart(loop)) {
		for _, step := range steps {
			u.at(step).lookup(ansible.LastPart(loop), func() []value { return u.at(step).ofNode(over) }, nil)
		}
	}
	switch {
	case rendersSrc(module):
		if u.wanted == raw && !u.mayChooseDelimiters(task) {
			u.evaluatedTasks[task] = true
			return
		}
		for _, step := range steps {
			u.at(step).renderSrc()
		}
		return
	case module == "k8s":
		for _, step := range steps {
			u.at(step).renderManifests()
		}
	}
	if u.wanted == raw && !slices.Contains(namingModules, module) {
		u.inArguments(steps, module)
	}
}

func opensFiles(lookup string) bool {
	return lookup == "template" || slices.Contains(fileLookups, lookup) || slices.Contains(commandLookups, lookup) ||
		slices.Contains(tableLookups, lookup)
}

// mayChooseDelimiters reports whether a task may be given any of [delimiterOptions].
func (u *useFinder) mayChooseDelimiters(task *ansible.Task) bool {
	for _, option := range delimiterOptions {
		if task.Arg(option.name) != nil {
			return true
		}
	}
	return u.hasModuleDefaults || task.Keyword("args") != nil || task.Free != ""
}

// inArguments goes through the steps of a task whose module may open the files that it is given.
func (u *useFinder) inArguments(steps []*Step, module string) {
	copies := slices.Contains(copyingModules, module)
	holdsPath := u.holdsPath(steps[0].Task.Node)
	searched := map[*folderChain]bool{}
	for _, step := range steps {
		var at *evaluator
		switch {
		case (holdsPath || u.passesPathDown(cmp.Or(step.Parent, step.Play.Start))) && !u.localActions[module]:
			at = u.at(step)
			at.readMentioned(module)
		case module != "script" && !copies:
			continue
		case searched[step.folders()] && !u.hasModuleDefaults: // which is all else that a shallow value rests on
			continue
		default:
			searched[step.folders()] = true
			at = &evaluator{useFinder: u, step: step, shallow: true}
		}
		if copies {
			at.copy(module)
		}
		if module == "script" {
			at.read(words(at.commandLine()), raw)
		}
	}
}

func (e *evaluator) renderSrc() {
	// What the plan knows to be a template is searched for text in any case.
	if d := delimitersOf(e.argument); d != (delimiters{}) || e.wanted == rendered {
		e.render(e.argument("src"), d)
	}
}

func (e *evaluator) copy(module string) {
	names := e.argument("src")
	// Such a path is one on the target, which may be this machine.
	if ansible.IsTrue(e.step.Task.Arg("remote_src")) || module == "slurp" || module == "fetch" {
		names = slices.DeleteFunc(names, func(name value) bool { return !e.mayBeInRepository(name.text) })
	}
	e.read(names, raw)
}

// mayBeInRepository is for a path on the target.
func (e *evaluator) mayBeInRepository(path string) bool {
	loader := e.project.Loader
	top := e.repository()
	holdsIt := func(dir string) bool { return ansible.Inside(loader.Real(path), loader.Real(dir)) }
	return filepath.IsAbs(path) && (top == "" || strings.Contains(path, ansible.Wildcard) || holdsIt(top) ||
		slices.ContainsFunc(e.step.Search().Dirs, holdsIt))
}

// renderManifests follows the template option of k8s: names, or mappings with a path and delimiters.
func (e *evaluator) renderManifests() {
	for _, entry := range e.argument("template") {
		if entry.keyed == nil {
			e.render([]value{entry}, delimiters{})
		} else {
			e.render(entry.field("path"), delimitersOf(entry.field))
		}
	}
}

func (e *evaluator) commandLine() []value {
	return slices.Concat(e.ofText(e.step.Task.Free), e.argument("cmd"), e.argument("argv"))
}

// readMentioned notes the templates that a module is given the path of. One that is not known may render them instead.
func (e *evaluator) readMentioned(module string) {
	if slices.Contains(commandModules, module) {
		e.read(inTemplatesFolder(words(e.commandLine())), raw)
		e.read(inTemplatesFolder(e.argument("chdir")), perhapsRaw)
		return
	}
	if slices.Contains(copyingModules, module) {
		return
	}
	for _, arg := range e.step.Task.Args.All() {
		if !strings.Contains(arg.Name, "template") {
			e.read(inTemplatesFolder(e.ofNode(arg.Value)), perhapsRaw)
		}
	}
}

func (u *useFinder) inSite(site *ansible.Site) {
	root := site.Expression
	if site.Template != nil {
		root = site.Template
	}
	if root == nil || !site.MayLookUp() || !opensFile().MatchString(site.Text) {
		return
	}
	steps := slices.Concat(u.steps[site.Task], u.starts[site.Play])
	// A value is evaluated where it is used, and looks for files from there.
	if len(steps) == 0 || site.Variable != "" && (site.Task == nil || !steps[0].Acts() || site.Task.Dynamic()) {
		steps = u.searchesFor(site.File)
	}
	for _, step := range steps {
		u.at(step).lookupsIn(root)
	}
}

// searchesFor returns a step of the role that holds a file or, for any other file, of each role and folder of
// playbooks.
func (u *useFinder) searchesFor(f *varfile.File) []*Step {
	var own []*Step
	for _, step := range u.searches {
		if step.Use != nil && ansible.Inside(f.Abs, step.Use.Role.Dir) {
			own = append(own, step)
		}
	}
	if len(own) > 0 {
		return own
	}
	return u.searches
}

func (e *evaluator) lookupsIn(root ast.Node) {
	e = e.inside(root)
	ast.Walk(root, func(n ast.Node) bool {
		if call, ok := asLookup(n); ok {
			terms := func() []value { return e.ofAll(call.terms) }
			e.lookup(call.plugin, terms, func(option string) []value { return e.option(call, option) })
		}
		return true
	})
}

// lookup notes the files that a lookup opens. option is nil for the lookup of a loop.
func (e *evaluator) lookup(plugin string, terms func() []value, option func(string) []value) {
	if option == nil {
		option = func(string) []value { return nil }
	}
	switch {
	case plugin == "template":
		e.render(terms(), delimitersOf(option))
	case e.wanted != raw:
	case slices.Contains(fileLookups, plugin):
		e.read(terms(), raw)
	case slices.Contains(commandLookups, plugin):
		e.read(inTemplatesFolder(words(terms())), raw)
	case slices.Contains(tableLookups, plugin):
		e.read(inTemplatesFolder(slices.Concat(option("file"), words(terms()))), raw)
	}
}

// read notes the files that some names stand for, with all that is below a folder.
func (e *evaluator) read(names []value, how reading) {
	for _, name := range names {
		for f, known := range e.files("files", name.text) {
			e.note(f, how, known)
		}
	}
}
