package migrate

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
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
	// Some loads can only go together, and one that cannot go may hold others back. So all are tried, and then each
	// alone.
	for progress := true; progress; {
		progress = m.tryTogether(loads)
		for _, l := range loads {
			if withOthers := l.refusal; m.mayGoAlone(l) && m.tryTogether([]*load{l}) {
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
			if l := (&load{task: task}); task.Module == "include_vars" && len(m.Steps[task]) > 0 &&
				!m.converted[task.ModuleKey] {
				for _, step := range m.Steps[task] {
					l.Load = step.Load
					l.all = append(l.all, step.Load)
				}
				loads = append(loads, l)
				m.converted[task.ModuleKey] = true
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
			l.Load = met.Loads[i]
			l.all = append(l.all, met.Loads[i])
		}
		if l.Namespace == "" {
			loads = append(loads, l)
			previous = l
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
		met.Namespace = namespace
		met.Passed = passed
	}
}

// mayGoAlone asks only the reads at which a load may win. They are few, and most that refuse one are among them.
func (m *migration) mayGoAlone(l *load) bool {
	if l.converted || m.refuseLoad(l) != nil {
		return false
	}
	m.enclose(l)
	defer l.assign("", nil)
	return !slices.ContainsFunc(m.mayWinAt[l.Node], func(read *naming) bool {
		return read.canRename() && m.spansRoles(read, l) || !m.stillHolds(read)
	})
}

// tryTogether converts those of some loads that can go at once, and reports whether there were any.
func (m *migration) tryTogether(loads []*load) bool {
	loads = slices.DeleteFunc(slices.Clone(loads), func(l *load) bool { return l.converted })
	for len(loads) > 0 {
		var rest []*load
		for _, l := range loads {
			l.refusal = m.refuseLoad(l)
			if l.refusal == nil {
				l.converted = true
				rest = append(rest, l)
				m.enclose(l)
			}
		}
		refused := false
		m.trial++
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

func (m *migration) refuseLoad(l *load) *Refusal {
	if refusal := cmp.Or(l.readForm(), m.heldConstruct(l.File, l.Node)); refusal != nil {
		return refusal
	}
	if len(l.files()) == 0 {
		return refuse("no file in the project has that name")
	}
	for _, f := range l.files() {
		if f.Vars().Sealed != nil {
			return &Refusal{
				"the file is wholly encrypted, or does not parse, so its names are not known; encrypt single values with ansible-vault encrypt_string",
				f.Path,
			}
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
		return refuse(
			"an entry before it stays, and lookups are read before vars_files; put that entry last if they share no name",
		)
	}
	if refusal := m.refuseUnseenReaders(l); refusal != nil {
		return refusal
	}
	return m.refuseContested(l)
}

func (m *migration) tagsOfNames(l *load) []*tag {
	var tags []*tag
	for _, name := range l.names {
		tags = append(tags, m.tagsIn[name]...)
	}
	return tags
}
