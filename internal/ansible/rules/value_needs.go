package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A need is what some code does with a value, as far as the value's type matters to it.
type need uint

const (
	needsData      need = 1 << iota // works only on a list or mapping: a loop, a key, combine
	needsText                       // works only on text: a string's method, + with text
	measures                        // works on text and on data, with other results: length, in, join
	dumps                           // shows the type: to_json
	spells                          // makes text of anything, so that null gives None: ~, trim
	parses                          // from_json, from_yaml
	adapts                          // asks whether it is a string, and so is ready for either
	comparesText                    // == 'a'
	testsTruth                      // if, not, a condition
	testsType                       // is none, is string
	stores                          // takes it out of the template engine
	passesToModule                  // as an argument that may be of any type
	rendersAgain                    // set_fact and loops, before 2.19
	spellsElement                   // takes each element of a list for text: join, reject('equalto', '')
)

// textArguments are options that take text in the modules that have them, or that take it as well as data.
var textArguments = strings.Fields(`msg fail_msg success_msg cmd line block body regexp replace value stdin data job
	definition query prompt dest path src url section comment description`)

// needOfPlace says what Ansible does with a site of a task or play.
func needOfPlace(site *ansibleSite) need {
	if site.Keyword == "environment" {
		return spells
	}
	if site.Task == nil {
		return 0
	}
	switch how, over := site.Task.Loop(); {
	case over == site.Site.Scalar && (how == "" || how == "dict"):
		return needsData | rendersAgain
	case over == site.Site.Scalar:
		return measures | rendersAgain
	case site.setsFact() || site.Keyword == "loop" || strings.HasPrefix(site.Keyword, "with_"):
		return rendersAgain
	}
	for _, arg := range site.Task.Args.All() {
		switch {
		case source.Resolve(arg.Value) != site.Site.Scalar || slices.Contains(textArguments, arg.Name):
		case arg.Name == "content" && site.Task.Module == "blockinfile": // another name for block
		case arg.Name == "content":
			return spells
		default:
			return passesToModule
		}
	}
	return 0
}

func needsByName(rows map[need]string) map[string]need {
	byName := map[string]need{}
	for what, names := range rows {
		for name := range strings.FieldsSeq(names) {
			byName[name] = what
		}
	}
	return byName
}

var (
	needOfFilter = needsByName(map[need]string{
		needsData: `combine dict2items items2dict dictsort selectattr rejectattr subelements flatten map union difference
			intersect symmetric_difference product zip json_query community.general.json_query`,
		needsText: "indent split splitext basename dirname wordwrap truncate",
		measures:  "length count join first last list sort unique select reject min max sum reverse random",
		dumps:     "to_json to_nice_json to_yaml to_nice_yaml",
		spells:    "string trim lower upper capitalize title replace regex_replace b64encode comment",
		parses:    "from_json from_yaml from_yaml_all",
	})
	needOfMethod = needsByName(map[need]string{
		needsData: "keys values items get append extend update",
		needsText: "split rsplit splitlines strip lstrip rstrip startswith endswith replace lower upper find format",
	})
	typeTests = strings.Fields("none string mapping number integer float boolean sequence sameas true false")
)

func filterName(n *ast.Filter) string { return jinjanames.Short(n.Name) }

func isDefault(n *ast.Filter) bool { return jinjanames.IsDefault(filterName(n)) }

// needOfParent says what an expression does with one of its operands, and whether it may give that as its own value.
func needOfParent(site *ansibleSite, parent, n ast.Node, above []ast.Node) (what need, passesOn bool) {
	switch parent := asJinja(parent).(type) {
	case *ast.Paren:
		return 0, true
	case *ast.Conditional:
		if parent.Cond == n {
			return testsTruth, false
		}
		return 0, true
	case *ast.Unary:
		if parent.Op == ast.Not {
			return testsTruth, false
		}
	case *ast.Binary:
		return needOfOperator(site, parent, n)
	case *ast.Member:
		if at := slices.Index(above, ast.Node(parent)) + 1; at < len(above) {
			if call, isCall := above[at].(*ast.Call); isCall && call.Func == parent {
				return needOfMethod[parent.Name], false
			}
		}
		return needsData, false
	case *ast.Index:
		if _, byText := parent.Key.(*ast.String); byText && parent.X == n {
			return needsData, false
		}
		if parent.X == n {
			return measures, false
		}
	case *ast.Slice:
		if parent.X == n {
			return measures, false
		}
	case *ast.Test:
		if parent.X == n && parent.Name == "string" {
			return testsType | adapts, false
		}
		if parent.X == n && slices.Contains(typeTests, jinjanames.Short(parent.Name)) {
			return testsType, false
		}
	case *ast.Filter:
		return needOfFiltered(parent, n)
	}
	return 0, false
}

