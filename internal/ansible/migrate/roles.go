package migrate

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// publishRoles adds public: true to each call of a role whose variables are read outside it.
func (m *migration) publishRoles() {
	tried := map[*ansible.Task]bool{}
	for i := range m.namings {
		n := &m.namings[i]
		if !m.Roles || n.Guessed || len(n.dependsOn) == 0 || !m.Wanted(n.Site.File) {
			continue
		}
		for _, meaning := range n.meanings {
			for _, c := range meaning {
				if c.Private() && !tried[c.Via.Call.Task] {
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
	if !m.takesEdits(task.File) || task.Arg("public") != nil ||
		task.Module != ansible.RoleModule &&
			(ansible.ShortModule(task.ModuleKey.Value) != task.Module || holder.Tag == "!!null") {
		return
	}
	name := source.Text(task.Arg("name", "role"))
	if refusal := m.heldConstruct(task.File, task.Node); refusal != nil {
		m.note(task.File, task.Node, "role", name, "", refusal)
		return
	}
	m.declare(task, true)
	if slices.ContainsFunc(m.byNode[task.Node], func(n *naming) bool { return n.Chain != nil && !m.stillHolds(n) }) {
		m.declare(task, false)
		return
	}
	m.note(task.File, task.Node, "role", name, name+", public: true", nil)
	m.restructure(task.File, func(e *source.Editor) {
		switch {
		case holder.Kind == yaml.MappingNode:
			key := "name"
			if source.Get(holder, "role") != nil {
				key = "role"
			}
			_, after := source.Key(holder, key)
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
