package render

import (
	"errors"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// Rules say whose templates are evaluated.
type Rules struct {
	release.Release
	// NativeJinja is the setting jinja2_native, which matters only before [release.NativeValues].
	NativeJinja bool
}

// doubtBefore notes something that releases without a behaviour do in a way that is not worked out here.
func doubtBefore(env Environment, b release.Behaviour, what string) {
	env.Doubt("before ansible-core " + b.Since().String() + ", " + what)
}

// takesViewAsList reports whether an expression does with a view of a mapping what only a list allows.
func takesViewAsList(root ast.Node) (found bool) {
	isView := func(n ast.Node) bool {
		call, ok := ast.Unparen(n).(*ast.Call)
		if !ok {
			return false
		}
		method, ok := call.Func.(*ast.Member)
		return ok && slices.Contains([]string{"keys", "values", "items"}, method.Name)
	}
	ast.Walk(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Index:
			found = found || isView(n.X)
		case *ast.Slice:
			found = found || isView(n.X)
		case *ast.Binary:
			found = found ||
				slices.Contains([]ast.Op{ast.Add, ast.Equal, ast.NotEqual}, n.Op) && (isView(n.Left) || isView(n.Right))
		}
		return !found
	})
	return found
}

// proxies are the mappings whose members every release evaluates one by one, or not at all.
var proxies = []string{"hostvars", "vars", "groups", scoped.Facts}

// readInRelease reads a variable. An older release evaluates all of it at once, so that one undefined member makes the
// whole undefined.
func (v *variables) readInRelease(name string, chain []scoped.Source) (value any, ok bool) {
	if v.rules.Has(release.LazyMembers) || slices.Contains(proxies, name) {
		return v.env.Read(name, chain)
	}
	read := false
	err := jinja.Catch(func() {
		value, ok = v.env.Read(name, chain)
		read = true
		jinja.Snapshot(value)
	})
	undefined, isUndefined := errors.AsType[*jinja.Undefined](err)
	_, isUnknown := errors.AsType[Unknown](err)
	switch {
	case isUndefined && !undefined.Broken():
		if !v.rules.Has(release.LazyUndefined) {
			doubtBefore(
				v.env,
				release.LazyUndefined,
				"it may be an error to name "+name+", which needs an undefined variable",
			)
		}
		return undefined, true
	case isUnknown && read:
		doubtBefore(v.env, release.LazyMembers, "all of "+name+" is evaluated at once, and "+err.Error())
	case err != nil:
		panic(err)
	case !ok && !v.rules.Has(release.ChainedUndefined):
		doubtBefore(v.env, release.ChainedUndefined, "it is an error to take a member of "+name+", which is undefined")
	}
	return value, ok
}

var (
	// These take an undefined value in every release.
	filtersOfUndefined = []string{"default", "d", "mandatory", "ternary"}
	testsOfUndefined   = []string{"defined", "undefined"}
	// typeTests only ask for a value's class, so they used to be false of an undefined one.
	typeTests = []string{"none", "string", "mapping", "number", "integer", "float", "boolean", "true", "false"}
	// generators are the filters that used to give one.
	generators = []string{
		"map", "select", "reject", "selectattr", "rejectattr", "zip", "zip_longest", "product", "reverse", "batch", "slice",
		"permutations", "combinations",
	}
)

// applyInRelease gives the result of a filter or test, where the library gives that of the default release.
func (v *variables) applyInRelease(kind, name string, c *jinja.Call, apply func() any) any {
	if v.rules.Has(release.UndefinedPassesFilters) {
		return apply()
	}
	subject, isUndefined := c.Value.(*jinja.Undefined)
	isTest := kind == "test"
	switch {
	case isUndefined && subject.Omitted() && !isTest && jinjanames.IsDefault(name):
		c.Value = &jinja.Undefined{Reason: subject.Reason}
	case isUndefined && isTest && slices.Contains(typeTests, name):
		return false
	case isUndefined && !slices.Contains(filtersOfUndefined, name) && !slices.Contains(testsOfUndefined, name):
		doubtBefore(v.env, release.UndefinedPassesFilters, "the "+kind+" "+name+" may fail on an undefined value")
	case name == "bool" && c.Value == nil && !v.rules.Has(release.BoolOfNone):
		return nil
	case name == "type_debug" && !slices.Contains([]string{"int", "float", "bool", "NoneType"}, jinja.TypeName(c.Value)):
		doubtBefore(v.env, release.NativeValues, "type_debug gives the names of Ansible's own classes")
	case name == "list":
		v.generator = false
	case slices.Contains(generators, name) && !v.rules.Has(release.ListsFromFilters):
		v.generator = true
	}
	result := apply()
	if failure, ok := result.(*jinja.Undefined); ok && failure.Broken() {
		panic(errors.New(failure.Reason))
	}
	return result
}

// doubtUndefinedIn is for a block that runs inside a call of loop, super or self. Ansible takes those for plugins, in
// which even to test an undefined value is an error.
func (r *rendering) doubtUndefinedIn(block *ast.Block) {
	if !r.rules.Has(release.UndefinedPassesFilters) {
		return
	}
	expects := func(name string) bool {
		return slices.Contains(filtersOfUndefined, name) || slices.Contains(testsOfUndefined, name)
	}
	ast.Walk(block, func(n ast.Node) bool {
		name, _ := tree.Applied(n)
		if test, ok := n.(*ast.Test); ok {
			name = test.Name
		}
		if expects(name) {
			r.env.Doubt("inside loop(), super() and self, Ansible may fail on an undefined value, even under " + name)
		}
		return true
	})
}
