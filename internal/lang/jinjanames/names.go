// Package jinjanames lists the filters, tests and globals of Jinja2 and ansible-core, with their names in expr.
// The translator, the run-time library and the way back to Jinja all read this one list.
package jinjanames

import (
	"slices"
	"strings"
)

// A Function is a filter or a test.
type Function struct {
	Name string // in Jinja
	// Expr is its function in expr. It is empty for a test whose name is taken, which is written is(x, "name").
	Expr string
	// Text is set if its result is always a string.
	Text bool
	// Hosted is set if its result is random or depends on the machine, so that the library leaves it to the host.
	Hosted bool
}

const (
	textFilters = `b64decode b64encode basename capitalize center checksum comment commonpath dirname filesizeformat
		format hash human_readable indent join lower md5 normpath path_join pprint quote regex_escape regex_replace
		relpath replace sha1 string striptags title to_json to_nice_json to_nice_yaml to_uuid to_yaml trim type_debug
		upper urldecode urlencode win_basename win_dirname wordwrap`
	otherFilters = `abs attr batch bool combinations combine length count default d dict2items dictsort difference e
		escape extract first flatten float forceescape from_json from_yaml from_yaml_all groupby human_to_bytes int
		intersect items items2dict last list log mandatory map max min permutations pow product regex_findall
		regex_search reject rejectattr rekey_on_member reverse root round safe select selectattr slice sort split
		splitext subelements sum symmetric_difference ternary tojson truncate union unique urlsplit win_splitdrive
		wordcount zip zip_longest`
	hostedFilters = `expanduser expandvars fileglob password_hash random realpath shuffle strftime to_datetime
		unvault urlize vault xmlattr`

	namedTests = `boolean callable change changed defined divisibleby even failed failure falsy finished integer
		is_abs isnan issubset issuperset iterable mapping match nan number odd reachable regex sameas search sequence
		skip skipped started subset succeeded success successful superset timedout truthy undefined unreachable uri
		url urn version version_compare`
	takenTests = `!= < <= == > >= abs all any contains eq equalto false float ge greaterthan gt in le lessthan
		lower lt ne none string true upper`
	hostedTests = `directory escaped exists file filter is_dir is_file is_link is_mount is_same_file link
		link_exists mount same_file test vault_encrypted vaulted_file`
)

// renamed holds the aliases, and the filters whose name is that of an expr builtin with another result.
var renamed = map[string]string{
	"length": "len", "count": "len", "d": "default",
	"string": "str", "sort": "sort_nocase", "round": "round_even", "flatten": "flatten_nonull", "map": "map_by_name",
}

var filters, tests, byExpr = map[string]Function{}, map[string]Function{}, map[string]Function{}

func init() {
	add := func(to map[string]Function, names string, like Function, callable bool) {
		for name := range strings.FieldsSeq(names) {
			f := like
			f.Name = name
			if callable {
				f.Expr = renamed[name]
				if f.Expr == "" {
					f.Expr = name
				}
				if _, taken := byExpr[f.Expr]; !taken {
					byExpr[f.Expr] = f
				}
			}
			to[name] = f
		}
	}
	add(filters, textFilters, Function{Text: true}, true)
	add(filters, otherFilters, Function{}, true)
	add(filters, hostedFilters, Function{Hosted: true}, true)
	add(tests, namedTests, Function{}, true)
	add(tests, takenTests, Function{}, false)
	add(tests, hostedTests, Function{Hosted: true}, false)
}

// Short returns a name without the prefix that stands for ansible-core's own collection.
func Short(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// Filter finds a filter by its short or full name in Jinja.
func Filter(name string) (Function, bool) {
	f, ok := filters[Short(name)]
	return f, ok
}

// Test finds a test by its short or full name in Jinja.
func Test(name string) (Function, bool) {
	f, ok := tests[Short(name)]
	return f, ok
}

// FromExpr finds the filter or test that a function of expr stands for.
func FromExpr(name string) (f Function, isTest, ok bool) {
	f, ok = byExpr[name]
	return f, ok && tests[f.Name].Expr == name, ok
}

// The functions that stand for Jinja's syntax.
const (
	Plugin    = "plugin"    // x | plugin("name", args): any other filter
	Is        = "is"        // is(x, "name", args): any other test
	Named     = "named"     // f(x, named({k: v})): keyword arguments
	Tuple     = "tuple"     // (a, b)
	Nothing   = "nothing"   // the missing else of an inline if
	Attribute = "attribute" // d.items, where a method hides a key
	SliceOf   = "slice_of"  // x[a:b:c], which in expr would cut bytes
	Invoke    = "invoke"    // salt['pillar.get'](k): a call of what is neither a name nor a method
	Mod       = "mod"       // %
	FloorDiv  = "floordiv"  // //
	Power     = "power"     // **
)

// IsSyntax reports whether name is one of those.
func IsSyntax(name string) bool {
	return slices.Contains(
		[]string{Plugin, Is, Named, Tuple, Nothing, Attribute, SliceOf, Invoke, Mod, FloorDiv, Power},
		name,
	)
}

// ShortDefault is Jinja's other name for default. A tag of scoped Ansible takes it as a stage of a pipe, where it
// cannot be a macro.
const ShortDefault = "d"

var iterating = strings.Fields(`map filter list select reject selectattr rejectattr join first unique sort min max sum
	flatten difference union intersect`)

// Iterates reports whether a filter is one before which authors write no list after a map or a selection.
func Iterates(filter string) bool { return slices.Contains(iterating, Short(filter)) }

// IsLookup reports whether a global takes the name of a lookup plugin.
func IsLookup(name string) bool { return name == "lookup" || name == "query" || name == "q" }

// IsGlobal reports whether Jinja2 or Ansible defines a function of that name, and whether the host must supply it.
func IsGlobal(name string) (global, hosted bool) {
	hosted = IsLookup(name) || slices.Contains([]string{"now", "lipsum", "cycler", "joiner"}, name)
	return hosted || slices.Contains([]string{"range", "dict", "undef", "namespace"}, name), hosted
}

// IsDictMethod reports whether a dict has such a method, which then hides a key of that name after a dot.
func IsDictMethod(name string) bool {
	return slices.Contains(
		[]string{"clear", "copy", "fromkeys", "get", "items", "keys", "pop", "popitem", "setdefault", "update", "values"},
		name,
	)
}

// IsDefault reports whether a filter's name is default, or its alias d.
func IsDefault(name string) bool { return name == "default" || name == ShortDefault }
