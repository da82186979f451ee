package migrate

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/reach"
	"github.com/varmigrate/varmigrate/internal/source"
)

// index notes that a read depends on the load or role entry that is written at a node.
func (m *migration) index(n *yaml.Node, read *reach.Read) {
	if reads := m.byNode[n]; len(reads) == 0 || reads[len(reads)-1] != read {
		m.byNode[n] = append(reads, read)
	}
}

// publishRoles adds public: true to each call of a role whose variables are read outside it.
func (m *migration) publishRoles() {
	tried := map[*ansible.Task]bool{}
	for _, read := range m.Reads {
		for _, meaning := range m.names[read].meanings {
			for _, c := range meaning {
				if m.Roles && c.Private() && !read.Guessed && m.Wanted(read.Site.File) && !tried[c.Via.Call.Task] {
					tried[c.Via.Call.Task] = true
					m.publish(c.Via.Call.Task)
				}
			}
		}
	}
}

func (m *migration) declare(task *ansible.Task, public bool) {
	for _, step := range m.Steps[task] {
		if step.Calls != nil {
			step.Calls.Declared = public
		}
	}
}

func (m *migration) publish(task *ansible.Task) {
	holder := task.ModuleValue
	if task.Module == ansible.RoleModule {
		holder = task.Node
	}
	if !m.Project.Owns(task.File) || task.Arg("public") != nil || task.Module != ansible.RoleModule && (ansible.ShortModule(task.ModuleKey.Value) != task.Module || holder.Tag == "!!null") {
		return
	}
	m.declare(task, true)
	if slices.ContainsFunc(m.byNode[task.Node], func(read *reach.Read) bool { return read.Chain != nil && !m.stillHolds(read) }) {
		m.declare(task, false)
		return
	}
	name := source.Text(task.Arg("name", "role"))
	m.note(task.File, task.Node, "role", name, name+", public: true", nil)
	m.restructure(task.File, func(e *source.Editor) {
		switch {
		case holder.Kind == yaml.MappingNode:
			_, after := source.Key(holder, map[bool]string{true: "role", false: "name"}[source.Get(holder, "role") != nil])
			e.Add(holder, after, "public: true")
		case task.Module != ansible.RoleModule:
			e.Replace(holder, source.QuoteLine(e.Value(holder).Value+" public=true", e.InFlow(holder)))
		case e.InFlow(holder):
			e.Replace(holder, "{role: "+e.Spelling(holder)+", public: true}")
		default:
			start, _ := e.Extent(holder)
			e.Splice(start, start, "role: ")
			e.AddLine(holder, "public: true")
		}
	})
}
