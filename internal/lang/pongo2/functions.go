package pongo2

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	engine "github.com/flosch/pongo2/v6"
)

// ErrTooLarge reports a filter that was not run because of [Settings.MaxSize].
var ErrTooLarge = errors.New("a filter would build too large a value")

// Filters maps each of pongo2's deterministic filters to the function that applies it, which has the filter's name
// unless expr uses that name for something else.
var Filters = func() map[string]string {
	names := map[string]string{
		"date":   "format_time",
		"time":   "format_time",
		"first":  "first_item",
		"last":   "last_item",
		"e":      "escape",
		"length": "len",
	}
	for name := range strings.FieldsSeq(`add addslashes capfirst center cut default default_if_none divisibleby
		escape escapejs float floatformat get_digit integer iriencode join length_is linebreaks linebreaksbr
		linenumbers ljust lower make_list phone2numeric pluralize removetags rjust safe slice split stringformat
		striptags title truncatechars truncatechars_html truncatewords truncatewords_html upper urlencode urlize
		urlizetrunc wordcount wordwrap yesno`) {
		names[name] = name
	}
	return names
}()

var builtinFilters = map[string]struct {
	filter   string
	operands int
}{
	"float": {
		"float",
		1,
	},
	"join":  {"join", 2},
	"len":   {"length", 1},
	"lower": {"lower", 1},
	"split": {"split", 2},
	"upper": {"upper", 1},
}

// filterFunctions is the inverse of Filters, without expr's builtins.
var filterFunctions = func() map[string]string {
	filters := map[string]string{}
	for filter, name := range Filters {
		if _, stock := builtinFilters[name]; !stock {
			filters[name] = max(filters[name], filter) // of two aliases, always the same one
		}
	}
	return filters
}()

var functions = map[string]struct {
	operands int
	run      function
}{
	"truthy":   {1, truthy},
	"resolve":  {1, func(args ...any) (any, error) { return value(args[0]).Interface(), nil }},
	"item":     {2, item},
	"same":     {2, named(same)},
	"is_in":    {2, named(isIn)},
	"less":     {2, named(less)},
	"at_most":  {2, named(atMost)},
	"greater":  {2, named(greater)},
	"at_least": {2, named(atLeast)},
	"div":      {2, named(divide)},
}

func named(run operation) function {
	return func(args ...any) (any, error) { return run(value(args[0]), value(args[1])), nil }
}

// Defines reports whether the library has a function of that name.
func Defines(name string) bool { return Settings{}.function(name) != nil }

func (s Settings) function(name string) function {
	if f, ok := functions[name]; ok {
		return counted(name, f.operands, f.operands, f.run)
	}
	if filter, ok := filterFunctions[name]; ok {
		return counted(name, 1, 2, s.filter(filter))
	}
	if name == "plugin" {
		return counted(name, 2, 3, s.plugin)
	}
	return nil
}

func counted(name string, least, most int, run function) function {
	return func(args ...any) (any, error) {
		if len(args) < least || len(args) > most {
			return nil, fmt.Errorf("wrong number of arguments for %s: %d", name, len(args))
		}
		return run(args...)
	}
}

func (s Settings) plugin(args ...any) (any, error) {
	name := cmp.Or(s.StandIn, String(args[1]))
	if !engine.FilterExists(name) {
		return nil, fmt.Errorf("the host has not supplied the filter %s: register it with pongo2.RegisterFilter", name)
	}
	return s.filter(name)(slices.Concat(args[:1], args[2:])...)
}

func (s Settings) filter(name string) function {
	return func(args ...any) (any, error) {
		in := value(args[0])
		argument := engine.AsValue(nil)
		if len(args) > 1 {
			argument = value(args[1])
		}
		if s.MaxSize > 0 && size(name, in, argument) > float64(s.MaxSize) {
			return nil, ErrTooLarge
		}
		out, err := engine.ApplyFilter(name, in, argument)
		if err != nil {
			return nil, err
		}
		return out.Interface(), nil
	}
}

// size estimates the length of a filter's result, to within a small factor.
func size(filter string, in, argument *engine.Value) float64 {
	length := float64(max(in.Len(), 1))
	switch filter {
	case "center", "ljust", "rjust", "floatformat":
		return length + math.Abs(float64(argument.Integer()))
	case "join", "stringformat":
		return length * float64(1+argument.Len())
	default:
		return length
	}
}
