package migrate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (m *migration) convertSetFacts() {
	for _, f := range m.Project.Files() {
		for _, task := range m.Project.TasksIn(f) {
			if task.Module != "set_fact" || !m.Set || !m.editable(f) || m.converted[task.ModuleKey] {
				continue
			}
			m.converted[task.ModuleKey] = true
			refusal := cmp.Or(refuseSetFact(task), m.heldConstruct(f, task.ModuleKey))
			m.note(f, task.ModuleKey, "set_fact", task.ModuleKey.Value, "set", refusal)
			if refusal != nil {
				continue
			}
			conflicts := map[string]string{}
			for _, assignment := range task.Assignments() {
				if task.ModuleValue.Kind == yaml.MappingNode {
					conflicts[assignment.Name] = m.recogniseIdiom(assignment.Var)
				}
			}
			m.restructure(f, func(e *source.Editor) { writeSet(e, task, conflicts) })
		}
	}
}

// refuseForm refuses a task whose module and arguments are not plainly written in it.
func refuseForm(task *ansible.Task) *Refusal {
	key, value := source.Key(task.Node, task.ModuleKey.Value)
	shared := func(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || n.Tag == "!!merge" }
	switch {
	case ansible.ShortModule(task.ModuleKey.Value) != task.Module || task.Keyword("args") != nil:
		return refuse("its arguments are under action or args; write them under the module's name")
	case key == nil || shared(value) || value.Anchor != "" ||
		value.Kind == yaml.MappingNode &&
			slices.ContainsFunc(slices.Collect(slices.Chunk(value.Content, 2)), func(pair []*yaml.Node) bool { return shared(pair[0]) }):
		return refuse("its arguments are shared through an anchor; write them out")
	}
	return nil
}

func refuseSetFact(task *ansible.Task) *Refusal {
	names := map[string]bool{}
	for _, assignment := range task.Assignments() {
		names[assignment.Name] = true
	}
	switch refusal := refuseForm(task); {
	case refusal != nil:
		return refusal
	case task.UnknownKey != nil:
		return refuse("it has a keyword that is not known")
	case len(names) == 0 || task.Free != "":
		return refuse("one template gives all of its arguments; name the variables")
	case len(names) < len(task.Assignments()):
		return refuse("it sets one name twice")
	case strings.Contains(task.ModuleValue.Value, `\`):
		return refuse("Ansible decodes backslashes in key=value arguments; write the arguments as a mapping")
	}
	return nil
}

// recogniseIdiom finds x | default([]) + more and x | default({}) | combine(more, recursive=true). It leaves just more
// as the value.
func (m *migration) recogniseIdiom(v *varfile.Var) (conflict string) {
	t := m.wholeTag(v.Value)
	if t == nil || t.refusal != nil || v.Value.Anchor != "" {
		return ""
	}
	// The old value is read first, so it is the tag's first read.
	if len(t.reads) == 0 || t.reads[0].Name != v.Name || !t.reads[0].keeps(naked) {
		return ""
	}
	var old, added ast.Node
	root := ast.Unparen(t.trees[0])
	if sum, ok := root.(*ast.Binary); ok && sum.Op == ast.Add {
		old = sum.Left
		added = sum.Right
		conflict = "aggregate"
	} else if name, args := tree.Called(root); name == "combine" && len(args) == 3 && isRecursive(args[2]) {
		old = args[0]
		added = args[1]
		conflict = "merge"
	}
	_, isList := ast.Unparen(added).(*ast.List)
	defaulted := false
	if name, args := tree.Called(ast.Unparen(old)); name == "default" && len(args) == 2 && isEmpty(args[1], conflict) {
		old, defaulted = args[0], true
	}
	if old == nil || !m.isWholeRead(ast.Unparen(old), t.reads[0]) || conflict == "aggregate" && !defaulted && !isList {
		return ""
	}
	// A set starts from nothing where the original would fail.
	if !defaulted {
		if !t.reads[0].isSurelyDefined() {
			return ""
		}
		m.Defined[v.Value] = true
	}
	t.trees = []ast.Node{ast.Unparen(added)}
	t.changed = true
	return conflict
}

func (m *migration) isWholeRead(n ast.Node, read *naming) bool {
	found := m.Reader.InExpression(n, true)
	return len(found) == 1 && found[0].Node == n && found[0].Name == read.Name
}

func isRecursive(n ast.Node) bool {
	name, args := tree.Called(n)
	if name != jinjanames.Named || len(args) != 1 {
		return false
	}
	value, ok := scoped.Option(args, "recursive").(*ast.Bool)
	return ok && value.Value && len(args[0].(*ast.Map).Pairs) == 1
}

func isEmpty(n ast.Node, conflict string) bool {
	switch n := n.(type) {
	case *ast.List:
		return conflict == "aggregate" && len(n.Items) == 0
	case *ast.Map:
		return conflict == "merge" && len(n.Pairs) == 0
	}
	return false
}

// wholeTag returns the tag that is all of a scalar, or nil.
func (m *migration) wholeTag(n *yaml.Node) *tag {
	if tags := m.tagsIn[n]; len(tags) == 1 {
		if _, whole := scoped.WholeTag(tags[0].site.Template); whole {
			return tags[0]
		}
	}
	return nil
}

func writeSet(e *source.Editor, task *ansible.Task, conflicts map[string]string) {
	e.Replace(task.ModuleKey, "set")
	args := task.ModuleValue
	several := len(task.Assignments()) > 1
	if args.Kind != yaml.MappingNode {
		e.Replace(args, setFromLine(e.Value(args).Value, e.Spelling(args), e.InFlow(args)))
		return
	}
	flow := e.InFlow(args)
	indent := "\n" + e.Indent(args)
	open := ""
	separator := indent
	closing := ""
	switch {
	case flow && several:
		open = "{"
		separator = ", "
		closing = "}"
		start, end := e.Extent(args)
		e.Splice(start, start+1, "[")
		defer e.Splice(end-1, end, "]")
	case flow:
		separator = ", "
	case several:
		open = "- "
		separator = indent + "  "
	}
	cacheKey, cacheable := source.Key(args, "cacheable")
	for pair := range slices.Chunk(args.Content, 2) {
		key, value := pair[0], pair[1]
		if key == cacheKey {
			if several {
				e.RemoveKeepingComments(key)
			}
			continue
		}
		e.Replace(key, open+"varname: "+e.Spelling(key)+separator+"value")
		if several && !flow {
			e.Shift(key, value, "  ")
		}
		var options string
		if conflict := conflicts[key.Value]; conflict != "" {
			options += separator + "conflict: " + conflict
		}
		if several && cacheable != nil {
			options += separator + "cacheable: " + e.Spelling(cacheable)
		}
		e.After(value, options+closing)
	}
}
