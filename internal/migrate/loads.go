package migrate

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/reach"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// A load is an entry of vars_files or an include_vars, with every place at which a run meets it.
type load struct {
	*plan.Load
	all []*plan.Load
	// One of play and task is set. previous is the entry of vars_files before it.
	play     *ansible.Play
	task     *ansible.Task
	previous *load
	// layersOver is the first of the tasks in its file that load some of the same names. They share a namespace.
	layersOver *load

	// names holds the scalars that name its files.
	names     []*yaml.Node
	refusal   *Refusal
	converted bool
}

func (m *migration) convertLoads() {
	if !m.Loads {
		return
	}
	loads := m.findLoads()
	findLayers(loads)
	// Some loads can only go together, and one that cannot go may hold others back. So all are tried, and then each alone.
	for progress := true; progress; {
		progress = m.tryTogether(loads)
		for _, l := range loads {
			if withOthers := l.refusal; m.tryTogether([]*load{l}) {
				progress = true
			} else {
				l.refusal = withOthers // which does not blame the loads that could have gone with it
			}
		}
	}
	m.writeLoads(loads)
}

func (m *migration) findLoads() []*load {
	var loads []*load
	for _, f := range m.Project.Files() {
		if !m.editable(f) {
			continue
		}
		for _, task := range m.Project.TasksIn(f) {
			if l := (&load{task: task}); task.Module == "include_vars" && len(m.Steps[task]) > 0 && !m.converted[task.ModuleKey] {
				for _, step := range m.Steps[task] {
					l.Load, l.all = step.Load, append(l.all, step.Load)
				}
				loads, m.converted[task.ModuleKey] = append(loads, l), true
			}
		}
		if m.Project.Kind(f) == ansible.PlaybookFile {
			for _, play := range m.Project.Playbook(f).Plays {
				loads = append(loads, m.playLoads(play)...)
			}
		}
	}
	return loads
}

func (m *migration) playLoads(play *ansible.Play) []*load {
	var loads []*load
	var previous *load
	for i := 0; len(m.Plays[play]) > 0 && i < len(m.Plays[play][0].Loads); i++ {
		l := &load{play: play, previous: previous}
		for _, met := range m.Plays[play] {
			l.Load, l.all = met.Loads[i], append(l.all, met.Loads[i])
		}
		if l.Namespace == "" {
			loads, previous = append(loads, l), l
		}
	}
	return loads
}

func (l *load) files() []*varfile.File {
	var files []*varfile.File
	for _, met := range l.all {
		for _, f := range met.Files {
			if !slices.Contains(files, f) && !slices.Contains(met.Unmeant, f) {
				files = append(files, f)
			}
		}
	}
	return files
}

func (l *load) assign(namespace string, passed map[string]bool) {
	for _, met := range l.all {
		met.Namespace, met.Passed = namespace, passed
	}
}

// tryTogether converts those of some loads that can go at once, and reports whether there were any.
func (m *migration) tryTogether(loads []*load) bool {
	loads = slices.DeleteFunc(slices.Clone(loads), func(l *load) bool { return l.converted })
	for len(loads) > 0 {
		var rest []*load
		for _, l := range loads {
			if l.refusal = m.refuseLoad(l); l.refusal == nil {
				l.converted, rest = true, append(rest, l)
				m.enclose(l)
			}
		}
		refused := false
		for _, l := range rest {
			l.refusal = m.refuseReaders(l)
			refused = refused || l.refusal != nil
		}
		if !refused {
			return len(rest) > 0
		}
		for _, l := range rest {
			l.converted = false
			l.assign("", nil)
		}
		loads = slices.DeleteFunc(rest, func(l *load) bool { return l.refusal != nil })
	}
	return false
}

// enclose gives a load its namespace. A play passes on the names whose readers cannot ask for that.
func (m *migration) enclose(l *load) {
	passed := map[string]bool{}
	l.assign(m.namespaceFor(l), passed)
	for _, read := range m.byNode[l.Node] {
		if l.play != nil && !read.Guessed && m.needsPassing(read, l) {
			passed[read.Name] = true
		}
	}
}

func (m *migration) refuseReaders(l *load) *Refusal {
	for _, read := range m.byNode[l.Node] {
		if !m.stillHolds(read) {
			return m.whyNotUpdated(read)
		}
	}
	return m.refusePassing(l)
}

