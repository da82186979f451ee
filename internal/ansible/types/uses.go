package types

import (
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Use is what the rest of a project does with a variable or a field, which hints at its type.
type Use struct {
	// Kind is what one of the uses needs, and is 0 if none needs anything but a boolean.
	Kind Kind
	// Site and Node are the place of that use.
	Site *ansible.Site
	Node ast.Node
	// AsFlag is set if a use or its name treats it as a boolean.
	AsFlag bool
}

type useKey struct {
	path string
	// loop is set for item, which is another variable in each loop.
	loop loopSource
}

// UseOf looks at the other reads of what a node reads, or the other results of a filter that is not Ansible's own. It
// finds nothing for any other node.
func (in *Inferrer) UseOf(site *ansible.Site, n ast.Node) Use {
	if name := pluginFilterAt(ast.Unparen(n)); name != "" {
		return in.useOfFilter(name)
	}
	read, keys := in.pathOf(site, n)
	if read == nil {
		return Use{}
	}
	key := useKey{path: strings.Join(append([]string{read.Name}, keys...), "\x00")}
	reads := in.index.Reads[read.Name]
	if read.Name == "item" {
		if site.Task == nil {
			return Use{}
		}
		key.loop = loopSourceOf(site.Task)
		reads = in.readsOfItem(site.File)[key.loop]
	}
	use, ok := in.uses[key]
	if !ok {
		use = in.findUse(read.Name, keys, reads)
		in.uses[key] = use
	}
	return use
}

// pathOf takes a.b['c'] apart.
func (in *Inferrer) pathOf(site *ansible.Site, n ast.Node) (*xref.Read, []string) {
	var keys []string
	for n = ast.Unparen(n); ; n = ast.Unparen(n) {
		if read := in.index.ReadAt(site, n); read != nil {
			slices.Reverse(keys)
			return read, keys
		}
		owner, key, ok := fieldRead(n)
		if !ok {
			return nil, nil
		}
		keys = append(keys, key)
		n = owner
	}
}

func fieldRead(n ast.Node) (owner ast.Node, key string, ok bool) {
	if index, isIndex := n.(*ast.Index); isIndex {
		key, ok = keyOf(index.Key)
		return index.X, key, ok
	}
	return tree.Keyed(n)
}

func (in *Inferrer) findUse(name string, keys []string, reads []*xref.Read) Use {
	last := name
	if len(keys) > 0 {
		last = keys[len(keys)-1]
	}
	var places []usePlace
	for _, read := range reads {
		if !strings.Contains(read.Root.Range().In(read.Site.Text), last) {
			continue
		}
		if n, outer := descend(read.Root, read.Node, keys); n != nil {
			places = append(places, usePlace{read.Site, n, outer})
		}
	}
	return in.useAt(places, last)
}

// pluginFilterAt names the filter that a node applies if it is not Ansible's own, and is otherwise empty.
func pluginFilterAt(n ast.Node) string {
	_, inJinja := n.(*ast.Filter)
	if callee, _ := tree.Called(n); !inJinja && callee != jinjanames.Plugin {
		return ""
	}
	name, _, _ := Applied(n)
	if _, isOwn := jinjanames.Filter(name); isOwn {
		return ""
	}
	return name
}

func (in *Inferrer) useOfFilter(name string) Use {
	key := useKey{path: "|" + name}
	if use, known := in.uses[key]; known {
		return use
	}
	var places []usePlace
	for _, site := range in.index.Sites {
		if !site.Mentions(name) {
			continue
		}
		for _, tag := range site.Tags() {
			for _, root := range tag.Exprs {
				places = append(places, resultsOfFilter(site, root, name)...)
			}
		}
	}
	in.uses[key] = in.useAt(places, name)
	return in.uses[key]
}

func resultsOfFilter(site *ansible.Site, root ast.Node, name string) (places []usePlace) {
	tree.Walk(root, func(n ast.Node) bool {
		if pluginFilterAt(n) == name {
			_, outer := descend(root, n, nil)
			places = append(places, usePlace{site, n, outer})
		}
		return true
	})
	return places
}

// A usePlace is a node, with those around it from the inside out.
type usePlace struct {
	site  *ansible.Site
	node  ast.Node
	outer []ast.Node
}

// useAt weighs what is done with a value in some places, and its name.
func (in *Inferrer) useAt(places []usePlace, name string) Use {
	var found, printed Use
	for _, at := range places {
		switch kind := in.needOf(at.site, at.node, at.outer); {
		case kind == Boolean:
			return Use{AsFlag: true}
		case kind == Unknown && printed.Kind == 0:
			printed = Use{Kind: Text, Site: at.site, Node: at.node}
		case kind != 0 && kind != Unknown && found.Kind == 0:
			found = Use{Kind: kind, Site: at.site, Node: at.node}
		}
	}
	switch {
	case found.Kind != 0:
		return found
	case namesFlag(name):
		return Use{AsFlag: true} // flags are printed too
	}
	return printed
}

// readsOfItem groups the reads of item in a file's tasks, and in the templates that they render, by what is looped over.
func (in *Inferrer) readsOfItem(f *varfile.File) map[loopSource][]*xref.Read {
	byLoop, ok := in.itemReads[f]
	if ok {
		return byLoop
	}
	byLoop = map[loopSource][]*xref.Read{}
	in.itemReads[f] = byLoop
	add := func(task *ansible.Task, site *ansible.Site) {
		reads := in.index.ReadsIn(site)
		for i := range reads {
			if reads[i].Name == "item" && reads[i].Route == xref.Direct {
				over := loopSourceOf(task)
				byLoop[over] = append(byLoop[over], &reads[i])
			}
		}
	}
	for _, site := range in.index.Project.Sites(f) {
		if site.Task != nil {
			add(site.Task, site)
		}
	}
	for _, task := range in.index.TasksIn(f) {
		if steps := in.index.Steps[task]; len(steps) > 0 && task.Loops() {
			for _, template := range steps[0].Renders {
				for _, site := range in.index.Project.Sites(template) {
					add(task, site)
				}
			}
		}
	}
	return byLoop
}

// A loopSource is the same for the tasks of a file that loop over the same expression, or that have no loop.
type loopSource struct {
	file *varfile.File
	text string
	list *yaml.Node
}

func loopSourceOf(task *ansible.Task) loopSource {
	_, over := task.Loop()
	if over != nil && over.Kind == yaml.ScalarNode {
		return loopSource{file: task.File, text: over.Value}
	}
	return loopSource{file: task.File, list: over}
}

// descend follows some keys from a part of an expression. It gives the node that reads the last, and those around it
// from the inside out.
func descend(root, n ast.Node, keys []string) (ast.Node, []ast.Node) {
	outer := slices.DeleteFunc(tree.Ancestors(root, n), func(above ast.Node) bool {
		_, isParen := above.(*ast.Paren)
		return isParen
	})
	for _, wanted := range keys {
		if len(outer) == 0 {
			return nil, nil
		}
		if owner, key, ok := fieldRead(outer[0]); !ok || key != wanted || ast.Unparen(owner) != n {
			return nil, nil
		}
		n = outer[0]
		outer = outer[1:]
	}
	return n, outer
}

// filterNeeds holds the filters and tests that make sense for one kind of subject only.
var filterNeeds = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Boolean: "bool boolean true false",
		Text: `split basename dirname realpath expanduser splitext regex_replace regex_search regex_findall regex_escape
			b64decode b64encode urlsplit urlencode password_hash hash indent from_json ipaddr match search regex version
			human_to_bytes`,
		List: `join map select reject selectattr rejectattr first last sort unique flatten union difference intersect list
			zip product subelements items2dict`,
		Mapping:     "dict2items dictsort combine",
		Text | List: "length count",
	})
})