// keepingMembers are filters whose result holds what their subject did, under the same keys.
var keepingMembers = strings.Fields("default d mandatory list unique sort union combine")

// needOfMember is [needOfParent] for a value that some keys lead to, within the operand.
func needOfMember(parent, n ast.Node, keys []string) (what need, passesOn bool) {
	isElement := len(keys) == 1 && keys[0] == anyElement
	switch parent := asJinja(parent).(type) {
	case *ast.Paren:
		return 0, true
	case *ast.Conditional:
		return 0, parent.Cond != n
	case *ast.Binary:
		return 0, parent.Op == ast.Add
	case *ast.Filter:
		switch name := filterName(parent); {
		case isElement && parent.X == n && name == "join":
			return spellsElement, false
		case isElement && parent.X == n && dropsEmptyText(parent):
			return spellsElement, true
		default:
			return 0, slices.Contains(keepingMembers, name)
		}
	case *ast.Call, *ast.Pipe: // expr's own form of select and reject
		if name, args := tree.Called(parent); isElement && name == "filter" && len(args) == 2 && args[0] == n &&
			slices.ContainsFunc(ast.All[*ast.String](args[1]), func(text *ast.String) bool { return text.Value == "" }) {
			return spellsElement, true
		}
	}
	return 0, false
}

func dropsEmptyText(filter *ast.Filter) bool {
	isEmptyText := func(n ast.Node) bool { return isText(n, "") }
	switch filterName(filter) {
	case "select", "reject":
		return slices.ContainsFunc(filter.Args, isEmptyText)
	case "difference":
		return slices.ContainsFunc(filter.Args, func(arg ast.Node) bool {
			list, isList := arg.(*ast.List)
			return isList && slices.ContainsFunc(list.Items, isEmptyText)
		})
	}
	return false
}

func needOfFiltered(filter *ast.Filter, n ast.Node) (what need, passesOn bool) {
	switch name := filterName(filter); {
	case isDefault(filter) && filter.X == n && len(filter.Args) > 1:
		return testsTruth, false
	case isDefault(filter), name == "mandatory", name == "ternary" && filter.X != n:
		return 0, true
	case name == "ternary":
		return testsTruth, false
	case filter.X == n:
		return needOfFilter[name], false
	case slices.Contains([]string{"combine", "union", "difference", "intersect"}, name):
		return needsData, false
	}
	return 0, false
}

func needOfOperator(site *ansibleSite, pair *ast.Binary, n ast.Node) (what need, passesOn bool) {
	other := pair.Left
	if other == n {
		other = pair.Right
	}
	switch pair.Op {
	case ast.And, ast.Or:
		if pair.Left == n {
			return testsTruth, false
		}
		return 0, true
	case ast.Concat:
		return spells, false
	case ast.Add:
		if kind := site.kindOf(other); kind.Only(types.List) {
			return needsData, false
		} else if isSumOfText(other) {
			return needsText, false
		}
	case ast.In, ast.NotIn:
		if pair.Right == n {
			return measures, false
		}
		if list, ok := other.(*ast.List); ok && len(list.Items) > 0 && isSumOfText(list.Items[0]) {
			return comparesText, false
		}
	case ast.Equal, ast.NotEqual:
		switch ast.Unparen(other).(type) {
		case *ast.String:
			return comparesText, false
		case *ast.Bool:
			return testsTruth, false
		case *ast.Nil:
			return testsType, false
		case *ast.List, *ast.Map:
			return measures, false
		}
	}
	return 0, false
}

// isSumOfText reports whether a node is a string, or a sum with one.
func isSumOfText(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return true
	case *ast.Binary:
		return n.Op == ast.Add && (isSumOfText(n.Left) || isSumOfText(n.Right))
	}
	return false
}
