package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// keyed tells whether a key, written or computed, names a fact. value is the part of the expression that gives the fact.
func (f factFinder) keyed(key, value ast.Node) (factRead, bool) {
	if text, written := tree.Text(key); written {
		return f.named(text)
	}
	return f.computed(key, value)
}

// accessed is keyed for owner.name and owner[key].
func (f factFinder) accessed(n ast.Node, isOwner func(ast.Node) bool) (owner ast.Node, fact factRead, ok bool) {
	switch n := n.(type) {
	case *ast.Member:
		if isOwner(n.X) {
			fact, ok = f.named(n.Name)
			return n.X, fact, ok
		}
	case *ast.Index:
		if isOwner(n.X) {
			fact, ok = f.keyed(n.Key, n)
			return n.X, fact, ok
		}
	}
	return nil, fact, false
}

// gotten is keyed for owner.get(key).
func (f factFinder) gotten(n ast.Node, isOwner func(ast.Node) bool) (owner, key ast.Node, fact factRead, ok bool) {
	if call, isCall := n.(*ast.Call); isCall && len(call.Args) > 0 {
		if get, isMethod := call.Func.(*ast.Member); isMethod && get.Name == "get" && isOwner(get.X) {
			fact, ok = f.keyed(call.Args[0], n)
			return get.X, call.Args[0], fact, ok
		}
	}
	return nil, nil, fact, false
}

func (f factFinder) findInHostvars(n ast.Node) {
	all := f.e.Quoted(scoped.Facts)
	if owner, fact, ok := f.accessed(n, f.site.isHostvarsOfHost); ok {
		path := "[" + all + "][" + fact.spelling + "]"
		f.report(n, fact, source.Edit{Start: owner.Range().End, End: n.Range().End, Text: path})
	}
	if owner, key, fact, ok := f.gotten(n, f.site.isHostvarsOfHost); ok {
		f.report(key, fact, check.Wrap(owner, "", "["+all+"]")[1], check.Replace(key, fact.spelling))
	}
	if keys := extractedKeys(f.site, n); keys != nil {
		list, isList := keys.(*ast.List)
		if isList && len(list.Items) > 0 {
			if fact, ok := f.keyed(list.Items[0], list); ok {
				f.report(list.Items[0], fact, check.Replace(list.Items[0], all+", "+fact.spelling))
			}
		} else if fact, ok := f.keyed(keys, n); ok {
			f.report(keys, fact, check.Replace(keys, "["+all+", "+fact.spelling+"]"))
		}
	}
	f.findInPredicate(n)
	if path := attributeOfHosts(f.site, n); path != nil {
		key, rest, _ := strings.Cut(path.Value, ".")
		if fact, ok := f.named(key); ok {
			longer := strings.TrimSuffix(scoped.Facts+"."+fact.key+"."+rest, ".")
			f.report(path, fact, check.Replace(path, f.e.Quoted(longer)))
		}
	}
}

// findInPredicate finds the facts that expr's map or filter reads of the variables of several hosts.
func (f factFinder) findInPredicate(n ast.Node) {
	subject, predicate := predicateOf(n)
	if predicate == nil || !holdsHosts(f.site, subject) {
		return
	}
	isHost := func(n ast.Node) bool {
		_, isElement := n.(*ast.Element)
		return isElement
	}
	ast.Walk(predicate, func(part ast.Node) bool {
		if _, fact, ok := f.accessed(part, isHost); ok {
			f.report(part, fact)
		}
		_, inner := predicateOf(part)
		return inner == nil // its # is another
	})
}

func predicateOf(n ast.Node) (subject, predicate ast.Node) {
	if name, args := tree.Called(n); (name == "map" || name == "filter") && len(args) == 2 {
		return args[0], args[1]
	}
	return nil, nil
}

