// Package types works out, without evaluating it, what type of value an expression of an Ansible project has.
package types

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Kind is the set of types that a value may have.
type Kind = kinds.Kind

// The kinds, which [kinds.Kind] describes.
const (
	Boolean   = kinds.Boolean
	Number    = kinds.Number
	Text      = kinds.Text
	Spelt     = kinds.Spelt
	Empty     = kinds.Empty
	List      = kinds.List
	Mapping   = kinds.Mapping
	Null      = kinds.Null
	Result    = kinds.Result
	Unknown   = kinds.Unknown
	Undefined = kinds.Undefined
	AnyText   = kinds.AnyText
)

// An Inferrer takes a name to have the kinds of all its definitions, wherever they are. It works out only what it is
// asked for. It belongs to one goroutine at a time, and so does each [Type] that it gives.
type Inferrer struct {
	index       *xref.Index
	names       map[nameIn]Type
	definitions map[*varfile.Var]Type
	values      map[*yaml.Node]Type
	items       map[*ansible.Task]Type
	enclosing   map[nameAt]Type
	locals      map[localName]Type
	templates   map[*varfile.File]Type
	uses        map[useKey]Use
	itemReads   map[*varfile.File]map[loopSource][]*xref.Read
	files       map[*varfile.File]*fileFacts
	options     map[*ansible.Role]*varfile.Set
	binders     map[*ast.Template]map[string][]binder
	// modulePaths and modules hold the project's own modules, by name.
	modulePaths map[string]string
	modules     map[string]Type
}

// New returns the inferrer of a project.
func New(index *xref.Index) *Inferrer {
	return &Inferrer{
		index:       index,
		names:       map[nameIn]Type{},
		definitions: map[*varfile.Var]Type{},
		values:      map[*yaml.Node]Type{},
		items:       map[*ansible.Task]Type{},
		enclosing:   map[nameAt]Type{},
		locals:      map[localName]Type{},
		templates:   map[*varfile.File]Type{},
		uses:        map[useKey]Use{},
		itemReads:   map[*varfile.File]map[loopSource][]*xref.Read{},
		files:       map[*varfile.File]*fileFacts{},
		options:     map[*ansible.Role]*varfile.Set{},
		binders:     map[*ast.Template]map[string][]binder{},
		modules:     map[string]Type{},
	}
}

// TypeOf gives the type of a part of a site.
func (in *Inferrer) TypeOf(site *ansible.Site, n ast.Node) Type {
	s := scope{place: in.placeOf(site), site: site, template: site.Template, text: site.Text}
	return s.of(n)
}

// Of gives the kind of a part of a site.
func (in *Inferrer) Of(site *ansible.Site, n ast.Node) Kind { return in.TypeOf(site, n).Kind() }

// OfTag gives the kind of an expression in a tag that a string holds, and is otherwise as [Inferrer.Of].
func (in *Inferrer) OfTag(site *ansible.Site, n ast.Node) Kind {
	s := scope{place: in.placeOf(site), references: in.index.Reader.InExpression(n, false)}
	return s.of(n).Kind()
}

// OfDefinition gives the kind of one definition.
func (in *Inferrer) OfDefinition(v *varfile.Var) Kind { return in.ofDefinition(v).Kind() }

// A place is where a value is written. It has no task outside one.
type place struct {
	*Inferrer
	file *varfile.File
	task *ansible.Task
	// afterRun is set in a condition that sees the result of its own task.
	afterRun bool
}

func (in *Inferrer) placeOf(site *ansible.Site) place {
	afterRun := site.IsConditional() && site.Keyword != "when" && site.Task != nil && site.Task.Module != "assert"
	return place{Inferrer: in, file: site.File, task: site.Task, afterRun: afterRun}
}
