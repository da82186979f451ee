package render

import (
	"errors"
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// A scope is where an expression finds the names that its template has set.
type scope interface {
	get(name string) (any, bool)
	// isSealed reports whether the variables of the run are out of sight, as in an import without context.
	isSealed() bool
	// owns reports whether a change to a list or mapping is seen only by the template.
	owns(n ast.Node) bool
}

// A frame holds the names that a template has set.
type frame struct {
	names  map[string]marked
	parent *frame
	sealed bool
}

// holder returns the frame that has a name, or nil.
func (f *frame) holder(name string) *frame {
	for ; f != nil; f = f.parent {
		if _, ok := f.names[name]; ok {
			return f
		}
	}
	return nil
}

func (f *frame) find(name string) (marked, bool) {
	if holder := f.holder(name); holder != nil {
		return holder.names[name], true
	}
	return marked{}, false
}

func (f *frame) get(name string) (any, bool) {
	m, ok := f.find(name)
	if m.unknown {
		GiveUp("%s is known only at run time", name)
	}
	return m.value, ok
}

func (f *frame) set(name string, m marked) {
	if f.names == nil {
		f.names = map[string]marked{}
	}
	f.names[name] = m
}

func (f *frame) isSealed() bool { return f != nil && (f.sealed || f.parent.isSealed()) }

func (f *frame) owns(n ast.Node) bool {
	if member, ok := n.(*ast.Member); ok {
		n = member.X
	}
	name, ok := n.(*ast.Name)
	if !ok {
		return false
	}
	m, _ := f.find(name.Name)
	return m.fresh
}

// isLiteral reports whether an expression reads no variable.
func isLiteral(n ast.Node) bool {
	return !slices.ContainsFunc(ast.All[*ast.Name](n), func(name *ast.Name) bool {
		return name.Name != "namespace" && name.Name != "dict"
	})
}

// rootName gives the a of a.b[0], or "".
func rootName(n ast.Node) string {
	switch n := ast.Unparen(n).(type) {
	case *ast.Name:
		return n.Name
	case *ast.Member:
		return rootName(n.X)
	case *ast.Index:
		return rootName(n.X)
	}
	return ""
}

func (r *rendering) assign(target ast.Node, m marked, locals *frame) {
	m.mark |= r.control
	m.around |= r.control
	switch target := ast.Unparen(target).(type) {
	case *ast.Name:
		locals.set(target.Name, m)
	case *ast.Member:
		owner, _ := locals.get(rootName(target))
		namespace, ok := owner.(*jinja.Mapping)
		if !ok {
			panic(errors.New("only a namespace object has attributes that can be set"))
		}
		m.unknown = m.unknown || r.unsure > 0
		namespace.Set(target.Name, m.asMember(r.spelling(target)))
		r.markName(rootName(target), m.mark)
	case *ast.Tuple:
		items := make([]any, len(target.Items))
		if !m.unknown {
			items = jinja.Items(m.value)
		}
		if len(items) != len(target.Items) {
			panic(fmt.Errorf("cannot unpack %d values into %d names", len(items), len(target.Items)))
		}
		for i, item := range items {
			r.assign(target.Items[i], marked{value: item, mark: m.mark, unknown: m.unknown}, locals)
		}
	}
}

// asMember gives the value for a mapping, in which an unknown one ends only the evaluations that read it.
func (m marked) asMember(name string) any {
	if m.unknown {
		return jinja.Live(func() any { panic(Unknown(name + " is known only at run time")) })
	}
	return m.value
}