// needOf gives the kind that the nodes around a value need of it. It is Unknown if the value is only printed, and 0 if
// any will do.
func (in *Inferrer) needOf(site *ansible.Site, n ast.Node, outer []ast.Node) Kind {
	if len(outer) == 0 {
		return needOfTag(site, n)
	}
	switch parent := outer[0].(type) {
	case *ast.Member:
		if _, isMethod := methodResults()[parent.Name]; isMethod && !jinjanames.IsDictMethod(parent.Name) {
			return Text
		}
		return Mapping
	case *ast.Index:
		if ast.Unparen(parent.X) != n {
			return 0
		}
		if _, byPosition := parent.Key.(*ast.Int); byPosition {
			return List
		}
		return Mapping
	case *ast.Slice:
		return Text | List
	case *ast.Binary:
		return in.needOfOperator(site, n, parent)
	}
	name, args, _ := Applied(outer[0])
	if len(args) == 0 || ast.Unparen(args[0]) != n {
		return 0
	}
	if !jinjanames.IsDefault(name) {
		_, short, _ := cutCollection(name)
		return filterNeeds()[short].kind
	}
	if len(args) > 1 && isTrue(args[1]) {
		return Boolean
	}
	need := in.needOf(site, outer[0], outer[1:])
	if need != 0 && need != Unknown || len(args) == 1 {
		return need
	}
	if fallback := in.Of(site, args[1]); fallback.Only(Text | List | Mapping) {
		return fallback
	}
	return need
}

