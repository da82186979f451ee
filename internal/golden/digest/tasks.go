package digest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// SetModule stands for each module that defines variables.
const SetModule = "set"

var (
	// The lists of a play or block have pieces of their own. The variables of a play and a role are compared as values,
	// and a migration respells how they are loaded.
	playKeysElsewhere = strings.Fields(
		"name pre_tasks roles tasks post_tasks handlers vars vars_files scoped installed_roles",
	)
	taskKeysElsewhere = strings.Fields("name block rescue always args action local_action role public")
	// metaForPeople holds the keys of a role's meta files that no run reads.
	metaForPeople = strings.Fields("galaxy_info dependencies description short_description author version_added")

	anyTag = lazy.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
)

// Ansible splits the YAML files of one project.
type Ansible struct {
	project   *ansible.Project
	withHosts map[*ansible.Play]bool
	values    YAML
	pieces    []store.Piece
}

// NewAnsible returns the splitter of a project. The variables of the plays with hosts are compared as values.
func NewAnsible(project *ansible.Project, withHosts map[*ansible.Play]bool) *Ansible {
	a := &Ansible{project: project, withHosts: withHosts}
	a.values.Blank = func(_, text string) string {
		if !ansible.Templated(text) {
			return text
		}
		template, err := project.Template(text)
		if err != nil {
			return text
		}
		return withoutExpressions(text, template)
	}
	return a
}

// Value returns the digest of a variable's value.
func (a *Ansible) Value(n *yaml.Node) string { return a.values.Of("", n) }

// Pieces lists the plays, role entries, blocks and tasks of a playbook, a file of tasks or a role's meta file, in
// order.
func (a *Ansible) Pieces(f *varfile.File) []store.Piece {
	a.pieces = nil
	switch a.project.Kind(f) {
	case ansible.PlaybookFile:
		for _, play := range a.project.Playbook(f).Plays {
			a.addPlay(play)
		}
	case ansible.MetaFile:
		a.addMeta(f)
	default:
		place := "tasks"
		if strings.Contains(f.Abs, "handlers") {
			place = "handlers"
		}
		a.addTasks(a.project.Tasks(f), place)
	}
	return a.pieces
}

func label(kind string, name *yaml.Node) string {
	text := strings.Join(strings.Fields(anyTag().ReplaceAllString(source.Text(name), "…")), " ")
	return strings.TrimSpace(kind + " " + secret.MaskShapes(text))
}

func (a *Ansible) addPlay(play *ansible.Play) {
	digests := store.Digests{}
	for key, value := range source.Pairs(play.Node) {
		if !slices.Contains(playKeysElsewhere, key.Value) && (key.Value != "when" || !isExpression(value)) {
			digests[key.Value] = a.keyword(key.Value, value)
		}
	}
	// Their values are the same in a list, but Ansible no longer takes one.
	if written := source.Get(play.Node, "vars"); written != nil && source.Resolve(written).Kind == yaml.SequenceNode {
		digests["the form of vars"] = Text("list")
	}
	name := label("play", cmp.Or(source.Get(play.Node, "name"), play.Import))
	if !a.withHosts[play] {
		a.addVariables(digests, play)
	}
	piece := store.Piece{Label: name, Digests: digests, Line: play.Node.Line, Holder: true}
	piece.Migrated = source.Get(play.Node, "scoped") != nil
	a.pieces = append(a.pieces, piece)
	a.addTasks(play.PreTasks, "pre_tasks")
	a.addTasks(play.Roles, "roles")
	a.addTasks(play.Tasks, "tasks")
	a.addTasks(play.PostTasks, "post_tasks")
	a.addTasks(play.Handlers, "handlers")
}

func (a *Ansible) addVariables(digests store.Digests, play *ansible.Play) {
	// What is one tag is compared as an expression, and a migration adds such variables.
	oneTag := a.Value(varfile.String("{{ x }}"))
	for _, v := range play.Vars.All() {
		if value := a.Value(v.Value); value != oneTag {
			digests[store.VariablePrefix+v.Name] = value
		}
	}
	if files := source.Get(play.Node, "vars_files"); files != nil {
		for i, entry := range ansible.Listed(files) {
			digests[store.LoadPrefix+a.Value(entry)] = strconv.Itoa(i)
		}
	}
}

func (a *Ansible) addMeta(f *varfile.File) {
	values := YAML{
		Blank: a.values.Blank,
		// An option of such a name is a mapping.
		Omit: func(key string, value *yaml.Node) bool {
			return slices.Contains(metaForPeople, key) && source.Resolve(value).Kind != yaml.MappingNode
		},
	}
	for key, value := range source.Pairs(f.Root()) {
		if !slices.Contains(metaForPeople, key.Value) {
			digests := store.Digests{store.ContentKey: values.Of("", value)}
			a.pieces = append(a.pieces, store.Piece{Label: label("", key), Digests: digests})
		}
	}
	a.addTasks(a.project.TasksIn(f), "dependencies")
}

