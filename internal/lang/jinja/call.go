package jinja

import (
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// A Call is one use of a filter, test, method or function.
type Call struct {
	Value any      // what is filtered or tested, or whose method it is
	Args  []any    // the arguments after that
	Named *Mapping // the keyword arguments; never nil

	run  *run
	read map[any]bool // the arguments that were asked for, by place and by name
}

// Arg returns the argument that is passed at place i or by name, or else fallback.
// An i of -1 is for one that can only be named, and a name of "" for one that cannot.
//
// A function must ask for all its arguments before it returns. One that is left is an error,
// so that an option which the library does not know is never silently ignored.
func (c *Call) Arg(i int, name string, fallback any) any {
	if c.read == nil {
		c.read = map[any]bool{}
	}
	if 0 <= i && i < len(c.Args) {
		c.read[i] = true
		return c.Args[i]
	}
	if value, ok := c.Named.Get(name); ok {
		c.read[name] = true
		return value
	}
	return fallback
}

type absent struct{}

// required is [Call.Arg] for an argument that has no default.
func (c *Call) required(i int, name string) any {
	value := c.Arg(i, name, absent{})
	if _, missing := value.(absent); missing {
		fail("missing the argument '%s'", name)
	}
	return value
}

// Rest returns the arguments from place i on.
func (c *Call) Rest(i int) []any {
	for place := i; place < len(c.Args); place++ {
		c.Arg(place, "", nil)
	}
	return c.Args[min(i, len(c.Args)):]
}

// RestNamed returns the keyword arguments that have not been asked for.
func (c *Call) RestNamed() *Mapping {
	rest := &Mapping{}
	for name, value := range c.Named.All() {
		if !c.read[name] {
			rest.Set(name, value)
			c.Arg(-1, mustString(name), nil)
		}
	}
	return rest
}

func (c *Call) checkAllRead() {
	for i := range c.Args {
		if !c.read[i] {
			fail("too many arguments")
		}
	}
	for _, name := range c.Named.keys {
		if !c.read[name] {
			fail("the argument '%s' is not supported", name)
		}
	}
}

// A table holds functions by their names in Jinja. Each file adds its own, in an init function.
type table map[string]Callable

var (
	filters = table{}
	tests   = table{}
	globals = table{}
	// methods are by Python's name of the type.
	methods = map[string]table{"str": {}, "list": {}, "tuple": {}, "dict": {}, "int": {}, "float": {}}
)

// Python has these methods too. To call one undefined would let default hide the difference.
func init() {
	for kind, names := range map[string][]string{
		"str":   {"encode", "maketrans", "translate"},
		"int":   {"as_integer_ratio", "bit_count", "conjugate", "from_bytes", "to_bytes"},
		"float": {"as_integer_ratio", "conjugate", "from_number", "fromhex", "hex"},
	} {
		for _, name := range names {
			methods[kind][name] = func(*Call) any { panic(limitError("the method " + name + " is not supported")) }
		}
	}
}

func (t table) add(functions table) { maps.Copy(t, functions) }

// Only these see an undefined argument. Any other function is not called, and gives that argument as its result.
var (
	filtersOfUndefined = []string{"default", "d", "mandatory", "ternary", "type_debug"}
	testsOfUndefined   = []string{"defined", "undefined"}
)

// filter applies a filter by name, as map does.
func (c *Call) filter(name string, value any, args []any, named *Mapping) any {
	return intercepted(
		"filter",
		name,
		c.run.find(filters, "filter", name),
		&Call{Value: value, Args: args, Named: named, run: c.run},
		slices.Contains(filtersOfUndefined, jinjanames.Short(name)),
	)
}

// test applies a test by name, as select does. The result is a bool or undefined.
func (c *Call) test(name string, value any, args []any, named *Mapping) any {
	return intercepted(
		"test",
		name,
		c.run.find(tests, "test", name),
		&Call{Value: value, Args: args, Named: named, run: c.run},
		slices.Contains(testsOfUndefined, jinjanames.Short(name)),
	)
}

// invoke calls a function as Ansible does: a failure in it becomes its result, and counts only if that is used.
func invoke(name string, function Callable, c *Call, takesUndefined bool) (result any) {
	if c.Named == nil {
		c.Named = &Mapping{}
	}
	if !takesUndefined {
		for _, argument := range slices.Concat([]any{c.Value}, c.Args, c.Named.values) {
			if isUndefined(argument) {
				return argument
			}
		}
	}
	defer failureAsResult(&result, name)
	result = function(c)
	c.checkAllRead()
	switch jinjanames.Short(name) {
	case "range":
		return result
	case "combine", "copy":
		c.run.noteCopy(result)
	}
	return withoutRange(result)
}
