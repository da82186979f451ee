package jinja

import (
	"errors"
	"runtime"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// A Host supplies what the library lacks. It is asked for a kind, which is filter, test, lookup or function,
// and a name, and returns nil if it has none.
type Host func(kind, name string) Callable

// Variables are what an expression reads. Their values are this package's own.
type Variables interface {
	Lookup(name string) (value any, ok bool)
}

// Lookup makes a mapping [Variables].
func (m *Mapping) Lookup(name string) (any, bool) { return m.Get(name) }

// A run is one evaluation.
type run struct {
	variables Variables
	host      Host
	// forGo is set if the caller gave Go values and wants one back.
	forGo bool
	// sharingUnknown is set once it cannot be told which lists and mappings Ansible would hold as one object.
	sharingUnknown bool
}

// Option returns the library as an option of expr, for programs that are run on Go values.
func Option(host Host) expr.Option {
	return func(config *conf.Config) {
		expr.Function(applyName, apply)(config)
		expr.Patch(&patcher{host: host, config: config})(config)
	}
}

// A Program is a compiled expression. It is safe for concurrent use.
type Program struct{ compiled *vm.Program }

// Compile compiles expr text with the library.
func Compile(text string) (*Program, error) {
	compiled, err := expr.Compile(text, Option(nil), expr.Optimize(false))
	return &Program{compiled}, err
}

// Run evaluates the program. The result may be undefined, or hold what is.
// An error with which a variable or the host panicked is returned as it is, unless it is a runtime error.
func (p *Program) Run(variables Variables, host Host) (any, error) {
	value, err := expr.Run(p.compiled, &run{variables: variables, host: host})
	placed, ok := errors.AsType[*file.Error](err)
	if !ok || placed.Prev == nil {
		return value, err
	}
	switch cause := placed.Prev.(type) { //nolint:errorlint // it is the very value of the panic
	case *bug:
		panic(cause)
	case runtime.Error: // expr's own instructions do not check their operands
		return nil, failure("a value has the wrong type")
	default:
		return nil, cause
	}
}

// Evaluate compiles and runs an expression whose result must be defined throughout.
func Evaluate(text string, variables Variables) (value any, err error) {
	program, err := Compile(text)
	if err != nil {
		return nil, err
	}
	if value, err = program.Run(variables, nil); err != nil {
		return nil, err
	}
	return value, Catch(func() { checkFinal(value) })
}

// checkFinal fails if a value cannot be the result of a template, because it is or holds something undefined or a
// function.
func checkFinal(v any) { convert(v, 0, func(*Mapping) any { return nil }) }

func (r *run) variable(name string) any {
	if value, ok := r.variables.Lookup(name); ok {
		return value
	}
	if global, ok := globals[name]; ok {
		return global
	}
	if jinjanames.IsLookup(name) {
		return Callable(func(c *Call) any {
			plugin := r.find(nil, "lookup", mustString(c.required(0, "name")))
			named := c.RestNamed()
			if name != "lookup" {
				named.Set("wantlist", true)
			}
			return plugin(&Call{Args: c.Rest(1), Named: named, run: r})
		})
	}
	if r.host != nil {
		if function := r.host("function", name); function != nil {
			return function
		}
	}
	return undefined("'%s' is undefined", name)
}

func (r *run) find(own table, kind, name string) Callable {
	if function, ok := own[jinjanames.Short(name)]; ok {
		return function
	}
	if r != nil && r.host != nil {
		if function := r.host(kind, jinjanames.Short(name)); function != nil {
			return function
		}
	}
	panic(missingError("the host must supply the " + kind + " " + name))
}
