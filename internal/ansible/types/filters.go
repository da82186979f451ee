package types

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// filterResults holds the filters whose result has one type whatever they are given, beyond those that
// jinjanames marks as text. A collection's filter is listed by the last part of its name.
var filterResults = sync.OnceValue(func() fields {
	return named(map[Kind]string{
		Boolean: "bool network_in_network network_in_usable",
		Number: `length count int float abs round wordcount log pow root human_to_bytes to_milliseconds to_seconds
			to_minutes to_hours to_days to_weeks to_months to_years to_time_unit`,
		Text: `e escape forceescape tojson truncate expanduser expandvars password_hash realpath strftime unvault urlize
			vault xmlattr ipmath random_mac to_ini to_toml to_xml hashids_encode unicode_normalize crc32`,
		List:    "from_yaml_all from_csv lists_mergeby cidr_merge reduce_on_network",
		Mapping: "from_ini counter dict groupby_as_dict to_paths",
	}).
		add("fileglob splitext win_splitdrive", listOf(text)).
		add("split", listOf(text)).
		add("regex_findall", listOf(union(text, listOf(text).unlikely())))
})

// ofFilter gives the result of a filter. It asks for the type of the subject only if that matters.
func (s *scope) ofFilter(name string, subject func() Type, args arguments) Type {
	if filter, _ := jinjanames.Filter(name); filter.Text {
		return text
	}
	if collection, short, ok := cutCollection(name); ok {
		if !slices.Contains([]string{"ansible.utils", "ansible.netcommon", "community.general"}, collection) {
			return unknown
		}
		name = short
	}
	if t, ok := filterResults()[name]; ok {
		return t
	}
	if args.spread && name != "combine" && name != "zip" && name != "product" {
		return unknown
	}
	if element := s.elementsFrom(name, subject, args); element != nil {
		return listBy(element)
	}
	switch name {
	case "default", "d":
		return s.ofDefault(subject(), args)
	case "ternary":
		choices := []ast.Node{args.get(0, "true_val"), args.get(1, "false_val")}
		if forNull := args.get(2, "none_val"); forNull != nil {
			choices = append(choices, forNull)
		}
		return unionOf(choices, s.of)
	case "mandatory":
		return subject().without(Undefined)
	case "safe":
		return text
	case "first", "last", "min", "max":
		return union(subject().Element(), undefined)
	case "random":
		if t := subject(); t.Kind() != Number {
			return union(t.Element(), unknown)
		}
		return number
	case "sum":
		if start := args.get(1, "start"); start != nil {
			return s.of(start).mutable()
		}
		return number
	case "reverse":
		return sliced(subject())
	case "combine":
		return s.ofCombine(subject, args)
	case "items2dict":
		return mappingBy(remembered(func(string) Type {
			return union(subject().Element().Field(cmp.Or(first(args.text(1, "value_name")), "value")).unlikely(), unknown)
		}))
	case "rekey_on_member":
		t := subject()
		return mappingOf(union(t.Field(anyElement), t.Field(anyValue)))
	case "extract":
		return s.ofExtract(args)
	case "regex_search":
		if len(args.positional) > 1 {
			return union(listOf(just(Text|Null)), null)
		}
		return just(Text | Null)
	case "urlsplit":
		return ofURLPart(args)
	case "ipaddr", "ipv4", "ipv6", "ipwrap", "hwaddr", "macaddr", "ipsubnet", "nthhost", "next_nth_usable",
		"previous_nth_usable", "slaac":
		return ofAddressFilter(subject(), args)
	case "json_query":
		return ofJSONQuery(args)
	case "dict_kv":
		return just(Mapping)
	}
	return unknown
}

func first(value string, _ bool) string { return value }

func cutCollection(name string) (collection, short string, ok bool) {
	at := strings.LastIndexByte(name, '.')
	return name[:max(at, 0)], name[at+1:], at >= 0
}

