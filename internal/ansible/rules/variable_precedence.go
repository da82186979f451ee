package rules

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var variablePrecedence = &check.Rule{
	Name:     "variable-precedence",
	Severity: check.Warning,
	Summary:  "A definition that wins or loses for a reason that nobody chose",
	Doc: check.Doc(`
Two definitions count only if their values differ and both reach one use on one host. Each is a related place.

| Reported | Severity |
|---|---|
| An inventory value that play vars, ´vars_files´, role vars or ´include_vars´ hide at every use | Warning; a note while a role is missing |
| A ´set_fact´ or ´register´ that a parameter of its own role or include hides | Warning |
| A parameter or other value that names itself, as in ´port: "{{ port }}"´, and so hides what it means to pass on | Warning |
| A role's ´include_vars´ that outlives it, and beats a later role's own vars, or a default of a name that both roles read | Warning |
| A winner that is chosen only by its group's name; a parent group that beats its child | Warning |
| ´ansible_group_priority´ in ´group_vars´; a file of variables that is never read; a missing ´vars_files´ file | Warning |
| A default that two roles give different values, read outside both; a default that another role's vars hide | Warning |
| A ´hostvars´ read of a variable that only plays or roles define | Warning; a note for a default |
| An answer that differs between 2.14 and 2.20 | Warning |
| A naked name whose winner changes under [scopes](scoped.md#scopes) | Warning in expr, a note in Jinja |

There are no fixes, since any would change a value. These usual overrides are not reported:

- an inventory, ´set_fact´ or a per-system file over a default;
- a host over its group, or a child group over its parent;
- a ´register´ that is used again.

Nor is a fallback that is hidden:

- an empty default;
- a value of the group ´all´ that is empty, or lies under a per-system file;
- a ´set_fact´ for the callers that pass no parameter.`),
	Example: `-- inventory --
[web]
h1
[db]
h1
-- group_vars/web.yml --
max_files: 1024
-- group_vars/db.yml --
max_files: 65536
-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ max_files }}"}
`,
	Harm: check.Doc(`The database on h1 may open 1024 files, and not the 65536 that its group asks for.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		checkHostvarsReads(p, project)
		if err := plan.Overflow(project.Runs); err != nil {
			p.Fail(err)
			return
		}
		inventories := readInventories(project)
		checkGroups(p, inventories)
		checkUses(p, project)
		checkSelfReferences(p, project)
		checkUnreadFiles(p, inventories)
		checkMissingFiles(p, project)
	}),
}

// differ reports whether two definitions give different values. One that only a run can give differs from any.
func differ(a, b *varfile.Var) bool {
	if a == b || a.Value != nil && a.Value == b.Value {
		return false
	}
	if a.Value == nil || b.Value == nil || !sameTags(a.Value, b.Value) {
		return true
	}
	x := vars.Candidate{Var: a}.Literal()
	y := vars.Candidate{Var: b}.Literal()
	// An INI inventory has no way to write some types.
	return !reflect.DeepEqual(x, y) &&
		(a.Value.Kind != yaml.ScalarNode || a.Value.Value != b.Value.Value || b.Value.Kind != yaml.ScalarNode)
}

// sameTags tells ciphertexts apart, which as values all look alike.
func sameTags(a, b *yaml.Node) bool {
	return (!source.IsVaulted(a) && !source.IsVaulted(b)) || a.Value == b.Value
}

func anyDiffer(definitions []*varfile.Var) bool {
	return slices.ContainsFunc(definitions, func(v *varfile.Var) bool { return differ(v, definitions[0]) })
}

// describe names a definition's level and owner. It leaves the value out, which may be a secret.
func describe(c vars.Candidate) string {
	switch {
	case c.Level == vars.RoleDefaults || c.Level == vars.RoleVars || c.Level == vars.RoleParams:
		return fmt.Sprintf("the %s of %s", c.Level, c.Owner)
	case c.Level.OfGroup():
		return "the group " + c.Owner
	case c.Level.OfInventory():
		return "the host " + c.Owner
	}
	return c.Level.String()
}

func relatedTo(winner vars.Candidate, losers ...vars.Candidate) []check.Related {
	places := []check.Related{check.AtVar(winner.Var).Labeled("wins: " + describe(winner))}
	for _, loser := range losers {
		places = append(places, check.AtVar(loser.Var).Labeled("loses: "+describe(loser)))
	}
	return places
}
