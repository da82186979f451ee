package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var unsafeAttribute = &check.Rule{
	Name:     "unsafe-attribute",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "An attribute that starts with an underscore, which templates cannot read from 2.19",
	Doc: check.Doc(`
From ansible-core 2.19 such an attribute is undefined. A call whose result is thrown away, as in ´{% set _ = … %}´, then does nothing,
and nothing says so. Keys of mappings are not affected, nor the bitwise methods of numbers.

| Attribute | Fix |
|---|---|
| ´d.__setitem__(k, v)´ | ´d.update({k: v})´, if ´d´ is a mapping |
| ´d.__getitem__(k)´ | None: ´d[k]´ is undefined where that failed |
| ´d.__contains__(k)´, ´d.__len__()´ | ´(k in d)´, ´(d \| length)´ |
| ´x.__class__´ and Python's other special attributes | None |
| ´ns._name´, of a ´namespace()´ | None |`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug:
        msg: "{% set ports = {} %}{% set _ = ports.__setitem__('web', 80) %}{{ ports }}"
`,
	Harm: check.Doc(`It prints ´{"web": 80}´ before 2.19. From then on it prints an empty mapping, and succeeds.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			checkAttribute(p, site, e, n)
		}, "._", `['__`, `["__`)
	}),
}

// specialAttributes are those of Python's own types. Any other name with underscores can only be a key.
var specialAttributes = strings.Fields(`__setitem__ __getitem__ __delitem__ __contains__ __len__ __iter__ __reversed__
	__class__ __dict__ __doc__ __str__ __repr__ __format__ __hash__ __eq__ __ne__ __lt__ __le__ __gt__ __ge__ __add__
	__iadd__ __sub__ __mul__ __mod__ __abs__ __invert__ __int__ __float__ __bool__ __getattribute__ __setattr__`)

func checkAttribute(p *check.Pass, site *ansibleSite, e check.Expression, n ast.Node) {
	owner, name, isKeyed := tree.Keyed(n)
	if !isKeyed || !strings.HasPrefix(name, "_") {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: "from ansible-core 2.19 a template cannot read the attribute " + name,
	}
	switch {
	case slices.Contains(specialAttributes, name):
		var edits []source.Edit
		d.Advice, edits = site.withoutSpecialMethod(n, owner, name)
		if len(edits) > 0 && e.Dialect == check.Jinja {
			d.Fix = e.Edit(edits...)
		}
	case site.isNamespaceObject(owner):
		d.Advice = "give it a name that does not start with an underscore"
	default:
		return
	}
	p.Report(d)
}

func (site *ansibleSite) isNamespaceObject(n ast.Node) bool {
	name, isName := n.(*ast.Name)
	return isName && slices.Contains(xref.BoundIn(site.Site), name.Name) &&
		strings.Contains(strings.Join(strings.Fields(site.Code()), ""), "set"+name.Name+"=namespace(")
}

// withoutSpecialMethod says what to write in place of a method, and gives the edits if they keep the result.
func (site *ansibleSite) withoutSpecialMethod(method, owner ast.Node, name string) (advice string, _ []source.Edit) {
	call, isCall := site.parentOf(method).(*ast.Call)
	if !isCall || call.Func != method {
		return "use a filter or a test, such as type_debug", nil
	}
	between := func(start, end int, text string) source.Edit { return source.Edit{Start: start, End: end, Text: text} }
	afterOwner := owner.Range().End
	switch args := call.Args; {
	case name == "__setitem__" && len(args) == 2:
		if !site.isMappingFor(owner, args[0]) {
			return "use update, for a mapping", nil
		}
		key := args[0].Range()
		value := args[1].Range()
		return "use update", []source.Edit{
			between(afterOwner, key.Start, ".update({"),
			between(key.End, value.Start, ": "),
			between(value.End, call.End, "})"),
		}
	case name == "__contains__" && len(args) == 1 && (tree.IsPlain(args[0]) || tree.IsLiteral(args[0])):
		asked := args[0].Range().In(site.Value)
		return "use in", []source.Edit{insertion(call.Start, "("+asked+" in "), between(afterOwner, call.End, ")")}
	case name == "__len__" && len(args) == 0:
		return "use length", []source.Edit{insertion(call.Start, "("), between(afterOwner, call.End, " | length)")}
	}
	return "use an operator, a filter or a method without underscores", nil
}

// isMappingFor reports whether what takes a key can only be a mapping. A list takes no text as its index.
func (site *ansibleSite) isMappingFor(owner, key ast.Node) bool {
	return site.kindOf(owner).Only(types.Mapping) || site.kindOf(key).Only(types.AnyText)
}
