package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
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

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func rendersSrc(module string) bool {
	return module == "template" || module == "win_template" || module == "config_template"
}

func (u *useFinder) findUses(wanted reading) {
	u.wanted = wanted
	u.followed = map[followedTemplate]bool{}
	for task, steps := range u.steps {
		u.inTask(task, steps)
	}
	for _, f := range u.project.Files() {
		if u.project.Kind(f) == ansible.TemplateFile {
			u.inLoneTemplate(f)
			continue
		}
		for _, site := range u.project.Sites(f) {
			u.inSite(site)
		}
	}
}

func (u *useFinder) inTask(task *ansible.Task, steps []*Step) {
	if task.Module == ansible.BlockModule || task.Module == ansible.RoleModule {
		return
	}
	module := lastPart(task.Module)
	loop, over := task.Loop()
	opens := !rendersSrc(module) && !slices.Contains(namingModules, module) && u.wanted == raw
	mentions := opens && u.mentionsTemplates(task)
	for _, step := range steps {
		at := u.at(step)
		if loop != "" {
			at.lookup(lastPart(loop), func() []value { return at.ofNode(over) }, nil)
		}
		switch {
		case rendersSrc(module):
			at.render(at.argument("src"), delimitersOf(at.argument))
		case module == "k8s":
			at.renderManifests()
		}
		if opens && slices.Contains(copyingModules, module) {
			at.copy(module)
		}
		if opens && module == "script" {
			at.read(words(at.commandLine()), raw)
		}
		if mentions && !u.localActions[module] {
			at.readMentioned(module)
		}
	}
}

func (e *evaluator) copy(module string) {
	names := e.argument("src")
	// Such a path is one on the target, which may be this machine.
	if ansible.IsTrue(e.step.Task.Arg("remote_src")) || module == "slurp" || module == "fetch" {
		names = slices.DeleteFunc(names, func(name value) bool { return !filepath.IsAbs(name.text) })
	}
	e.read(names, raw)
}

// renderManifests follows the template option of k8s: names, or mappings with a path and delimiters.
func (e *evaluator) renderManifests() {
	for _, entry := range e.argument("template") {
		if entry.field == nil {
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

// mentionsTemplates reports whether a task's arguments may hold a path into a templates folder.
func (u *useFinder) mentionsTemplates(task *ansible.Task) bool {
	found := false
	source.EachScalar(task.Node, func(n *yaml.Node) {
		found = found || mentionsPath(n.Value, u.pathHolders)
	})
	return found
}

func mentionsPath(text string, holders map[string]bool) bool {
	if strings.Contains(text, templatesFolder) {
		return true
	}
	if len(holders) == 0 || !strings.Contains(text, "{{") {
		return false
	}
	for name := range strings.FieldsFuncSeq(text, isNoPartOfName) {
		if holders[name] {
			return true
		}
	}
	return false
}

func isNoPartOfName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// findPathHolders finds the variables whose values may hold a path into a templates folder.
func findPathHolders(definitions map[string][]*varfile.Var) map[string]bool {
	holders := map[string]bool{}
	for known, round := -1, 0; known < len(holders) && round < maxDepth; round++ {
		known = len(holders)
		earlier := maps.Clone(holders)
		for name, vars := range definitions {
			for _, v := range vars {
				if v.Value == nil || holders[name] {
					continue
				}
				source.EachScalar(v.Value, func(n *yaml.Node) {
					if mentionsPath(n.Value, earlier) {
						holders[name] = true
					}
				})
			}
		}
	}
	return holders
}

func (u *useFinder) inSite(site *ansible.Site) {
	root := site.Expression
	if site.Template != nil {
		root = site.Template
	}
	if root == nil || !strings.Contains(site.Text, "(") || !opensFile().MatchString(site.Text) {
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

// searchesFor returns a step of the role that holds a file or, for any other file, of each role and folder of playbooks.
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