// elementsFrom gives the function for the elements of a filter that makes a list, and nil for any other filter.
func (s *scope) elementsFrom(name string, subject func() Type, args arguments) func() Type {
	own := func() Type { return subject().Element() }
	others := func(n ast.Node) Type { return s.of(n).Element() }
	switch name {
	case "list", "sort", "unique", "shuffle", "difference", "intersect", "version_sort", "lists_difference",
		"lists_intersect":
		return own
	case "select", "reject":
		return func() Type { return selected(own(), name == "select", args.positional) }
	case "selectattr", "rejectattr":
		return func() Type { return selectedBy(own(), name == "selectattr", args.positional) }
	case "union", "symmetric_difference", "lists_union", "lists_symmetric_difference":
		return func() Type { return union(own(), unionOf(args.positional, others)) }
	case "map":
		return func() Type { return s.ofMapped(own(), args) }
	case "flatten":
		return func() Type { return ofFlatten(subject(), args) }
	case "batch", "slice", "combinations", "permutations":
		return func() Type { return listBy(own).mutable() }
	case "zip", "product", "zip_longest":
		return func() Type {
			if name == "zip_longest" || args.spread || len(args.keywords) > 0 {
				return just(List)
			}
			parts := []Type{own()}
			for _, other := range args.positional {
				parts = append(parts, others(other))
			}
			return tuple(parts...)
		}
	case "dict2items":
		return func() Type {
			keyName := cmp.Or(first(args.text(0, "key_name")), "key")
			return entryOf(subject(), keyName, cmp.Or(first(args.text(1, "value_name")), "value"))
		}
	case "dictsort", "items":
		return func() Type { return tuple(text.with(Presumed), subject().Field(anyValue)) }
	case "groupby":
		return func() Type { return tuple(unknown, listBy(own)).with(Presumed) }
	case "subelements":
		return func() Type { return withSubelements(subject(), first(args.text(0, "subelements"))) }
	}
	return nil
}

func (s *scope) ofDefault(value Type, args arguments) Type {
	fallback := just(Empty)
	if given := args.get(0, "default_value"); given != nil {
		fallback = s.of(given)
	}
	switch alsoIfFalse := args.get(1, "boolean"); {
	case alsoIfFalse == nil:
		return orElse(value, fallback)
	case isTrue(alsoIfFalse):
		return union(value.without(Null|Empty|Undefined), fallback)
	}
	return union(value.without(Undefined), fallback)
}

// ofCombine lets a later mapping's field hide an earlier one's only in what is seen, since a merge may keep both.
func (s *scope) ofCombine(subject func() Type, args arguments) Type {
	return mappingBy(remembered(func(key string) Type {
		found := unknown
		if !args.spread {
			found = fieldOfMappings(subject(), key)
		}
		for _, other := range args.positional {
			later := fieldOfMappings(s.of(other), key)
			switch {
			case key != anyValue && !later.kind.May(Undefined|Unknown):
				found = union(found.without(Undefined).unlikely(), later)
			case found.kind.May(Undefined):
				found = union(found, later)
			default:
				found = union(found, later.without(Undefined))
			}
		}
		return found
	}))
}

// fieldOfMappings reads a field of a mapping, or of each in a list of them.
func fieldOfMappings(t Type, key string) Type {
	return union(t.without(List), t.Field(anyElement)).Field(key)
}

func (s *scope) ofExtract(args arguments) Type {
	container := s.of(args.get(0, "container"))
	found := union(container.Field(anyValue), container.Field(anyElement))
	more := args.get(1, "morekeys")
	if keys, ok := more.(*ast.List); ok {
		for _, key := range keys.Items {
			found = s.ofIndex(found, key)
		}
	} else if key, ok := keyOf(more); ok {
		found = found.Field(key)
	} else if more != nil {
		return unknown
	}
	return union(found, undefined)
}

func (s *scope) ofMapped(element Type, args arguments) Type {
	if path, ok := keyOf(args.get(-1, "attribute")); ok && len(args.positional) == 0 {
		if fallback := args.get(-1, "default"); fallback != nil {
			return orElse(element.path(path), s.of(fallback))
		}
		return element.path(path)
	}
	name, ok := args.text(0, "")
	if !ok {
		return unknown
	}
	args.positional = args.positional[1:]
	return s.ofFilter(jinjanames.Short(name), func() Type { return element }, args)
}

// passing holds the kinds that pass each test of a type.
var passing = map[string]Kind{
	"string":    AnyText,
	"mapping":   Mapping | Result,
	"boolean":   Boolean,
	"none":      Null,
	"undefined": Undefined,
	"defined":   ^Undefined,
}

