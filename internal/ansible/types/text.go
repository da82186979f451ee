package types

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// MayBeText reports whether a number or boolean may arrive as the text that spells it. That is so for any variable:
// -e name=value gives text on every release, and before 2.19 so does a template that gives a number.
func (in *Inferrer) MayBeText(site *ansible.Site, n ast.Node) bool {
	n = ast.Unparen(n)
	either := func(nodes ...ast.Node) bool {
		return slices.ContainsFunc(nodes, func(n ast.Node) bool { return in.MayBeText(site, n) })
	}
	if read := in.index.ReadAt(site, n); read != nil {
		isItem := site.Task != nil && slices.Contains(site.Task.LoopVars(), read.Name)
		return !isPlainBuiltIn(read.Name) && (!isItem || len(in.SourcesOf(site, n).Names) > 1)
	}
	switch n := n.(type) {
	case *ast.Conditional:
		return either(n.Then, n.Else)
	case *ast.Binary:
		if n.Op == ast.Add {
			return either(n.Left) && either(n.Right)
		}
		return slices.Contains([]ast.Op{ast.And, ast.Or, ast.Multiply, ast.Modulo}, n.Op) && either(n.Left, n.Right)
	}
	switch name, args, _ := Applied(n); {
	case jinjanames.IsDefault(name) && len(args) > 1:
		return either(args[:2]...)
	case name == "ternary":
		return either(args[1:]...)
	}
	return n != nil && in.TypeOf(site, n).Has(Overridable|Rendered)
}

// IsInteger reports whether a node reads a name that every definition gives a whole number.
func (in *Inferrer) IsInteger(site *ansible.Site, n ast.Node) bool {
	read := in.index.ReadAt(site, ast.Unparen(n))
	if read == nil || len(in.index.Definitions[read.Name]) == 0 || in.index.PluginMayGive(read.Name) {
		return false
	}
	return !slices.ContainsFunc(in.index.Definitions[read.Name], func(v *varfile.Var) bool {
		return v.Value == nil || !in.spellsInteger(source.Resolve(v.Value).Value)
	})
}

func (in *Inferrer) spellsInteger(text string) bool {
	if !ansible.Templated(text) {
		_, isInteger := jinja.ResolvePlain(text).(int)
		return isInteger
	}
	template, _ := in.index.Template(text) // what does not parse has no whole tag
	tag, whole := scoped.WholeTag(template)
	if !whole {
		return false
	}
	x := ast.Unparen(tag.X)
	if _, key, ok := tree.Keyed(x); ok {
		return key == "rc"
	}
	name, _, _ := Applied(x)
	return name == "length" || name == "count" || name == "int"
}