func (in *Inferrer) needOfOperator(site *ansible.Site, n ast.Node, parent *ast.Binary) Kind {
	other := parent.Right
	isRight := ast.Unparen(other) == n
	if isRight {
		other = parent.Left
	}
	switch op := parent.Op; {
	case (op == ast.In || op == ast.NotIn) && isRight:
		return List
	case op == ast.In || op == ast.NotIn:
		if choices := in.TypeOf(site, other).Field(anyElement).Kind(); choices.Only(Text | Empty) {
			return Text
		}
	case op == ast.Equal || op == ast.NotEqual:
		switch kind := in.Of(site, other); {
		case kind.Only(Boolean | Spelt):
			return Boolean
		case kind.Only(Text | Empty | List | Mapping):
			return kind
		}
	case op.Orders():
		return Number
	case op == ast.Concat:
		return Unknown
	case op == ast.Add:
		if kind := in.Of(site, other); kind.Only(AnyText | List | Number) {
			return kind
		}
	}
	return 0
}

// textOptions lists the options of modules that never take a boolean.
var textOptions = strings.Fields(`name path src dest content url repo owner group groups mode user password key line
	regexp version chdir cmd host port zone state shell home comment`)

// needOfTag is needOf for a value that is all of its tag.
func needOfTag(site *ansible.Site, n ast.Node) Kind {
	if site.Template == nil || site.IsConditional() {
		return 0
	}
	if _, whole := scoped.WholeTag(site.Template); whole {
		if site.Task != nil && (site.Keyword == "loop" || site.Keyword == "with_items") {
			if _, over := site.Task.Loop(); over == site.Scalar {
				return List
			}
		}
		isOption := func(name string) bool { return site.Task.Arg(name) == site.Scalar }
		if site.Task != nil && site.Scalar != nil && site.Task.Module != "set_fact" && !site.Task.IsSet() &&
			slices.ContainsFunc(textOptions, isOption) {
			return Unknown
		}
		return 0
	}
	var need Kind
	isReport := site.Keyword == "name" || site.Task != nil && site.Task.Module == "debug"
	span := n.Range()
	ast.Walk(site.Template, func(part ast.Node) bool {
		switch part := part.(type) {
		case *ast.Output:
			if ast.Unparen(part.X) == n && !isReport {
				need = Unknown
			}
		case *ast.Statement:
			if part.Keyword == "for" && ast.Unparen(part.Exprs[0]) == n {
				need = List
			}
		}
		return part == site.Template || part.Range().Start <= span.Start && span.End <= part.Range().End
	})
	return need
}

// flagWords holds the words by which a name says that it is a flag.
var flagWords = strings.Fields(`enable enabled disable disabled is has use uses allow allowed skip force should can do
	no with without want need needs needed require required manage managed install installed create remove delete purge
	update upgrade restart reboot reload exists present active debug verbose ignore check verify validate changed failed
	ok ready done flag only auto support supported configure configured run running valid secure insecure ssl tls`)

func namesFlag(name string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r == '_' || r == '-' }) {
		if slices.Contains(flagWords, word) {
			return true
		}
	}
	return false
}