// findInVars finds the facts that are read from the vars dictionary, or with the vars lookup.
func (f factFinder) findInVars(n ast.Node) {
	isVars := func(n ast.Node) bool { return f.site.reads(n, "vars") }
	report := func(at ast.Node, fact factRead, edits ...source.Edit) {
		if f.e.Dialect != check.Jinja {
			edits = nil
		}
		f.report(at, fact, edits...)
	}
	if _, fact, ok := f.accessed(n, isVars); ok {
		report(n, fact, check.Replace(n, scoped.Facts+"["+fact.spelling+"]"))
	}
	if owner, key, fact, ok := f.gotten(n, isVars); ok {
		report(key, fact, check.Replace(owner, scoped.Facts), check.Replace(key, fact.spelling))
	}
	name, args, _ := types.Applied(n)
	if !jinjanames.IsLookup(name) || len(args) < 2 || !isText(args[0], "vars") {
		return
	}
	fact, ok := f.keyed(args[1], n)
	if !ok {
		return
	}
	var edits []source.Edit
	switch option, hasOption := args[len(args)-1].(*ast.Keyword); {
	case name != "lookup":
	case len(args) == 2 && !isGuardedIn(f.e.Root, n) && isNeededAtOnce(f.site, f.e, n):
		// Before 2.19 the lookup fails at once on a missing name, where a missing key is only undefined.
		edits = append(edits, check.Replace(n, scoped.Facts+"["+fact.spelling+"]"))
	case len(args) == 3 && hasOption && option.Name == "default" && isPlainDefault(option.Value):
		fallback := option.Value.Range().In(f.e.Value)
		edits = append(edits, check.Replace(n, scoped.Facts+".get("+fact.spelling+", "+fallback+")"))
	}
	report(args[1], fact, edits...)
}

// extractArguments returns what follows hostvars in an extract, whether that is mapped over hosts or applied to one.
func extractArguments(site *ansibleSite, n ast.Node) (rest []ast.Node, ok bool) {
	name, args, _ := types.Applied(n)
	if name == "map" && len(args) > 1 {
		if isText(args[1], "extract") {
			name = "extract"
			args = args[1:]
		} else if inner, ok := args[1].(*ast.Call); ok && len(args) == 2 {
			// This is expr's predicate, which is visited for itself.
			rest, ok := extractArguments(site, inner)
			return nil, ok && len(rest) == 0
		}
	}
	if name != "extract" || len(args) < 2 || !site.reads(args[1], "hostvars") {
		return nil, false
	}
	return args[2:], true
}

func extractedKeys(site *ansibleSite, n ast.Node) ast.Node {
	rest, _ := extractArguments(site, n)
	if len(rest) != 1 {
		return nil
	}
	if keyword, ok := rest[0].(*ast.Keyword); ok {
		return keyword.Value
	}
	if name, args := tree.Called(rest[0]); name == "named" && len(args) == 1 {
		if options, ok := args[0].(*ast.Map); ok && len(options.Pairs) == 1 {
			return options.Pairs[0].Value
		}
	}
	return rest[0]
}

// attributeOfHosts returns the attribute that a filter such as selectattr reads of the variables of several hosts.
func attributeOfHosts(site *ansibleSite, n ast.Node) *ast.String {
	filter, ok := n.(*ast.Filter)
	if !ok || len(filter.Args) == 0 || !holdsHosts(site, filter.X) {
		return nil
	}
	argument := filter.Args[0]
	if keyword, ok := argument.(*ast.Keyword); ok && keyword.Name == "attribute" {
		argument = keyword.Value
	} else if name := jinjanames.Short(filter.Name); name != "selectattr" && name != "rejectattr" {
		return nil
	}
	path, _ := argument.(*ast.String)
	return path
}

func holdsHosts(site *ansibleSite, n ast.Node) bool {
	n = ast.Unparen(n)
	if call, ok := n.(*ast.Call); ok {
		values, ok := call.Func.(*ast.Member)
		return ok && values.Name == "values" && site.reads(values.X, "hostvars")
	}
	name, args, _ := types.Applied(n)
	if slices.Contains([]string{"selectattr", "rejectattr", "filter", "list", "sort"}, name) && len(args) > 0 {
		return holdsHosts(site, args[0])
	}
	rest, ok := extractArguments(site, n)
	return ok && name == "map" && len(rest) == 0
}
