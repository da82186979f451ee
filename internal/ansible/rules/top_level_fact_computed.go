package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const factPrefix = "ansible_"

// namesHoldingFactNames lists the variables whose every value is like "ansible_{{ card }}".
func namesHoldingFactNames(project *ansibleProject) (names []string) {
	holdsOther := func(v *varfile.Var) bool { return v.Value == nil || !strings.HasPrefix(v.Value.Value, factPrefix+"{{") }
	for name, definitions := range project.Definitions {
		if len(definitions) > 0 && !slices.ContainsFunc(definitions, holdsOther) {
			names = append(names, name)
		}
	}
	return names
}

// computed tells whether a key that is put together at run time names a fact.
func (f factFinder) computed(key, value ast.Node) (factRead, bool) {
	key = ast.Unparen(key)
	if holder := f.site.project.ReadAt(f.site.Site, key); holder != nil {
		return factRead{}, slices.Contains(f.holders, holder.Name)
	}
	parts := partsOfText(key)
	head, ok := parts[0].(*ast.String)
	if !ok || !strings.HasPrefix(head.Value, factPrefix) {
		return factRead{}, false
	}
	isFact := func(name string) bool {
		_, ok := facts.Key(name)
		return ok && name != "ansible_local"
	}
	isOther := func(name string) bool { return !isFact(name) }
	read := factRead{spelling: f.withoutPrefix(key, parts)}
	names, areAll := f.namesFrom(parts)
	switch {
	case f.isInterface(parts, value):
		read.rivals = f.site.project.interfaceNames()
	case !slices.ContainsFunc(names, isFact):
		return factRead{}, false
	case areAll && !slices.ContainsFunc(names, isOther):
		read.rivals = names
	case !areAll && strings.HasPrefix(head.Value, "ansible_ssh_host_key_"):
		read.rivals = slices.DeleteFunc(names, isOther)
	default: // it may also name a connection variable
		read.spelling = ""
	}
	if areAll {
		read.rivals = append(read.rivals, names...)
	}
	read.rivals = slices.Compact(slices.Sorted(slices.Values(read.rivals)))
	return read, true
}

// partsOfText takes apart a + b ~ c. For a format with one value, it gives the format and then the value.
func partsOfText(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.Binary:
		if n.Op == ast.Add || n.Op == ast.Concat {
			return append(partsOfText(n.Left), partsOfText(n.Right)...)
		}
		if n.Op == ast.Modulo || n.Op == ast.Remainder {
			return []ast.Node{n.Left, n.Right}
		}
	case *ast.Filter:
		if name, args, _ := types.Applied(n); name == "format" && len(args) == 2 {
			return args
		}
	case *ast.Call:
		if method, ok := n.Func.(*ast.Member); ok && method.Name == "format" && len(n.Args) == 1 {
			return []ast.Node{method.X, n.Args[0]}
		}
	}
	return []ast.Node{n}
}

// usualParts stands in for a computed part: the endings by which the names of facts vary.
var usualParts = []string{"eth0", "0", "4", "ipv4", "rsa", "ecdsa", "ed25519", "dsa"}

const mostComputedNames = 512

// namesFrom lists names that some parts may join into, and reports whether there can be no others.
func (f factFinder) namesFrom(parts []ast.Node) (names []string, areAll bool) {
	head, _ := tree.Text(parts[0])
	before, after, isFormat := strings.Cut(strings.Replace(head, "{}", "%s", 1), "%s")
	names = []string{before}
	areAll = true
	for _, part := range parts[1:] {
		printed, _ := tojinja.Printed(part)
		texts := f.site.textsOf(ast.Unparen(printed))
		if len(texts) == 0 {
			texts = usualParts
			areAll = false
		}
		var longer []string
		for _, name := range names {
			for _, text := range texts {
				longer = append(longer, name+text+after)
			}
		}
		areAll = areAll && len(longer) <= mostComputedNames && (!isFormat || len(parts) == 2)
		names = longer[:min(len(longer), mostComputedNames)]
	}
	return names, areAll
}

// withoutPrefix spells a computed key without the ansible_ that it starts with, or returns "".
func (f factFinder) withoutPrefix(key ast.Node, parts []ast.Node) string {
	head := parts[0].Range()
	text := f.e.Value
	if head.Start != key.Range().Start || !strings.HasPrefix(text[head.Start+1:], factPrefix) {
		return ""
	}
	switch value, _ := tree.Text(parts[0]); {
	case value == factPrefix && len(parts) > 1:
		return text[parts[1].Range().Start:key.Range().End]
	case (value == factPrefix+"%s" || value == factPrefix+"{}") && len(parts) == 2 && tree.IsPlain(parts[1]):
		return parts[1].Range().In(text)
	}
	return text[head.Start:head.Start+1] + text[head.Start+1+len(factPrefix):key.Range().End]
}

// isInterface reports whether a computed name is seen to be a network interface's: by where it comes from, or by the
// field that is read of its value.
func (f factFinder) isInterface(parts []ast.Node, value ast.Node) bool {
	if len(parts) == 2 {
		printed, _ := tojinja.Printed(parts[1])
		owner, field, _ := tree.Keyed(tree.SubjectOf(ast.Unparen(printed)))
		if field == "interface" && strings.Contains(owner.Range().In(f.e.Value), "default_ipv") {
			return true
		}
	}
	if path, ok := value.(*ast.List); ok {
		field, _ := tree.Text(path.Items[min(1, len(path.Items)-1)])
		return facts.IsInterfaceField(field)
	}
	owner, field, ok := tree.Keyed(tree.Parent(f.e.Root, value))
	return ok && owner == value && facts.IsInterfaceField(field)
}

// interfaceNames lists the names under which the project may give an interface's facts itself, and a usual one that
// stands for those in files which cannot be read.
func (p *ansibleProject) interfaceNames() []string {
	names := []string{"ansible_eth0"}
	isInterface := func(name string) bool {
		key, isFact := facts.Key(name)
		return isFact && strings.HasPrefix(name, factPrefix) && !slices.Contains(facts.Names(), key)
	}
	hasField := func(v *varfile.Var) bool {
		if v.Value == nil || source.Resolve(v.Value).Kind != yaml.MappingNode {
			return false
		}
		for key := range source.Pairs(source.Resolve(v.Value)) {
			if facts.IsInterfaceField(key.Value) {
				return true
			}
		}
		return false
	}
	for _, name := range p.defined {
		if strings.HasPrefix(name, factPrefix) && !strings.HasPrefix(name, "ansible_default_ipv") &&
			(isInterface(name) || slices.ContainsFunc(p.Definitions[name], hasField)) {
			names = append(names, name)
		}
	}
	for name := range p.hidden().passed {
		if isInterface(name) {
			names = append(names, name)
		}
	}
	return names
}
