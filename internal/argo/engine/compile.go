package engine

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"

	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A Compilation is what expr's checker says of an expression.
type Compilation struct {
	// Rejected is set if Argo cannot compile it.
	Rejected string
	// Mismatch is set if it compiles only because Argo hides the types of nested names, and then goes wrong when it runs.
	Mismatch string
	// Result is the kind of its value.
	Result kinds.Kind
}

// Builtins lists expr's own functions.
func Builtins() []string { return builtin.Names }

// Compile checks an expression against Argo's functions and the dotted names that it reads.
func Compile(expression string, variables map[string]kinds.Kind) Compilation {
	declared := types.Map{
		"asInt":    types.TypeOf(builtin.Int),
		"asFloat":  types.TypeOf(builtin.Float),
		"jsonpath": typeFor[func(string, string) any](),
		"toJson":   typeFor[func(any) string](),
		"sprig":    types.Any,
	}
	actual := maps.Clone(declared)
	actual["asInt"] = typeFor[func(any) int]()
	actual["asFloat"] = typeFor[func(any) float64]()
	actual["sprig"] = sprigTypes(expression)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		parts := strings.Split(name, ".")
		declared[parts[0]] = types.Any
		if len(parts) == 1 {
			declared[name] = typeOf(variables[name])
		}
		declare(actual, parts, typeOf(variables[name]))
	}
	if _, fault := check(expression, declared); fault != "" {
		return Compilation{Rejected: fault, Result: kinds.Unknown}
	}
	result, fault := check(expression, actual)
	if !failsAtRunTime().MatchString(fault) || onlyChecked().MatchString(fault) {
		fault = ""
	}
	return Compilation{Mismatch: fault, Result: result}
}

// The checker is stricter than a run: that can index a string, and passes on whatever stands to the right of && or ||.
var (
	failsAtRunTime = lazy.Regexp(
		`^(invalid (operation|argument)|cannot use .+ as argument|non-bool expression|type string has no|` +
			`builtin \w+ takes only array|(too many|not enough) arguments)`,
	)
	onlyChecked = lazy.Regexp(`^invalid operation: (&&|\|\||and|or) `)
)

func typeFor[T any]() types.Type {
	var zero T
	return types.TypeOf(zero)
}

func typeOf(kind kinds.Kind) types.Type {
	switch kind {
	case kinds.Text:
		return types.String
	case kinds.Number:
		return types.Int
	case kinds.List:
		return types.Array(types.String)
	case kinds.Mapping:
		return types.Map{types.Extra: types.Any}
	default:
		return types.Any
	}
}

// declare adds a name below maps that may have any other key. A parent that is declared already keeps its type.
func declare(level types.Map, parts []string, t types.Type) {
	for _, part := range parts[:len(parts)-1] {
		if level[part] == nil {
			level[part] = types.Map{types.Extra: types.Any}
		}
		child, isMap := level[part].(types.Map)
		if !isMap {
			return
		}
		level = child
	}
	level[parts[len(parts)-1]] = t
}

// sprigSignatures has the functions of sprig that take only strings and integers, whose order is easily mistaken.
var sprigSignatures = []struct {
	signature types.Type
	names     string
}{
	{typeFor[func(string) string](), "b64dec b64enc base camelcase dir ext kebabcase lower nospace sha1sum sha256sum"},
	{typeFor[func(string) string](), "snakecase title trim upper"},
	{typeFor[func(int, string) string](), "abbrev indent nindent repeat trunc"},
	{typeFor[func(int, int, string) string](), "substr"},
	{typeFor[func(string, string) string](), "regexFind trimAll trimPrefix trimSuffix"},
	{typeFor[func(string, string) bool](), "contains hasPrefix hasSuffix regexMatch"},
	{typeFor[func(string, string) []string](), "splitList"},
	{typeFor[func(string, string, string) string](), "regexReplaceAll regexReplaceAllLiteral replace"},
}

func sprigTypes(expression string) types.Map {
	functions := types.Map{types.Extra: types.Any}
	for _, row := range sprigSignatures {
		for name := range strings.FieldsSeq(row.names) {
			if strings.Contains(expression, name) {
				functions[name] = row.signature
			}
		}
	}
	return functions
}

func check(expression string, env types.Map) (result kinds.Kind, fault string) {
	program, err := expr.Compile(expression, expr.Env(env), expr.Optimize(false))
	if placed, ok := errors.AsType[*file.Error](err); ok {
		return kinds.Unknown, strings.TrimSpace(placed.Message)
	} else if err != nil {
		return kinds.Unknown, err.Error()
	}
	switch program.Node().Type().Kind() {
	case reflect.Bool:
		return kinds.Boolean, ""
	case reflect.String:
		return kinds.Text, ""
	case reflect.Int, reflect.Float64:
		return kinds.Number, ""
	case reflect.Slice:
		return kinds.List, ""
	default:
		return kinds.Unknown, ""
	}
}
