package rules

import (
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A valueUse is a place that a value reaches. The node is nil where that is all of the site.
type valueUse struct {
	need need
	site *ansibleSite
	node ast.Node
}

type valueUses []valueUse

func (uses valueUses) first(wanted need) (valueUse, bool) {
	at := slices.IndexFunc(uses, func(use valueUse) bool { return use.need&wanted != 0 })
	if at < 0 {
		return valueUse{}, false
	}
	return uses[at], true
}

func (uses valueUses) has(wanted need) bool {
	_, found := uses.first(wanted)
	return found
}

// related gives the first use with one of some needs, unless it is in the site of the finding.
func (uses valueUses) related(site *ansibleSite, wanted need, label string) []check.Related {
	use, found := uses.first(wanted)
	if !found || use.site == site {
		return nil
	}
	if use.node == nil {
		return []check.Related{use.site.whole().Labeled(label)}
	}
	return []check.Related{use.site.At(use.node.Range()).Labeled(label)}
}

// whole marks all of a site.
func (site *ansibleSite) whole() check.Place {
	return site.At(ast.Span{End: len(strings.TrimRight(site.Value, blanks))})
}

// A useFinder follows a value through expressions and variables. It goes by names alone.
type useFinder struct {
	uses valueUses
	seen map[*ansibleSite]bool
	// start is the site whose own value is followed, if there is one.
	start *ansibleSite
}

// mostSitesFollowed keeps the search short for a name that is passed on everywhere.
const mostSitesFollowed = 40

// usesOfValue lists what is done with the result of a site.
func (site *ansibleSite) usesOfValue() valueUses {
	f := useFinder{seen: map[*ansibleSite]bool{}, start: site}
	f.followSite(site, nil)
	return f.uses
}

// usesOf lists what is done with the value of a part of a site.
func (site *ansibleSite) usesOf(n ast.Node) valueUses {
	f := useFinder{seen: map[*ansibleSite]bool{}}
	f.followNode(site, n, nil)
	return f.uses
}

// usesOfName lists what is done with a variable.
func (p *ansibleProject) usesOfName(name string) valueUses { return p.usesOfMember(name, nil, nil) }

// A followedName holds the arguments of followName.
type followedName struct {
	path   string
	onlyIn *ansible.Task
}

// usesOfMember follows a name once for all its definitions. The list is shared, so it must not be changed.
func (p *ansibleProject) usesOfMember(name string, keys []string, onlyIn *ansible.Task) valueUses {
	key := followedName{name + "\x00" + strings.Join(keys, "\x00"), onlyIn}
	uses, known := p.knownUses[key]
	if !known {
		f := useFinder{seen: map[*ansibleSite]bool{}}
		f.followName(p, name, keys, onlyIn)
		uses = f.uses
		p.knownUses[key] = uses
	}
	return uses
}

func (f *useFinder) add(what need, site *ansibleSite, n ast.Node) {
	if what != 0 {
		f.uses = append(f.uses, valueUse{what, site, n})
	}
}

// followSite follows the result of a site, or the member of it that some keys lead to.
func (f *useFinder) followSite(site *ansibleSite, inner []string) {
	if f.seen[site] || len(f.seen) > mostSitesFollowed {
		return
	}
	f.seen[site] = true
	v, keys := site.definition()
	switch {
	case site.Variable != "":
	case len(inner) > 0:
		f.add(stores, site, nil)
	default:
		f.add(stores|needOfPlace(site), site, nil)
	}
	if v == nil {
		f.followItems(site, inner)
		return
	}
	keys = append(keys, inner...)
	var onlyIn *ansible.Task
	if site.Keyword == "vars" && site.Task != nil && !holdsTasks(site.Task) {
		onlyIn = site.Task
	}
	if f.start == site {
		f.uses = append(f.uses, site.project.usesOfMember(v.Name, keys, onlyIn)...)
		return
	}
	f.followName(site.project, v.Name, keys, onlyIn)
}

// followItems follows a site that is a task's loop, or a part of it, into the task's item.
func (f *useFinder) followItems(site *ansibleSite, inner []string) {
	task := site.Task
	if task == nil || holdsTasks(task) {
		return
	}
	how, over := task.Loop()
	if over == nil || how != "" && how != "items" && how != "list" {
		return
	}
	keys, found := keysTo(over, site.Site.Scalar)
	keys = append(keys, inner...)
	// with_items takes the elements of a list within the list for items of their own.
	if !found || len(keys) == 0 || keys[0] != anyElement || how == "items" && len(keys) == 1 {
		return
	}
	for _, other := range site.project.Project.Sites(task.File) {
		if reader := site.project.siteOf[other]; reader != nil && other.Task == task {
			f.followReadsIn(reader, task.LoopVars()[0], keys[1:])
		}
	}
}

func (f *useFinder) followReadsIn(site *ansibleSite, name string, keys []string) {
	for _, read := range site.project.ReadsIn(site.Site) {
		if read.Name == name && read.Route == xref.Direct && !read.MaybeLocal {
			f.followNode(site, read.Node, keys)
		}
	}
}

func holdsTasks(task *ansible.Task) bool {
	return task.Module == ansible.BlockModule || task.CallsRole() || hasAnyPrefix(task.Module, "include", "import")
}

// followName follows the member of a variable that some keys lead to. A task's own variable is read only in that task,
// and in the variables and files that it may evaluate.
func (f *useFinder) followName(p *ansibleProject, name string, keys []string, onlyIn *ansible.Task) {
	for _, read := range p.Reads[name] {
		site := p.siteOf[read.Site]
		if site != nil && !read.MaybeLocal && (onlyIn == nil || site.Task == nil || site.Task == onlyIn) {
			f.followNode(site, read.Node, keys)
		}
	}
}

func (f *useFinder) followNode(site *ansibleSite, n ast.Node, keys []string) {
	above := site.ancestors(n)
	for _, parent := range above {
		var what need
		passesOn := true
		switch owner, key, isKeyed := tree.Keyed(parent); {
		case len(keys) == 0:
			what, passesOn = needOfParent(site, parent, n, above)
		case isKeyed && owner == n && key == keys[0]:
			keys = keys[1:]
		default:
			what, passesOn = needOfMember(parent, n, keys)
		}
		f.add(what, site, n)
		if !passesOn {
			return
		}
		n = parent
	}
	if len(keys) == 0 {
		f.followRoot(site, n)
	} else if site.isResult(n) {
		f.followSite(site, keys)
	}
}

func (f *useFinder) followRoot(site *ansibleSite, root ast.Node) {
	if site.IsConditional() {
		f.add(testsTruth, site, root)
		return
	}
	for _, tag := range site.Tags() {
		at := slices.Index(tag.Exprs, root)
		switch {
		case at < 0:
		case tag.Keyword == "for" && at == 0:
			f.add(needsData, site, root)
		case tag.Keyword == "for" || tag.Keyword == "if" || tag.Keyword == "elif":
			f.add(testsTruth, site, root)
		case tag.Keyword == "" && site.isResult(root):
			f.followSite(site, nil)
		}
	}
}

// isResult reports whether a node may be all of a site's value.
func (site *ansibleSite) isResult(n ast.Node) (found bool) {
	if site.isValue() {
		site.eachResult(func(result ast.Node) { found = found || result.Range() == ast.Unparen(n).Range() })
	}
	return found
}

// ancestors lists the nodes around one of a site's, from the innermost out.
func (site *ansibleSite) ancestors(n ast.Node) []ast.Node {
	reaches := func(root ast.Node) bool { return root.Range().End >= n.Range().End }
	tags := site.Tags()
	first := sort.Search(len(tags), func(i int) bool { return slices.ContainsFunc(tags[i].Exprs, reaches) })
	if first == len(tags) {
		return nil
	}
	return tree.Ancestors(tags[first].Exprs[slices.IndexFunc(tags[first].Exprs, reaches)], n)
}

func (site *ansibleSite) parentOf(n ast.Node) ast.Node {
	if above := site.ancestors(n); len(above) > 0 {
		return above[0]
	}
	return nil
}

// definition returns the variable or fact that a site is part of, and the keys that lead from that to the site.
func (site *ansibleSite) definition() (*varfile.Var, []string) {
	candidates := site.project.Definitions[site.Variable]
	if site.setsFact() {
		candidates = nil
		for _, assignment := range site.Task.Assignments() {
			candidates = append(candidates, assignment.Var)
		}
	}
	for _, v := range candidates {
		if v.File != site.Site.File || v.Value == nil {
			continue
		}
		if keys, found := keysTo(v.Value, site.Site.Scalar); found {
			return v, keys
		}
	}
	return nil, nil
}

func (site *ansibleSite) setsFact() bool {
	return site.Task != nil && (site.Task.Module == "set_fact" || site.Task.IsSet()) && site.isArgument()
}

func (site *ansibleSite) isArgument() bool {
	return site.Task != nil && site.Task.ModuleKey != nil &&
		(site.Keyword == site.Task.ModuleKey.Value || site.Keyword == "args")
}

// anyElement is the key of an element of a list.
const anyElement = "\x00element"

// keysTo finds a scalar in nested mappings and lists. It follows no alias, since a site belongs to where it is written.
func keysTo(value, scalar *yaml.Node) ([]string, bool) {
	if value == scalar {
		return nil, true
	}
	for i := 0; value.Kind == yaml.MappingNode && i+1 < len(value.Content); i += 2 {
		if keys, found := keysTo(value.Content[i+1], scalar); found {
			return append([]string{value.Content[i].Value}, keys...), true
		}
	}
	for i := 0; value.Kind == yaml.SequenceNode && i < len(value.Content); i++ {
		if keys, found := keysTo(value.Content[i], scalar); found {
			return append([]string{anyElement}, keys...), true
		}
	}
	return nil, false
}

// piped gives the edits that pass a part of a site through some filters.
func (site *ansibleSite) piped(n ast.Node, filters string) []source.Edit {
	before := ""
	after := " | " + filters
	switch n.(type) {
	case *ast.Binary, *ast.Conditional, *ast.Unary, *ast.Test, *ast.Chain, *ast.Tuple:
		before = "("
		after = ")" + after
	}
	if above := site.ancestors(n); len(above) > 0 {
		switch above[0].(type) {
		case *ast.Member, *ast.Index, *ast.Slice:
			before = "(" + before
			after += ")"
		}
	}
	return check.Wrap(n, before, after)
}

// wasNative reports whether the project had native values before 2.19, by the setting jinja2_native.
func (site *ansibleSite) wasNative() bool {
	return site.project.Config(site.Site.File.Dir()).NativeJinja
}
