package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (b *builder) callRole(step *Step, below Step) {
	task := step.Task
	name := step.Task.Arg("name", "role")
	if name == nil {
		return
	}
	var caller *ansible.Role
	if step.Use != nil {
		caller = step.Use.Role
	}
	if role := b.Project.FindCalledRole(task, name.Value, b.play.Play, caller); role != nil {
		if children, err := b.Project.Loader.ReadDir(role.Dir); err == nil && len(children) == 0 {
			// git leaves such a folder for a submodule that is not checked out.
			step.Unread = "the folder of the role " + name.Value + " is empty"
			return
		}
		b.useRole(step, role, below)
		return
	}
	if !ansible.Templated(name.Value) {
		step.Unread = b.report(task.File, name, "the role %s was not found", name.Value)
		return
	}
	roles := b.Project.RoleCandidates(step.Search(), task, name.Value, b.play.Play, caller)
	if len(roles) == 0 {
		step.Unread = "no role in the project matches " + name.Value
	}
	for _, role := range roles {
		below.Branch = role.Dir
		if role != caller {
			b.useRole(step, role, below)
		}
	}
}

func (b *builder) useRole(step *Step, role *ansible.Role, below Step) {
	task := step.Task
	from := func(folder string) string { return source.Text(task.Arg(folder + "_from")) }
	for outer := step.Use; outer != nil; outer = outer.Parent {
		if outer.Role == role && source.Text(outer.Call.Task.Arg("tasks_from")) == from("tasks") {
			b.report(task.File, task.Node, "the role %s leads back to itself; only the first round is followed", role.Name)
			outer.Call.Recursive = true
			return
		}
	}
	use := &Use{Role: role, Call: step, Parent: step.Use, Keyword: task.Vars, Params: task.Params}
	use.folders = b.chains.add(role.Dir, step.folders())
	use.Defaults = b.roleVars(step, role, "defaults")
	use.Vars = b.roleVars(step, role, "vars")
	step.Calls = use
	below.Use = use
	b.Uses = append(b.Uses, use)
	b.noteRepeats(use)

	b.tasks(role.Dependencies(), below)
	b.handlers = append(b.handlers, use)
	for _, f := range b.roleFiles(step, role, "tasks") {
		if ansible.Templated(from("tasks")) && below.Branch != role.Dir {
			below.Branch = f.Abs
		}
		if !isOpen(step, f) {
			b.tasks(b.Project.Tasks(f), below)
		}
	}
	if task.Module == ansible.RoleModule && step.Use != nil {
		step.Use.Dependencies = append(step.Use.Dependencies, use)
	} else {
		b.publish(use)
	}
}

// roleFiles returns what a call loads from one of its role's folders.
func (b *builder) roleFiles(step *Step, role *ansible.Role, folder string) []*varfile.File {
	from := step.Task.Arg(folder + "_from")
	if from == nil {
		return role.Files(folder, "")
	}
	if ansible.Templated(from.Value) {
		search := ansible.Search{Dirs: []string{filepath.Join(role.Dir, folder)}}
		return slices.DeleteFunc(
			b.Project.Matching(search, "", b.Project.Pattern(search, from.Value)+ansible.Wildcard),
			func(f *varfile.File) bool {
				return !slices.Contains(varfile.Extensions, filepath.Ext(f.Abs))
			},
		)
	}
	files := role.Files(folder, from.Value)
	if len(files) == 0 && !ansible.Templated(source.Text(step.Task.Arg("name", "role"))) {
		step.Unread = b.report(step.Task.File, from, "the role %s has no %s/%s", role.Name, folder, from.Value)
	}
	return files
}

func (b *builder) roleVars(step *Step, role *ansible.Role, folder string) []*varfile.Set {
	if step.Task.Arg(folder+"_from") != nil {
		return b.findRoleVars(step, role, folder)
	}
	sets, known := b.mainVariables[roleFolder{role, folder}]
	if !known {
		sets = slices.Clip(b.findRoleVars(step, role, folder))
		b.mainVariables[roleFolder{role, folder}] = sets
	}
	return sets
}

