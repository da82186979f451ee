package refactor

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A shape says how a value holds all the variables of hosts.
type shape int

const (
	oneHost   shape = iota // hostvars[h], and vars
	byHost                 // hostvars
	hostList               // hostvars.values()
	hostPair               // an item of hostvars | dict2items
	hostPairs              // hostvars | dict2items
)

// A holder is an expression whose value has all variables in it.
type holder struct {
	site  *ansible.Site
	node  ast.Node
	shape shape
	// ofHosts is set if it comes from hostvars.
	ofHosts bool
	// aliases lists the names that it has gone through. Such a name may hold other things too.
	aliases []string
}

func (h holder) at(n ast.Node, held shape) holder {
	h.node = n
	h.shape = held
	return h
}

func (s *search) followWhole(read *xref.Read) {
	h := holder{site: read.Site, node: read.Node, ofHosts: read.Route == xref.Hostvars}
	name, _ := applied(read.Node)
	_, key, _ := tree.Keyed(read.Node)
	_, isName := read.Node.(*ast.Name)
	switch {
	case !h.ofHosts || name == "extract" || name == "get":
	case isName || key == "hostvars":
		h.shape = byHost
	case name != "":
		h.shape = hostList
	}
	s.follow(h)
}

// follow goes out from a holder to what is taken of it. If that is not some of its keys, all names count.
func (s *search) follow(h holder) {
	for _, tag := range h.site.Tags() {
		for _, root := range tag.Exprs {
			if holds(root, h.node) && !s.followIn(h, root) && (!h.ofHosts || s.mayBeOfHost()) {
				s.possible(atExpression(h.site, h.node), "all variables are taken together here, with their names")
			}
		}
	}
}

// followIn reports whether every use of the holder is understood.
func (s *search) followIn(h holder, root ast.Node) bool {
	if h.node == root {
		return s.followAlias(h)
	}
	parents := tree.Parents(root)
	parent := parents[h.node]
	if method, ok := parent.(*ast.Member); ok {
		if call, ok := parents[method].(*ast.Call); ok && call.Func == method {
			parent = call
		}
	}
	switch parent := parent.(type) {
	case *ast.Paren:
		return s.followIn(h.at(parent, h.shape), root)
	case *ast.Conditional:
		return parent.Cond == h.node || s.followIn(h.at(parent, h.shape), root)
	case *ast.Test:
		return parent.X == h.node && len(parent.Args) == 0
	case *ast.Member:
		return s.followKey(h, root, parent, parent)
	case *ast.Index:
		return parent.X == h.node && s.followKey(h, root, parent, parent.Key)
	case *ast.Binary:
		if parent.Op == ast.Coalesce || parent.Op == ast.Or {
			return s.followIn(h.at(parent, h.shape), root)
		}
		isMembership := parent.Right == h.node && (parent.Op == ast.In || parent.Op == ast.NotIn)
		if isMembership && h.shape == oneHost {
			s.take(h, parent.Left, "")
		}
		return isMembership
	case *ast.Filter, *ast.Call, *ast.Pipe:
		return s.followCall(h, root, parent)
	}
	return false
}

func (s *search) followKey(h holder, root, access, key ast.Node) bool {
	switch h.shape {
	case oneHost:
		if member, ok := access.(*ast.Member); !ok {
			s.take(h, key, "")
		} else if member.Name == s.name {
			s.taken(h, s.lastWord(h.site, member))
		}
		return true
	case hostPairs:
		return s.followIn(h.at(access, hostPair), root)
	case hostPair:
		if _, name, _ := tree.Keyed(access); name == "key" {
			return true
		}
	}
	return s.followIn(h.at(access, oneHost), root)
}

// take notes a key, or a path after a prefix, that is taken of a host's variables.
func (s *search) take(h holder, key ast.Node, prefix string) {
	if keyword, ok := key.(*ast.Keyword); ok {
		key = keyword.Value
	}
	text, isLiteral := tree.Text(key)
	path, hasPrefix := strings.CutPrefix(text, prefix)
	first, _, _ := strings.Cut(path, ".")
	switch {
	case isLiteral && hasPrefix && first == s.name:
		at := key.Range().Start + strings.Index(key.Range().In(h.site.Text), prefix+first) + len(prefix)
		s.taken(h, inSite(h.site, at, s.name))
	case isLiteral || h.ofHosts && !s.mayBeOfHost():
	case prefix != "" || s.mayStartPath(s.values.of(h.site, key)):
		s.possible(atExpression(h.site, key), computedRead)
	}
}

func (s *search) taken(h holder, at Place) {
	if len(h.aliases) == 0 {
		s.reads = append(s.reads, at)
	} else {
		s.possible(at, "it may be read here through "+h.aliases[len(h.aliases)-1]+", which holds all variables")
	}
}

