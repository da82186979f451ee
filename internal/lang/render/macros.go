package render

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// producer makes a function of some tags of the current template. It gives what they put out.
func (r *rendering) producer(run func(c *jinja.Call)) jinja.Callable {
	home := r.unit
	return func(c *jinja.Call) any {
		defer r.enter(home)()
		result := r.captured(func() { run(c) })
		if r.observer != nil {
			r.produced = append(r.produced, result)
		}
		return result.value
	}
}

// enter goes on in the tags of a template, until the function that it returns is called.
func (r *rendering) enter(u *unit) func() {
	if r.calls >= maxCalls {
		GiveUp("macros and includes are nested more than %d deep", maxCalls)
	}
	r.calls++
	outer := r.unit
	r.unit = u
	return func() {
		r.calls--
		r.unit = outer
	}
}

// macro gives the body of a macro or call block as a function. The defaults are those of its last parameters.
func (r *rendering) macro(block *ast.Block, defaults []ast.Node, locals *frame) jinja.Callable {
	tag := block.Clauses[0].Tag
	names := ast.All[*ast.Name](block)
	reads := func(wanted string) bool {
		return slices.ContainsFunc(names, func(name *ast.Name) bool { return name.Name == wanted })
	}
	return r.producer(func(c *jinja.Call) {
		inner := &frame{parent: locals}
		if r.caller != nil {
			inner.set("caller", marked{value: r.caller})
			r.caller = nil
		}
		for i, parameter := range tag.Binds {
			name := parameter.(*ast.Name).Name
			missing := &jinja.Undefined{Reason: "the parameter '" + name + "' was not given"}
			m := marked{value: c.Arg(i, name, missing)}
			given, _ := m.value.(*jinja.Undefined)
			if at := i - len(tag.Binds) + len(defaults); given == missing && at >= 0 {
				m = r.evaluate(defaults[at], tag.Marks, inner, asItIs)
			}
			inner.set(name, m)
		}
		if reads("varargs") {
			inner.set("varargs", marked{value: jinja.Tuple(c.Rest(len(tag.Binds)))})
		}
		if reads("kwargs") {
			inner.set("kwargs", marked{value: c.RestNamed()})
		}
		r.clause(block, 0, inner)
	})
}

func (r *rendering) callBlock(block *ast.Block, locals *frame) {
	tag := block.Clauses[0].Tag
	last := len(tag.Exprs) - 1
	r.caller = r.macro(block, tag.Exprs[:last], locals)
	defer func() { r.caller = nil }()
	result := r.evaluate(tag.Exprs[last], tag.Marks, locals, r.printable)
	if !result.unknown {
		r.emit(result)
		return
	}
	r.showBody(block, locals)
}

// A definedMacro is a macro with the names that it sees.
type definedMacro struct {
	definition
	locals *frame
	// showing is set while its body is being shown.
	showing bool
}

// showMacro puts out the body of a macro whose call is unknown, so that a change to its text still shows.
func (r *rendering) showMacro(n ast.Node, locals *frame) {
	call, ok := n.(*ast.Call)
	if !ok {
		return
	}
	called, _ := locals.find(rootName(call.Func))
	if member, ok := call.Func.(*ast.Member); ok && called.module != nil {
		called = called.module.names[member.Name]
	}
	if macro := called.macro; macro != nil && !macro.showing {
		macro.showing = true
		defer func() { macro.showing = false }()
		defer r.enter(macro.unit)()
		defer r.under(marked{mark: macro.mark})()
		r.showBody(macro.block, macro.locals)
	}
}

// showBody puts out a macro or call block, with unknown parameters, between stand-ins for its tags.
func (r *rendering) showBody(block *ast.Block, locals *frame) {
	tag := block.Clauses[0].Tag
	inner := &frame{parent: locals}
	for _, parameter := range tag.Binds {
		r.assign(parameter, marked{unknown: true}, inner)
	}
	r.showTag(tag)
	r.unsurely(block, 0, inner)
	r.showTag(block.End)
}