func (b *builder) findRoleVars(step *Step, role *ansible.Role, folder string) []*varfile.Set {
	var sets []*varfile.Set
	for _, f := range b.roleFiles(step, role, folder) {
		b.Project.Use(f, ansible.VarsFile)
		set := f.Vars()
		if from := source.Text(step.Task.Arg(folder + "_from")); ansible.Templated(from) {
			set = set.InDoubt(folder + "_from is computed: " + from)
		}
		sets = append(sets, set)
	}
	return sets
}

// publish enters a role among those of the play.
func (b *builder) publish(use *Use) {
	task := use.Call.Task
	public := task.Arg("public")
	use.Declared = ansible.IsTrue(public)
	use.Public = !task.Dynamic()
	switch {
	case public != nil && task.Module != ansible.RoleModule:
		use.Public = use.Declared
	case b.Config.PrivateRoleVars != nil && (b.Project.Release.Has(release.IncludeRoleFollowsSetting) || use.Public):
		use.Public = !*b.Config.PrivateRoleVars
	}
	if task.Module != ansible.RoleModule {
		b.ranks[use] = b.section
	}
	for at := range use.Call.Lineage() {
		if at.Task.Dynamic() && use.LoadedBy == nil {
			use.LoadedBy, b.ranks[use] = at, tasksSection+1+at.Index
		}
	}
	b.play.Roles = append(b.play.Roles, use)
}

// A roleCall holds all that Ansible tells the uses of roles apart by.
type roleCall struct {
	dir       string
	listed    bool
	arguments string
}

// noteRepeats finds the earlier uses that Ansible takes for the same.
func (b *builder) noteRepeats(use *Use) {
	task := use.Call.Task
	listed := task.Module == ansible.RoleModule
	if b.arguments[task] == "" {
		b.arguments[task] = spellArguments(task)
	}
	allowed := task.Arg("allow_duplicates") == nil || ansible.IsTrue(task.Arg("allow_duplicates"))
	if listed {
		meta := use.Role.Meta()
		allowed = meta != nil && ansible.IsTrue(source.Get(meta.Root(), "allow_duplicates"))
	}
	call := roleCall{use.Role.Dir, listed, b.arguments[task]}
	if !allowed {
		use.Repeats = slices.Clip(b.uses[call])
	}
	b.uses[call] = append(b.uses[call], use)
}

func spellArguments(call *ansible.Task) string {
	var text strings.Builder
	for _, set := range []*varfile.Set{call.Params, call.Vars} {
		for _, v := range set.All() {
			text.WriteString("|" + v.Name)
			spell(&text, v.Value)
		}
		text.WriteString(";")
	}
	for _, option := range []string{"tasks_from", "vars_from", "defaults_from", "handlers_from"} {
		spell(&text, call.Arg(option))
	}
	if call.Module == ansible.RoleModule {
		spell(&text, call.Keyword("when"))
		spell(&text, call.Keyword("tags"))
	}
	return text.String()
}

func spell(to *strings.Builder, n *yaml.Node) {
	to.WriteString("(")
	n = source.Resolve(n)
	if n != nil {
		to.WriteString(n.Value)
		for _, child := range n.Content {
			spell(to, child)
		}
	}
	to.WriteString(")")
}

// roleHandlers adds the handlers of the play's roles. Of several uses of a role, Ansible runs those of the last.
func (b *builder) roleHandlers() {
	type handlers struct {
		role *ansible.Role
		from string
	}
	last := map[handlers]*Use{}
	of := func(use *Use) handlers { return handlers{use.Role, source.Text(use.Call.Task.Arg("handlers_from"))} }
	for _, use := range b.handlers {
		last[of(use)] = use
	}
	for _, use := range slices.Clone(b.handlers) {
		if last[of(use)] != use {
			continue
		}
		for _, f := range b.roleFiles(use.Call, use.Role, "handlers") {
			b.tasks(b.Project.Tasks(f), Step{Parent: use.Call, Use: use, Handler: true})
		}
	}
}
