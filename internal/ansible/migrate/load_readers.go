package migrate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (m *migration) refuseReaders(l *load) *Refusal {
	readers := m.byNode[l.Node]
	if at := parallel.IndexFunc(readers, func(read *naming) bool { return !m.holdsInTrial(read) }); at >= 0 {
		return m.whyNotUpdated(readers[at])
	}
	return cmp.Or(m.refusePassing(l), m.refuseClutter(l))
}

// holdsInTrial is [migration.stillHolds], once for each trial. Many loads may have the same reader.
func (m *migration) holdsInTrial(read *naming) bool {
	tried := &read.inTrial
	switch {
	case tried.number == m.trial:
	case read.canRename():
		chain := m.chainFor(read)
		*tried = trialResult{number: m.trial, held: chain != nil, chain: chain}
	default:
		*tried = trialResult{number: m.trial, held: read.keeps(read.Chain)}
	}
	return tried.held
}

// A trialResult says whether a read kept its meaning in a trial of loads, and with which chain if it can be renamed.
type trialResult struct {
	number int
	held   bool
	chain  []scoped.Source
}

// needsPassing reports whether a read needs the load's definition, and cannot ask for it by the namespace.
func (m *migration) needsPassing(read *naming, l *load) bool {
	for i, meaning := range read.meanings {
		for _, c := range meaning {
			if c.Load != nil && c.Load.Node == l.Node && (!read.canRename() || !m.mayNameNamespace(read, read.Views[i], c)) {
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
				return &Refusal{
					"the play would have to pass a name on that it also defines itself; remove that definition",
					v.Name,
				}
			}
		}
	}
	return nil
}

// mayNameNamespace is false for a role and its caller's namespace, and for an inventory and any.
func (m *migration) mayNameNamespace(read *naming, view reach.View, c *vars.Candidate) bool {
	switch f, role := read.Site.File, read.role; {
	case view.From != nil && slices.Contains(c.Load.Files, f):
		return true
	case read.inInventory:
		return c.Step != nil
	case role == nil || role == m.roles[c.Load.File]:
		return true
	case c.Step == nil || c.Step.Use == nil:
		return false
	}
	for use := view.At.Step.Use; use != nil && read.role != c.Step.Use.Role; use = use.Parent {
		if use.Role == read.role && use.Parent != nil && use.Parent.Role == c.Step.Use.Role {
			return false
		}
	}
	return true
}

func (m *migration) whyNotUpdated(read *naming) *Refusal {
	switch detail := read.describe(); {
	case read.Guessed:
		return &Refusal{"a computed name may read one of its variables", detail}
	case !read.canRename():
		return &Refusal{"one of its readers is not rewritten", detail}
	default:
		return &Refusal{
			"one of its readers has no exact form: it is in a role that may not name its caller's namespace, or other definitions come between",
			detail,
		}
	}
}

func (m *migration) refuseEnclosing(l *load, name string) *Refusal {
	if strings.HasPrefix(name, "ansible_") {
		return &Refusal{"Ansible itself may read one of its names; move that to group_vars or the play's vars", name}
	}
	if plugin := m.pluginWords()[name]; plugin != "" {
		return &Refusal{"a plugin of the project may read one of its names", name + " in " + plugin}
	}
	if role := m.roles[l.File]; role != nil && role.Published() {
		settable := slices.ContainsFunc(
			role.Files("defaults", ""),
			func(f *varfile.File) bool { return f.Vars().Get(name) != nil },
		)
		if settable || role.Options().Get(name) != nil {
			return &Refusal{"the role is published, and its users can set one of the names", name}
		}
	}
	return nil
}

var word = lazy.Regexp(`["'](\w+)["']`)

// pluginWords gives, for each word that a plugin has in quotes, one such plugin. Modules see no variables.
func (m *migration) pluginWords() map[string]string {
	if m.inPlugins == nil {
		m.inPlugins = map[string]string{}
		for _, path := range m.Project.Paths {
			folder := filepath.Base(filepath.Dir(path))
			if filepath.Ext(path) == ".py" &&
				(strings.HasSuffix(folder, "_plugins") || filepath.Base(filepath.Dir(filepath.Dir(path))) == "plugins" && !strings.HasPrefix(folder, "module")) {
				f := m.Project.Loader.Load(path)
				for _, match := range word().FindAllStringSubmatch(f.Text, -1) {
					m.inPlugins[match[1]] = f.Path
				}
			}
		}
	}
	return m.inPlugins
}

// refuseUnseenReaders looks for a role or file that runs while the load is in force, and that is not in the project.
func (m *migration) refuseUnseenReaders(l *load) *Refusal {
	if !m.Incomplete {
		return nil
	}
	var spans [][]*plan.Step
	for _, step := range m.Steps[l.task] {
		spans = append(spans, step.Play.Run.Steps[step.Index:])
	}
	for _, play := range m.Plays[l.play] {
		spans = append(spans, play.Run.Steps[play.Start.Index:play.End.Index])
	}
	role := m.roles[l.File]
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
