// Package render evaluates Ansible's templates, whose tags hold Jinja or expr, as a release of ansible-core does.
//
// As in package jinja, a failure unwinds as a panic with an error.
package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Unknown is the error for a value that only a real run can give.
type Unknown string

// Error says why the value is not known.
func (u Unknown) Error() string { return string(u) }

// GiveUp ends an evaluation with an [Unknown].
func GiveUp(format string, args ...any) { panic(Unknown(fmt.Sprintf(format, args...))) }

// An Environment is where a template is evaluated.
type Environment interface {
	// Read returns a variable. The chain is nil for Jinja's names.
	Read(name string, chain []scoped.Source) (any, bool)
	// Has reports whether there is such a variable, without working it out.
	Has(name string, chain []scoped.Source) bool
	// Supply is the [jinja.Host].
	Supply(kind, name string) jinja.Callable
	// Doubt notes why the result may be another.
	Doubt(reason string)
	// Withhold runs an evaluation, and reports whether that gave a doubt, in place of noting it.
	Withhold(reason string, evaluate func()) bool
	// Origin says how a variable has its value.
	Origin(name string, chain []scoped.Source) Origin
}

// A Renderer keeps what it has compiled. It is not safe for concurrent use.
type Renderer struct {
	// Compiled may be replaced by one that other renderers have too.
	Compiled *Compiled

	reader     scoped.Reader
	rules      Rules
	programs   map[ast.Node]*program
	references map[*ast.Template]map[ast.Node][]scoped.Reference
}

// New returns a renderer that reads expr's names with reader.
func New(reader scoped.Reader, rules Rules) *Renderer {
	return &Renderer{
		Compiled:   &Compiled{},
		reader:     reader,
		rules:      rules,
		programs:   map[ast.Node]*program{},
		references: map[*ast.Template]map[ast.Node][]scoped.Reference{},
	}
}

// Compiled holds programs by their text, and template files as they were parsed. It is safe for concurrent use.
type Compiled struct {
	programs, units sync.Map
	// inJinja holds the expressions of templates, by [compiledKey]. Those in expr depend on a run's namespaces.
	inJinja sync.Map
}

type compiledKey struct {
	node  ast.Node
	rules Rules
}

func (c *Compiled) of(text string) (*jinja.Program, error) {
	if known, ok := c.programs.Load(text); ok {
		return known.(*jinja.Program), nil
	}
	compiled, err := jinja.Compile(text)
	if err == nil {
		c.programs.Store(text, compiled)
	}
	return compiled, err
}

type program struct {
	*jinja.Program
	err    error
	isExpr bool
	// reads holds what the names that stand for references ask for.
	reads map[string]read
	// mutated holds what the expression may change in place.
	mutated []ast.Node
	// viewAsList is set if the expression may add to or index what keys, values or items gives.
	viewAsList bool
	rules      Rules
	orderUses  func() orderUses
}

type read struct {
	scoped.Reference
	presence bool
}

var mutators = []string{
	"append",
	"extend",
	"insert",
	"pop",
	"popitem",
	"remove",
	"clear",
	"update",
	"setdefault",
	"sort",
	"reverse",
}

func (r *Renderer) compile(n ast.Node, isExpr bool, references []scoped.Reference) *program {
	if p := r.programs[n]; p != nil {
		return p
	}
	p := &program{isExpr: isExpr, reads: map[string]read{}, rules: r.rules}
	p.viewAsList = !r.rules.Has(release.NativeValues) && takesViewAsList(n)
	written := n
	p.orderUses = sync.OnceValue(func() orderUses { return findOrderUses(written, references) })
	r.programs[n] = p
	p.mutated = mutatedIn(n)
	if isExpr {
		n = p.withoutScopes(n, references)
	} else if n, p.err = translated(withSubject(n)); p.err != nil {
		return p
	}
	p.Program, p.err = r.Compiled.of(toexpr.Print(withLoopCalls(n), toexpr.Style{}))
	return p
}

func (p *program) withoutScopes(n ast.Node, references []scoped.Reference) ast.Node {
	standIn := func(wanted read) ast.Node {
		name := "reference " + strconv.Itoa(len(p.reads))
		p.reads[name] = wanted
		return &ast.Index{X: &ast.Name{Name: "$env"}, Key: &ast.String{Value: name}}
	}
	return scoped.Lowering{
		Read: func(reference scoped.Reference) ast.Node {
			if reference.Naked() {
				return reference.Node
			}
			return standIn(read{Reference: reference})
		},
		ReadOr: func(reference scoped.Reference, fallback ast.Node) ast.Node {
			return &ast.Conditional{
				Cond: standIn(read{reference, true}),
				Then: standIn(read{Reference: reference}),
				Else: fallback,
			}
		},
	}.Apply(n, references)
}

// Expression evaluates a bare expression.
func (r *Renderer) Expression(n ast.Node, isExpr bool, env Environment) any {
	p := r.programs[n]
	if p == nil {
		p = r.compile(n, isExpr, r.reader.InExpression(n, isExpr))
	}
	return p.run(&frame{}, env)
}