// keyword takes a lone value and a list of it alike, where Ansible does.
func (a *Ansible) keyword(key string, value *yaml.Node) string {
	if key == "tags" || key == "notify" || key == "listen" {
		var items []string
		for _, item := range ansible.Listed(value) {
			items = append(items, a.Value(item))
		}
		slices.Sort(items)
		return Text(strings.Join(items, ","))
	}
	return a.Value(value)
}

// isExpression reports whether a condition has no constant in it, and so is all compared as expressions.
func isExpression(condition *yaml.Node) bool {
	return !slices.ContainsFunc(ansible.Listed(condition), func(n *yaml.Node) bool {
		_, constant := plainWord(source.Resolve(n))
		return constant
	})
}

func (a *Ansible) addTasks(tasks []*ansible.Task, place string) {
	for _, t := range tasks {
		a.pieces = append(a.pieces, a.task(t, place))
		a.addTasks(t.Block, place+" block")
		a.addTasks(t.Rescue, place+" rescue")
		a.addTasks(t.Always, place+" always")
	}
}

func (a *Ansible) task(t *ansible.Task, place string) store.Piece {
	module := t.Module
	// A migration turns the first two into the third.
	if module == "set_fact" || module == "include_vars" || t.IsSet() {
		module = SetModule
	}
	digests := store.Digests{store.ModuleKey: Text(module), store.PlaceKey: Text(place)}
	a.addKeywords(digests, t)
	a.addArguments(digests, t)
	piece := store.Piece{Label: "task " + module, Digests: digests, Line: t.Node.Line}
	piece.Holder = t.CallsRole() || t.Module == ansible.BlockModule || strings.HasSuffix(t.Module, "_tasks")
	piece.Migrated = t.IsSet()
	piece.CallsRole = t.CallsRole()
	piece.Names = definedNames(t)
	name := t.Keyword("name")
	switch {
	case t.Module == ansible.RoleModule:
		piece.Label = label("role", cmp.Or(t.Keyword("role"), name, t.Node))
		digests[store.ModuleKey] = Text(piece.Label)
	case t.Module == ansible.BlockModule:
		piece.Label = label("block", name)
	case piece.Holder && !strings.HasPrefix(place, "handlers"):
		piece.Label = label("include", cmp.Or(name, t.Target(), t.Arg("name")))
	case name != nil && strings.HasPrefix(place, "handlers"):
		piece.Label = label("handler", name)
		digests["name"] = a.Value(name) // it is notified by that
	case name != nil:
		piece.Label = label("task", name)
	}
	return piece
}

func definedNames(t *ansible.Task) map[string][]string {
	names := map[string][]string{}
	for _, v := range t.Vars.All() {
		names["vars"] = append(names["vars"], v.Name)
	}
	for key := range source.Pairs(t.Node) {
		if key.Value == "loop" || strings.HasPrefix(key.Value, "with_") {
			names[key.Value] = t.LoopVars()
		}
	}
	return names
}

func (a *Ansible) addKeywords(digests store.Digests, t *ansible.Task) {
	for key, value := range source.Pairs(t.Node) {
		if key != t.ModuleKey && !slices.Contains(taskKeysElsewhere, key.Value) {
			digests[key.Value] = a.keyword(key.Value, value)
		}
	}
	for _, condition := range t.Conditionals() {
		if isExpression(condition.Value) {
			delete(digests, condition.Key.Value)
		}
	}
	var connection []string
	for _, v := range t.Vars.All() {
		if strings.HasPrefix(v.Name, "ansible_") {
			connection = append(connection, v.Name+a.Value(v.Value))
		}
	}
	if len(connection) > 0 {
		slices.Sort(connection)
		digests[store.ConnectionKey] = Text(strings.Join(connection, ","))
	}
	if t.Keyword("local_action") != nil {
		digests["delegate_to"] = a.Value(varfile.String("localhost"))
	}
	if args := source.Resolve(t.Keyword("args")); args != nil && args.Kind == yaml.ScalarNode {
		digests["args"] = a.Value(args)
	}
}

func (a *Ansible) addArguments(digests store.Digests, t *ansible.Task) {
	if t.Module == "set_fact" || t.IsSet() {
		for _, assignment := range t.Assignments() {
			// A lazy one may be what a migration has made of include_vars.
			if !assignment.Lazy {
				digests[store.ArgumentPrefix+label("", varfile.String(assignment.Name))] = a.Value(assignment.Value)
			}
		}
		return
	}
	if t.Module == "include_vars" {
		digests[store.LoadKey] = a.Value(t.ModuleValue)
		return
	}
	for _, arg := range t.Args.All() {
		bare := arg.Name == t.BareOption() && isExpression(arg.Value)
		if !bare && (arg.Name != "public" || !t.CallsRole()) {
			digests[store.ArgumentPrefix+label("", varfile.String(arg.Name))] = a.Value(arg.Value)
		}
	}
	if t.Free != "" {
		digests[store.ArgumentPrefix] = a.Value(varfile.String(t.Free))
	}
}
