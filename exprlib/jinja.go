// Package exprlib holds what translated expressions need at run time. Each library is one option for expr:
//
//	program, err := expr.Compile(text, exprlib.Jinja())
//
// A program that used govaluate can keep its shape with [CompileGovaluate].
//
// The options, and the programs and rules compiled with them, are safe for concurrent use.
package exprlib

import (
	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// Jinja returns the library for expressions that were translated from Jinja2, with Ansible's filters and tests.
//
// Run the program with a map[string]any. A name that it lacks is undefined, as in Jinja: defined and default accept it,
// and most else fails. Go maps have no order, so their keys are taken in sorted order; use a [Mapping] to give one.
// A result holds only nil, bool, int, float64, string, []any and *[Mapping], and for a date that from_yaml read,
// an [encoding.TextMarshaler]. The variables are never modified.
func Jinja(plugins ...Plugin) expr.Option {
	supplied := map[[2]string]jinja.Callable{}
	for _, plugin := range plugins {
		supplied[[2]string{plugin.kind, jinjanames.Short(plugin.name)}] = plugin.callable
	}
	return jinja.Option(func(kind, name string) jinja.Callable { return supplied[[2]string{kind, name}] })
}

// A Mapping is a map that keeps the order in which its keys were set, also in JSON. The zero Mapping is empty.
// Its keys are strings, numbers, bools or nil.
type Mapping = jinja.Mapping

// A Plugin is a filter, test or lookup that a translation needs from its host.
// Its name may have the prefix ansible.builtin. or not, whichever the expression uses.
// Its function gets the keyword arguments, if there are any, as one last *[Mapping].
// Any other function is supplied as usual, with expr.Function.
type Plugin struct {
	kind, name string
	callable   jinja.Callable
}

// Filter supplies a filter. The first argument of run is the value that is filtered.
func Filter(name string, run func(args ...any) (any, error)) Plugin {
	return Plugin{"filter", name, withSubject(run)}
}

// Test supplies a test. The first argument of run is the value that is tested.
func Test(name string, run func(args ...any) (bool, error)) Plugin {
	return Plugin{"test", name, withSubject(func(args ...any) (any, error) { return run(args...) })}
}

// Lookup supplies a lookup. The functions query and q call it with the keyword argument wantlist.
func Lookup(name string, run func(args ...any) (any, error)) Plugin {
	return Plugin{"lookup", name, jinja.FromGoFunction(run)}
}

func withSubject(run func(args ...any) (any, error)) jinja.Callable {
	return func(c *jinja.Call) any {
		return jinja.FromGoFunction(run)(&jinja.Call{Args: append([]any{c.Value}, c.Rest(0)...), Named: c.RestNamed()})
	}
}