// needsPassing reports whether a read needs the load's definition, and cannot ask for it by the namespace.
func (m *migration) needsPassing(read *reach.Read, l *load) bool {
	for i, meaning := range m.names[read].meanings {
		for _, c := range meaning {
			if c.Load != nil && c.Load.Node == l.Node && (!m.canRename(read) || !m.mayNameNamespace(read, read.Views[i], c)) {
				return true
			}
		}
	}
	return false
}

func (m *migration) refusePassing(l *load) *Refusal {
	for _, f := range l.files() {
		for _, v := range f.Vars().All() {
			if l.Passed[v.Name] && (l.play.Vars.Get(v.Name) != nil || m.Plays[l.play][0].Prompts.Get(v.Name) != nil) {
				return &Refusal{"the play would have to pass a name on that it also defines itself; remove that definition", v.Name}
			}
		}
	}
	return nil
}

// mayNameNamespace is false for a role and its caller's namespace, and for an inventory and any.
func (m *migration) mayNameNamespace(read *reach.Read, view reach.View, c *vars.Candidate) bool {
	f := read.Site.File
	role := m.Project.RoleOf(f)
	switch {
	case view.From != nil && slices.Contains(c.Load.Files, f):
		return true
	case m.Project.Kind(f) == ansible.InventoryFile || strings.Contains(f.Abs, "group_vars") || strings.Contains(f.Abs, "host_vars"):
		return c.Step != nil
	case role == nil || role == m.Project.RoleOf(c.Load.File):
		return true
	case c.Step == nil || c.Step.Use == nil:
		return false
	}
	for use := view.At.Step.Use; use != nil && role != c.Step.Use.Role; use = use.Parent {
		if use.Role == role && use.Parent != nil && use.Parent.Role == c.Step.Use.Role {
			return false
		}
	}
	return true
}

func (m *migration) whyNotUpdated(read *reach.Read) *Refusal {
	line, _ := read.Site.Position(read.Node.Range().Start)
	switch detail := fmt.Sprintf("%s at %s:%d", read.Name, read.Site.File.Path, line); {
	case read.Guessed:
		return &Refusal{"a computed name may read one of its variables", detail}
	case !m.canRename(read):
		return &Refusal{"one of its readers is not rewritten", detail}
	default:
		return &Refusal{"one of its readers has no exact form: it is in a role that may not name its caller's namespace, or other definitions come between", detail}
	}
}

func (m *migration) refuseLoad(l *load) *Refusal {
	if refusal := m.readLoadForm(l); refusal != nil {
		return refusal
	}
	if len(l.files()) == 0 {
		return refuse("no file in the project has that name")
	}
	for _, f := range l.files() {
		if f.Vars().Sealed != nil {
			return &Refusal{"the file is wholly encrypted, or does not parse, so its names are not known; encrypt single values with ansible-vault encrypt_string", f.Path}
		}
		for _, v := range f.Vars().All() {
			if refusal := m.refuseEnclosing(l, v.Name); refusal != nil {
				return refusal
			}
		}
	}
	for _, t := range m.tagsOfNames(l) {
		if t.refusal != nil || t.Keyword != "" {
			return refuse("its name is computed in a way that has no form in expr")
		}
	}
	if l.previous != nil && !l.previous.converted {
		return refuse("an entry before it stays, and lookups are read before vars_files; put that entry last if they share no name")
	}
	return m.refuseUnseenReaders(l)
}

func (m *migration) tagsOfNames(l *load) []*tag {
	var tags []*tag
	for _, name := range l.names {
		tags = append(tags, m.tagsIn[name]...)
	}
	return tags
}

func (m *migration) refuseEnclosing(l *load, name string) *Refusal {
	if strings.HasPrefix(name, "ansible_") {
		return &Refusal{"Ansible itself may read one of its names; move that to group_vars or the play's vars", name}
	}
	if plugin := m.pluginWords()[name]; plugin != "" {
		return &Refusal{"a plugin of the project may read one of its names", name + " in " + plugin}
	}
	if role := m.Project.RoleOf(l.File); role != nil && role.Published() {
		settable := slices.ContainsFunc(role.Files("defaults", ""), func(f *varfile.File) bool { return f.Vars().Get(name) != nil })
		if settable || role.Options().Get(name) != nil {
			return &Refusal{"the role is published, and its users can set one of the names", name}
		}
	}
	return nil
}

var word = regexp.MustCompile(`["'](\w+)["']`)