// selected narrows the elements that select keeps, or that reject does.
func selected(element Type, keeps bool, test []ast.Node) Type {
	if len(test) == 0 && keeps {
		return element.without(Null | Empty | Undefined)
	}
	if len(test) == 0 {
		return element
	}
	passes, ok := passing[first(tree.Text(test[0]))]
	switch {
	case !ok:
		// The test may leave any of the kinds, so none is to be expected unless there is but one.
		if kind := element.seen &^ (Unknown | Undefined); kind.May(Boolean) && kind != Boolean {
			element.seen = Unknown
		}
		return element
	case keeps:
		return element.without(^(passes | Unknown))
	}
	return element.without(passes &^ Unknown)
}

// selectedBy narrows the field by which selectattr or rejectattr chooses.
func selectedBy(element Type, keeps bool, args []ast.Node) Type {
	below := element.below
	if len(args) == 0 || below == nil {
		return element
	}
	tested, _ := tree.Text(args[0])
	element.below = func(key string) Type {
		if key == tested {
			return selected(below(key), keeps, args[1:])
		}
		return below(key)
	}
	return element
}

// deepNesting is the number of levels of lists above which what they hold is not looked for.
const deepNesting = 4

func ofFlatten(list Type, args arguments) Type {
	var element Type
	switch levels := args.get(0, "levels").(type) {
	case nil:
		element = fullyFlattened(list.Field(anyElement))
	case *ast.Int:
		if levels.Value > deepNesting {
			return unknown
		}
		element = flattened(list.Field(anyElement), int(levels.Value))
	default:
		return unknown
	}
	if args.get(1, "skip_nulls") == nil {
		return element.without(Null)
	}
	return element
}

// flattened puts their elements in the place of lists, to some depth.
func flattened(element Type, levels int) Type {
	if levels <= 0 || !element.kind.May(List) {
		return element
	}
	return union(element.without(List), flattened(element.Field(anyElement), levels-1))
}

func fullyFlattened(element Type) Type {
	element = flattened(element, deepNesting)
	if element.kind.May(List) {
		return union(element.without(List), unknown)
	}
	return element
}

// entryOf is an item of dict2items or with_dict.
func entryOf(mapping Type, keyName, valueName string) Type {
	return mappingBy(remembered(func(key string) Type {
		switch key {
		case keyName:
			return text.with(Presumed)
		case valueName:
			return mapping.Field(anyValue)
		}
		return unknown
	}))
}

// withSubelements is an item of subelements. The path is empty if it is computed.
func withSubelements(parents Type, path string) Type {
	parent := union(parents.Field(anyElement), parents.Field(anyValue))
	if path == "" {
		return tuple(parent, unknown)
	}
	return tuple(parent, parent.path(path).Field(anyElement))
}

func ofURLPart(args arguments) Type {
	switch part, ok := args.text(0, "query"); {
	case args.get(0, "query") == nil:
		return just(Mapping)
	case !ok:
		return unknown
	case part == "port":
		return just(Number | Null)
	}
	return just(Text | Null)
}

// ofAddressFilter gives the result of ipaddr and its kin: a part of the address, false, or a list for a list.
func ofAddressFilter(subject Type, args arguments) Type {
	one := union(just(Text|Boolean), just(Number|Null).unlikely())
	switch first(args.text(0, "query")) {
	case "bool":
		one = boolean
	case "int", "prefix", "size", "size_usable", "version":
		one = union(just(Number|Boolean), just(Text|Null).unlikely())
	}
	switch {
	case subject.Kind() == List:
		return listOf(one).with(subject.traits & Overridable)
	case subject.seen.May(List):
		return union(one, listOf(one))
	case subject.kind.May(List | Unknown):
		return union(one, listOf(one).unlikely())
	}
	return one
}

// projection matches a JMESPath query that is one path with a projection in it, whose result is a list.
var projection = lazy.Regexp(`^[\w."*-]*\[(\*|\?[^\]]*)?\]([\w."*-]|\[[^\]]*\]|\{[^}]*\})*$`)

func ofJSONQuery(args arguments) Type {
	if query, _ := args.text(0, "expr"); projection().MatchString(query) {
		return union(just(List), null.unlikely())
	}
	return unknown
}
