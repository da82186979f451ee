package vars

import (
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Variable works out a variable in full. A part of it that only a run can give stays as it is written, with a doubt.
func (c *Context) Variable(name string, chain []scoped.Source) *Trace {
	var inner *Trace
	t := c.answer(name, func() any {
		inner = environment{Context: c}.resolve(name, chain)
		c.world.tracing.Inputs = inner.Inputs
		return c.world.adopt(inner)
	})
	t.Winner = inner.Winner
	return t
}

// Template works out a text with tags in it, as [Context.Variable] does a variable.
func (c *Context) Template(text string) *Trace {
	return c.answer(text, func() any { return c.valueOf(varfile.String(text), nil) })
}

func (c *Context) answer(name string, evaluate func() any) *Trace {
	w := c.world
	w.budget = 0
	return w.trace(name, func() any {
		value := evaluate()
		w.lenient = true
		defer func() { w.lenient = false }()
		return jinja.Snapshot(value)
	})
}