// pluginWords gives, for each word that a plugin has in quotes, one such plugin. Modules see no variables.
func (m *migration) pluginWords() map[string]string {
	if m.inPlugins == nil {
		m.inPlugins = map[string]string{}
		for _, path := range m.Project.Paths {
			folder := filepath.Base(filepath.Dir(path))
			if filepath.Ext(path) == ".py" && (strings.HasSuffix(folder, "_plugins") || filepath.Base(filepath.Dir(filepath.Dir(path))) == "plugins" && !strings.HasPrefix(folder, "module")) {
				f := m.Project.Loader.Load(path)
				for _, match := range word.FindAllStringSubmatch(f.Text, -1) {
					m.inPlugins[match[1]] = f.Path
				}
			}
		}
	}
	return m.inPlugins
}

// refuseUnseenReaders looks for a role or file that runs while the load is in force, and that is not in the project.
func (m *migration) refuseUnseenReaders(l *load) *Refusal {
	var spans [][]*plan.Step
	for _, step := range m.Steps[l.task] {
		spans = append(spans, step.Play.Run.Steps[step.Index:])
	}
	for _, play := range m.Plays[l.play] {
		spans = append(spans, play.Run.Steps[play.Start.Index:play.End.Index])
	}
	role := m.Project.RoleOf(l.File)
	for _, steps := range spans {
		for _, step := range steps {
			// What a published role loads is its own, whatever its tests run beside it.
			if step.Unread != "" && (role == nil || !role.Published() || step.Use != nil && step.Use.Role == role) {
				return &Refusal{"a role or file that is not in the project may read its names", step.Unread}
			}
		}
	}
	return nil
}

// readLoadForm finds the scalars that name a load's files, and refuses a load that does more than read one of them.
func (m *migration) readLoadForm(l *load) *Refusal {
	if l.play != nil {
		l.names = l.Names
		return refusePlayForm(l.play, "vars_files")
	}
	task := l.task
	if refusal := refuseForm(task); refusal != nil {
		return refusal
	}
	kind, over := task.Loop()
	name := task.ModuleValue
	if name.Kind == yaml.MappingNode {
		name = task.Arg("file")
	}
	switch {
	case l.Into != "":
		return refuse("it has a namespace already, in its name option")
	case name == nil || len(task.Args.All()) > len(task.ModuleValue.Content)/2 || len(task.ModuleValue.Content) > 2:
		return refuse("the lookup has no form for its options; load one file, named as its only argument")
	case task.Keyword("register") != nil:
		return refuse("it registers its result")
	case over != nil && kind != "first_found":
		return refuse("it loads several files, and a lookup only one")
	}
	l.names = []*yaml.Node{name}
	if m.listsAlternatives(task, name) {
		l.names = source.Items(over)
	}
	return nil
}

// listsAlternatives reports whether a with_first_found is just a list of names, which the lookup can take itself.
func (m *migration) listsAlternatives(task *ansible.Task, name *yaml.Node) bool {
	_, over := task.Loop()
	t := m.wholeTag(name)
	if t == nil || strings.Trim(name.Value, "{}= ") != "item" || len(source.Items(over)) < 2 || task.Keyword("loop_control") != nil || over.Anchor != "" {
		return false
	}
	for _, n := range source.Scalars(task.Node) {
		if n != name && strings.Contains(n.Value, "item") {
			return false
		}
	}
	return !slices.ContainsFunc(over.Content, func(n *yaml.Node) bool {
		return n.Kind != yaml.ScalarNode || n.Anchor != "" || m.wholeTag(n) != nil || strings.ContainsAny(m.Project.Pattern(ansible.Search{}, n.Value), ",;")
	})
}

// refusePlayForm refuses a play in which entries cannot move from a keyword to vars.
func refusePlayForm(play *ansible.Play, keyword string) *Refusal {
	key, list := source.Key(play.Node, keyword)
	_, own := source.Key(play.Node, "vars")
	shared := func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || n.Anchor != "" }
	switch {
	case key == nil || shared(list) || slices.ContainsFunc(list.Content, shared) || own == nil && source.Get(play.Node, "vars") != nil || own != nil && shared(own):
		return refuse("the play shares its variables through an anchor; write them out")
	case play.Node.Style&yaml.FlowStyle != 0 || own != nil && (own.Kind != yaml.MappingNode || own.Style&yaml.FlowStyle != 0):
		return refuse("the play's vars are not a block mapping; write one variable a line")
	}
	return nil
}