func (s *search) followCall(h holder, root, call ast.Node) bool {
	name, args := applied(call)
	if len(args) == 0 || args[0] != h.node {
		return false
	}
	goOn := func(held shape) bool { return s.followIn(h.at(call, held), root) }
	switch {
	case name == "length" || name == "count" || name == "len":
		return true
	case jinjanames.IsDefault(name) || name == "mandatory":
		return goOn(h.shape)
	case name == "get" && len(args) > 1:
		return s.followKey(h, root, call, args[1])
	case h.shape == byHost && name == "dict2items" && len(args) == 1:
		return goOn(hostPairs)
	case h.shape == byHost && name == "values":
		return goOn(hostList)
	case h.shape == byHost:
		return name == "keys" || name == "join" || name == "first" || slices.Contains(sameItems, name)
	case h.shape == hostList || h.shape == hostPairs:
		return s.followList(h, name, args, goOn)
	}
	return false
}

func (s *search) followList(h holder, filter string, args []ast.Node, goOn func(shape) bool) bool {
	if xref.HidesAttribute(filter, args) {
		return false
	}
	prefix := ""
	item := oneHost
	if h.shape == hostPairs {
		prefix = "value."
		item = hostPair
	}
	var attribute ast.Node
	if (filter == "selectattr" || filter == "rejectattr") && len(args) > 1 {
		attribute = args[1]
	}
	for _, arg := range args[1:] {
		for _, entry := range entriesBelow(arg) {
			if entry.key == "attribute" {
				attribute = entry.value
			}
		}
	}
	if attribute != nil {
		s.take(h, attribute, prefix)
	}
	switch {
	case filter == "map" && attribute != nil:
		text, _ := tree.Text(attribute)
		return h.shape == hostList || text != "value" || goOn(hostList)
	case filter == "first" || filter == "last" || filter == "random":
		return goOn(item)
	case strings.HasSuffix(filter, "json_query") && len(args) == 2 && h.shape == hostList:
		return s.followQuery(h, args[1])
	}
	return slices.Contains(sameItems, filter) && goOn(h.shape)
}

var endsInField = lazy.Regexp(`^[^*@({]*\.\w+$`)

// followQuery understands a JMESPath query that ends by taking one field, and has no wildcard or function.
func (s *search) followQuery(h holder, query ast.Node) bool {
	queries := s.values.of(h.site, query)
	for _, text := range textsOf(queries) {
		if !endsInField().MatchString(quotedText().ReplaceAllString(text, "")) {
			return false
		}
	}
	if s.mayBeInCode(queries, true) {
		s.possible(atExpression(h.site, query), "the query of json_query may read it")
	}
	return true
}

// followAlias is for a holder that is a whole expression: it follows the local or the variable that is given it.
func (s *search) followAlias(h holder) bool {
	site := h.site
	if site.Template == nil {
		return site.IsConditional()
	}
	for _, statement := range ast.All[*ast.Statement](site.Template) {
		if len(statement.Exprs) > 0 && statement.Exprs[0] == h.node {
			return s.followLocal(h, statement)
		}
	}
	if _, isWhole := scoped.WholeTag(site.Template); !isWhole {
		return false
	}
	task := site.Task
	if task != nil && task.Loops() {
		if kind, over := task.Loop(); over == site.Scalar {
			// An included file, a template and the registered result have the item too.
			isOwn := !task.Dynamic() && task.Module != "template" && task.Registered == nil
			item, isList := itemShapes[h.shape]
			return isOwn && isList && (kind == "" || kind == "items") &&
				s.followVariable(h.at(nil, item), task.LoopVars()[0], task)
		}
	}
	for name, definitions := range s.Definitions {
		if slices.ContainsFunc(definitions, func(v *varfile.Var) bool { return v.Value != nil && v.Value == site.Scalar }) {
			return s.followVariable(h, name, nil)
		}
	}
	return false
}

var itemShapes = map[shape]shape{hostList: oneHost, hostPairs: hostPair}

func (s *search) followLocal(h holder, statement *ast.Statement) bool {
	name := soleTarget(statement)
	switch {
	case statement.Keyword == "if" || statement.Keyword == "elif" || statement.Keyword == "for" && h.shape == byHost:
		return true
	case name == "" || len(templatesNamedIn(h.site)) > 0:
		return false
	case slices.Contains(h.aliases, name):
		return true
	case statement.Keyword == "for":
		item, isList := itemShapes[h.shape]
		if !isList {
			return false
		}
		h.shape = item
	}
	h.aliases = append(slices.Clip(h.aliases), name)
	for _, n := range ast.All[*ast.Name](h.site.Template) {
		if n.Name == name {
			s.follow(h.at(n, h.shape))
		}
	}
	return true
}

// followVariable follows the reads of a variable: all of them, or those of one task.
func (s *search) followVariable(h holder, name string, task *ansible.Task) bool {
	if slices.Contains(h.aliases, name) {
		return true
	}
	h.aliases = append(slices.Clip(h.aliases), name)
	for _, read := range s.AllReads(name) {
		if task == nil || read.Site.Task == task || read.Site.Task == nil && read.Site.Variable != "" {
			h.site = read.Site
			s.follow(h.at(read.Node, h.shape))
		}
	}
	return true
}
