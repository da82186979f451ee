package verify

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	engine "github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

const (
	pongoBudget = 300
	// Both sides use pongoStandIn for the host's filters, which are unknown here. Its result depends on both operands.
	pongoStandIn = "add"
)

var pongoLibrary = pongo2.Option(pongo2.Settings{StandIn: pongoStandIn, MaxSize: 1 << 20})

// Pongo2 checks that a translation prints what the original does with autoescape off. tree is the parsed original.
// Unless library is set, the translation must also hold in stock expr. An error says why nothing could be compared.
func Pongo2(original string, tree ast.Node, translation string, library bool) (*Difference, error) {
	template, err := pongoTemplate(pongoWithStandIns(original, tree))
	if err != nil {
		return nil, err
	}
	variants := [][]expr.Option{{pongoLibrary}}
	if !library {
		variants = append(variants, nil)
	}
	var programs []*vm.Program
	for _, options := range variants {
		program, err := expr.Compile(translation, options...)
		if err != nil {
			return nil, errors.New("the translation " + Outcome{Err: err}.String())
		}
		programs = append(programs, program)
	}
	var failure Outcome
	var answered bool
	variables := pongoVariablesOf(tree)
	for choice := range Combinations(variables.lengths(), pongoBudget) {
		context := variables.context(choice)
		// The translation goes first, because only its filters can refuse a width that would exhaust the memory.
		var results []Outcome
		for _, program := range programs {
			if results = append(results, pongoRun(program, context)); errors.Is(results[0].Err, pongo2.ErrTooLarge) {
				break
			}
		}
		if failure = results[0]; errors.Is(failure.Err, pongo2.ErrTooLarge) {
			continue
		}
		old := Attempt(func() (any, error) { return template.Execute(context) })
		failure = old
		if old.Err != nil {
			continue
		}
		answered = true
		for _, fresh := range results {
			if fresh.Err != nil || fresh.Value != old.Value {
				return &Difference{Input: pongoDescribe(context), Old: old, New: fresh}, nil
			}
		}
	}
	if !answered {
		return nil, errors.New("on every input tried the original " + failure.String())
	}
	return nil, nil
}

func pongoRun(program *vm.Program, context map[string]any) Outcome {
	return Attempt(func() (any, error) {
		value, err := expr.Run(program, context)
		return pongo2.String(value), err
	})
}

// pongoTemplate compiles an expression in a set of its own, which can reach no file.
func pongoTemplate(expression string) (*engine.Template, error) {
	set, err := pongo2.SetWithoutFiles()
	if err != nil {
		return nil, err
	}
	return set.FromString("{% autoescape off %}{{ " + expression + " }}{% endautoescape %}")
}

// pongoWithStandIns renames the host's filters. Registering them instead would change pongo2 for the whole process.
func pongoWithStandIns(text string, tree ast.Node) string {
	names := map[int]string{}
	for _, filter := range ast.All[*ast.Filter](tree) {
		if _, known := pongo2.Filters[filter.Name]; !known {
			after := filter.X.Range().End
			names[after+strings.Index(text[after:], filter.Name)] = filter.Name
		}
	}
	var renamed strings.Builder
	var done int
	for _, at := range slices.Sorted(maps.Keys(names)) {
		renamed.WriteString(text[done:at] + pongoStandIn)
		done = at + len(names[at])
	}
	return renamed.String() + text[done:]
}
