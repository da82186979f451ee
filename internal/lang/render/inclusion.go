package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// A layout is a template with those that it extends.
type layout struct {
	// top holds the names that are set outside any block.
	top *frame
	// blocks holds the definitions of each named block, the child's first.
	blocks map[string][]definition
	// parent is the template to go on with. Once there is one, muted is set, and nothing is put out.
	parent *unit
	muted  bool
}

type definition struct {
	*unit
	block *ast.Block
}

func (r *rendering) extends() bool { return r.layout != nil && r.layout.muted }

// unmuted lets a child template capture text, until the function that it returns is called.
func (r *rendering) unmuted() func() {
	if !r.extends() {
		return func() {}
	}
	r.layout.muted = false
	return func() { r.layout.muted = true }
}

// run puts out a whole template.
func (r *rendering) run(u *unit, top *frame) {
	outer := r.layout
	defer func() { r.layout = outer }()
	current := &layout{top: top, blocks: map[string][]definition{}}
	r.layout = current
	self := jinja.NewMapping().AsObject()
	for ; u != nil; u = current.parent {
		defer r.enter(u)()
		current.parent = nil
		current.muted = false
		for _, block := range u.blocks {
			name := block.Clauses[0].Tag.Name
			current.blocks[name] = append(current.blocks[name], definition{u, block})
			self.Set(name, r.producer(func(*jinja.Call) { r.callDefinition(current.blocks[name], top) }))
			top.set("self", marked{value: self})
		}
		defer r.under(marked{mark: u.mark})()
		r.body(u.template.Parts, top, nil, nil)
	}
}

func (r *rendering) namedBlock(block *ast.Block, locals *frame) {
	tag := block.Clauses[0].Tag
	if r.layout == nil || r.layout.blocks[tag.Name] == nil {
		GiveUp("{%% block %%} is not worked out here")
	}
	if r.extends() {
		return
	}
	definitions := r.layout.blocks[tag.Name]
	if slices.Contains(tag.Options, "required") && len(definitions) == 1 {
		panic(fmt.Errorf("no template fills the required block %s", tag.Name))
	}
	if !slices.Contains(tag.Options, "scoped") {
		locals = r.layout.top
	}
	r.runDefinition(definitions, locals)
}

func (r *rendering) callDefinition(definitions []definition, locals *frame) {
	r.doubtUndefinedIn(definitions[0].block)
	r.runDefinition(definitions, locals)
}

// runDefinition runs the first definition of a block, to which the next is super.
func (r *rendering) runDefinition(definitions []definition, locals *frame) {
	defer r.enter(definitions[0].unit)()
	inner := &frame{parent: locals}
	if len(definitions) > 1 {
		inner.set("super", marked{value: r.producer(func(*jinja.Call) { r.callDefinition(definitions[1:], locals) })})
	}
	r.clause(definitions[0].block, 0, inner)
}

// named returns the template that a tag names, or the first that exists of a list. It is nil if that may be missing.
func (r *rendering) named(tag *ast.Statement, locals *frame) *unit {
	if r.files == nil {
		GiveUp("{%% %s %%} is not worked out here", tag.Keyword)
	}
	name := r.evaluate(tag.Exprs[0], tag.Marks, locals, jinja.Snapshot)
	if name.unknown || name.mark.Has(StandIn) {
		GiveUp("the name of a template is known only at run time")
	}
	names := []any{name.value}
	if list, ok := name.value.(*jinja.List); ok {
		names = list.Items
	}
	for _, each := range names {
		if file := r.files.Find(jinja.Str(each)); file != nil {
			found := *r.parse(*file, r.syntax)
			found.mark = file.Mark | name.mark
			return &found
		}
	}
	switch {
	case slices.Contains(tag.Options, "ignore missing"):
		return nil
	case name.mark != 0:
		GiveUp("the template that %s names may be missing", r.spelling(tag.Exprs[0]))
	}
	panic(fmt.Errorf("there is no template %s", jinja.Repr(name.value)))
}

func (r *rendering) extend(tag *ast.Statement, locals *frame) {
	parent := r.named(tag, locals)
	if r.layout.parent != nil {
		panic(errors.New("a template can extend only one other"))
	}
	r.layout.parent = parent
	r.layout.muted = true
}

func (r *rendering) include(tag *ast.Statement, locals *frame) {
	if included := r.named(tag, locals); included != nil {
		r.run(included, contextOf(locals, !slices.Contains(tag.Options, "without context")))
	}
}

func contextOf(locals *frame, shared bool) *frame {
	if shared {
		return &frame{parent: locals}
	}
	return &frame{sealed: true}
}

// importNames runs an import or from tag.
func (r *rendering) importNames(tag *ast.Statement, locals *frame) {
	bind := func(exported func(name string) marked) {
		for _, target := range tag.Binds {
			if alias, ok := target.(*ast.Keyword); ok {
				locals.set(alias.Name, exported(rootName(alias.Value)))
			} else {
				locals.set(rootName(target), exported(rootName(target)))
			}
		}
	}
	top := contextOf(locals, slices.Contains(tag.Options, "with context"))
	var imported *unit
	err := jinja.Catch(func() {
		imported = r.named(tag, locals)
		r.captured(func() { r.run(imported, top) })
	})
	if err != nil {
		bind(func(string) marked { return marked{unknown: true} })
		panic(err)
	}
	bind(func(name string) marked {
		m, ok := top.names[name]
		if tag.Keyword == "import" {
			m = moduleOf(top)
		} else if !ok {
			m.value = &jinja.Undefined{Reason: "the template " + imported.path + " does not export " + name}
		}
		m.mark |= imported.mark
		return m
	})
}

func moduleOf(top *frame) marked {
	members := jinja.NewMapping().AsObject()
	module := marked{value: members, module: top}
	for name, m := range top.names {
		if !strings.HasPrefix(name, "_") {
			members.Set(name, m.asMember(name))
			module.mark |= m.mark &^ StandIn
		}
	}
	return module
}