func (p *program) run(locals scope, env Environment) any {
	if p.err != nil {
		GiveUp("the expression cannot be worked out here: %v", p.err)
	}
	if slices.ContainsFunc(p.mutated, func(n ast.Node) bool { return !locals.owns(n) }) {
		env.Doubt("a template changes a value in place")
	}
	if p.viewAsList {
		doubtBefore(env, release.NativeValues, "keys(), values() and items() give no lists; add | list")
	}
	v := &variables{program: p, locals: locals, env: env, rules: p.rules}
	var value any
	var err error
	// Here the doubt is that of a member of a mapping, whose use is not followed.
	if env.Withhold(unorderedDoubt, func() { value, err = p.Run(v, env.Supply) }) {
		v.order = orderUsed
	}
	value = v.withOrder(value)
	if v.generator {
		doubtBefore(env, release.ListsFromFilters, "map, select and their like give a generator; add | list")
	}
	if jinja.IsUnsupported(err) {
		GiveUp("the expression cannot be worked out here: %v", err)
	}
	if err != nil {
		panic(err)
	}
	return value
}

type variables struct {
	program *program
	locals  scope
	env     Environment
	rules   Rules
	// order is the most that has been done with the order of an unordered list, and metUnordered is set if there was one.
	order        orderUse
	metUnordered bool
	// generator is set while the last result may be a generator.
	generator bool
}

func (v *variables) Lookup(name string) (any, bool) {
	name = strings.TrimPrefix(name, macroPrefix)
	if wanted, ok := v.program.reads[name]; ok {
		visible := !v.locals.isSealed()
		if wanted.presence {
			return visible && v.env.Has(wanted.Name, wanted.Chain), true
		}
		if value, ok := v.read(wanted.Name, wanted.Chain); ok && visible {
			return value, true
		}
		return &jinja.Undefined{Reason: "'" + toexpr.Print(wanted.Node, toexpr.Style{}) + "' is undefined"}, true
	}
	if value, ok := v.locals.get(name); ok {
		v.noteRead(name, value)
		return value, true
	}
	var chain []scoped.Source
	if v.program.isExpr {
		chain = []scoped.Source{{}}
	}
	if global, _ := jinjanames.IsGlobal(name); global && !v.env.Has(name, chain) {
		return jinja.Callable(func(c *jinja.Call) any { return c.RestNamed().AsObject() }), name == "namespace"
	}
	if v.locals.isSealed() {
		return nil, false
	}
	return v.read(name, chain)
}

// These names stand for the text of a filter block, and for a recursive loop as a function.
const (
	subjectName  = "_text_of_the_block"
	loopCallName = "_loop_as_a_function"
)

// macroPrefix sets a macro apart from a function of expr that has its name.
const macroPrefix = "_macro_named_"

func translated(root ast.Node) (ast.Node, error) {
	result, _, err := toexpr.FromJinja(root)
	if err == nil {
		return result, nil
	}
	callees := map[ast.Node]bool{}
	for _, call := range ast.All[*ast.Call](root) {
		callees[call.Func] = true
	}
	result, _, err = toexpr.FromJinja(tree.Replace(root, func(n ast.Node) ast.Node {
		if name, ok := n.(*ast.Name); ok && callees[n] && !jinjanames.IsLookup(name.Name) {
			if global, _ := jinjanames.IsGlobal(name.Name); !global {
				return &ast.Name{Name: macroPrefix + name.Name}
			}
		}
		return nil
	}))
	return result, err
}

// withSubject puts [subjectName] at the start of the filters of a block.
func withSubject(filters ast.Node) ast.Node {
	first, ok := filters.(*ast.Filter)
	for ok && first.X != nil {
		first, ok = first.X.(*ast.Filter)
	}
	if !ok {
		return filters
	}
	return tree.Replace(filters, func(n ast.Node) ast.Node {
		if filter, ok := n.(*ast.Filter); ok && filter.X == nil {
			return &ast.Filter{X: &ast.Name{Name: subjectName}, Name: filter.Name, Args: filter.Args}
		}
		return nil
	})
}

func withLoopCalls(root ast.Node) ast.Node {
	isLoopCall := func(call *ast.Call) bool {
		name, ok := call.Func.(*ast.Name)
		return ok && name.Name == "loop"
	}
	if !slices.ContainsFunc(ast.All[*ast.Call](root), isLoopCall) {
		return root
	}
	return tree.Replace(root, func(n ast.Node) ast.Node {
		if call, ok := n.(*ast.Call); ok && isLoopCall(call) {
			return &ast.Call{Func: &ast.Name{Name: loopCallName}, Args: call.Args}
		}
		return nil
	})
}

// mutatedIn lists the lists and mappings on which a tree calls a method that changes them.
func mutatedIn(root ast.Node) (receivers []ast.Node) {
	for _, call := range ast.All[*ast.Call](root) {
		if method, ok := call.Func.(*ast.Member); ok && slices.Contains(mutators, method.Name) {
			receivers = append(receivers, method.X)
		}
	}
	return receivers
}
