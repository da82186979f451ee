package jinja

var variables = []struct{ names, values string }{
	{"n m len", `0; 1; 2; 3; -1; -7; 10; 255; 1000`},
	{"f", `0.0; 1.0; 2.5; -0.5; 0.1; 3.14159; 1e-5; 1e20; 2.675; -3.5`},
	{
		"s t let",
		`""; "a"; "abc"; "Hello World"; " 7 "; "3.9"; "yes"; "False"; "a,b,,c"; "né€"; "it's"; "0x1F"; "1_000"; "a\nb\n"; "None"`,
	},
	{"p r", `true; false`},
	{"ns ms", `[]; [1]; [3, 1, 2]; [0, 0, 5, -2]; [2, 4, 6, 8, 10]; [0.1, 0.2, 0.3]`},
	{"ss ts", `[]; ["a"]; ["b", "A", "a", "B"]; ["web", "db", "web"]; ["", "10", "9"]`},
	{
		"l",
		`[]; [null, "x", 2]; [[1, 2], [3, [4, null]]]; [{"a": 1}, {"a": 1}, "A", "a"]; [["k", 1], ["j", 2]]; ["null", false]`,
	},
	{
		"d e",
		`{}; {"a": 1}; {"b": 2, "a": 1, "C": 0}; {"a": null, "items": 3, "k-1": "v"}; {"b": {"y": [1, 2], "x": 1}, "a": [1]}; {"a": [2, 1], "b": {"y": [2], "z": ""}}`,
	},
	{
		"users",
		`[]; [{"name": "bo", "uid": 1000, "on": true, "tags": ["x", "y"], "home": {"dir": "/b"}}, {"name": "Al", "uid": 0, "on": false, "tags": [], "home": {"dir": "/a"}}]
		[{"name": "cy", "uid": 5, "on": 1, "tags": ["z"]}, {"name": "Cy", "uid": 5, "on": null, "tags": ["x"], "shell": "sh"}, {"name": "al", "uid": 2000, "on": "", "tags": ["x"]}]`,
	},
	{
		"res",
		`{"changed": true, "rc": 0}; {"failed": true, "rc": 2}; {"skipped": true, "changed": false}; {"results": [{"changed": false}, {"changed": true}]}
		{"unreachable": true, "started": 1, "finished": 0}; {"timedout": {"period": 5}}`,
	},
	{"x y", `null; 0; 2; 1.5; ""; "a"; "2"; true; false; []; [1, 2]; {}; {"a": 1}`},
}

var vocabulary = map[string]string{
	"small":  `0; 1; 2; 3`,
	"index":  `0; 1; 2; -1; -2; 7; -9`,
	"key":    `'a'; 'b'; 'C'; 'k-1'; 'nope'`,
	"field":  `'name'; 'uid'; 'name'; 'uid'; 'on'; 'shell'; 'home.dir'; 'tags.0'`,
	"flag":   `true; false; True`,
	"order":  `<; <=; >; >=; ==; !=`,
	"ranks":  `'lt'; '<'; 'le'; 'gt'; '>='; 'greaterthan'; 'eq'; '=='; 'equalto'; 'ne'; '!='`,
	"type":   `defined; undefined; none; boolean; true; false; integer; float; number; string; mapping; sequence; iterable; callable; truthy; falsy; nan`,
	"status": `succeeded; success; failed; changed; skipped; reachable; unreachable; started; finished; timedout`,
	"setop":  `union; intersect; difference; symmetric_difference`,
	"merge":  `'replace'; 'keep'; 'append'; 'prepend'; 'append_rp'; 'prepend_rp'`,
}

const (
	undefinedForms = `u; u; u.a; u[0].b; d.nope; ns[9]; none.a; undef()`
	strayTokens    = `( ) [ ] { } , : . | = ! ? && not in is if else and or - * ** ~ ' 1 1. 09 x`
	anyKindForms   = `<same> if <bool> else <same>; <same> if <any> else <same>; <same> if <bool> else <same> if <bool> else <same>; <same> if <bool>
		<same> or <same>; <same> and <same>; <bool> and <same> or <same>; <same> | default(<same>); u | default(<same>); u.a.b | d(<same>)
		<same> | default(<same>, true); <same> | default(default_value=<same>, boolean=<flag>); <bool> | ternary(<same>, <same>)
		<any> | ternary(<same>, <same>, <same>); <same> | mandatory; [<same>, <any>][0]; {'k': <same>}.k; (<same>, <any>) | first
		<dict>.get('nope', <same>); [<any>, <same>] | last; <same> | ansible.builtin.default(<same>); <list> | default(<same>); <bool> | ternary(<same>, <list>)
		<users> | map(attribute=<field>) | list | d(<same>); <nums> | select(<ranks>, <int>) | d(<same>); <strs> | map('extract', <dict>) | first | d(<same>)`
)

var kinds = []string{"int", "num", "str", "str", "bool", "bool", "bool", "nums", "strs", "list", "dict", "users"}

// grammar lists, for each kind of value, the forms without holes and those with them.
// None gives a method as its value, since Python prints one with its address in memory.
var grammar = map[string]struct{ leaves, forms string }{
	"any": {
		`x; y; none; None`,
		`<list>[<index>]; <dict>[<key>]; <dict>.a; <dict>.b.y; <dict>.get(<key>); <list> | first; <list> | last; <list>.0
		<key> | extract(<dict>); 'b' | extract(<dict>, ['y', 0]); <dict> | attr('a'); <dict>.pop(<key>, <any>); <dict>.setdefault(<key>, <any>)
		[d.update(<dict>), d]; [d.update(z=<any>), d.popitem(), d]; [ns.append(<any>), ns]; [l.extend(<list>), l.reverse(), l]
		[ns.insert(<index>, <int>), ns.pop(), ns]; [ss.sort(reverse=<flag>), ss]; [ns.remove(<int>), ns]; [e.clear(), e]; dict(**<dict>) | combine(*[<dict>])`,
	},
	"int": {
		`n; m; n; len; 0; 1; 2; 3; 7; 10; -1; 1_000; 0x1f; 0o17; 0b11`,
		`<int> + <int>; <int> - <int>; <int> * <int>; <int> // <int>; <int> % <int>
		<int> ** <small>; -<int>; +<int>; <int> + <int> * <int>; <int> - <int> - <int>; <int> * <int> % <int>; <int> | abs; <any> | int; <str> | int(<int>); <num> | int
		<str> | int(base=16); <str> | int(default=-1, base=0); <list> | length; <str> | length; <dict> | count; <nums> | sum; <nums> | min; <nums> | max
		<users> | sum(attribute='uid', start=<int>); <nums>[<index>]; (<any>, 1).count(<any>); <str>.count('a'); <strs>.index('a'); <str>.find(<str>); <int> | round(-1)
		<list> | <setop>(<list>) | length; (<users> | max(attribute=<field>)).uid; <bool> + <int>; <int>.__and__(6)`,
	},
	"num": {
		`f; f; n; 0.5; 1.0; 2.50; 1e3; 1.5E-7; 3`,
		`<num> + <num>; <num> - <num>; <num> * <num>; <num> / <num>; <int> / <int>; <num> // <num>; <num> % <num>
		<num> ** <index>; (<num> | abs) ** 0.5; -<num>; <num> | abs; <any> | float; <str> | float(default=<num>); <num> | round; <num> | round(<index>)
		<num> | round(<small>, 'floor'); <num> | round(method='ceil'); <num> | log; <num> | log(2); <num> | pow(<index>); <num> | root; <num> | root(3)
		[<num>, <num>, <num>] | sum; [<num>, <int>] | max`,
	},
	"str": {
		`s; t; s; let; ''; 'a'; 'b'; "Ab c"; '1'; 'on'; 'a' "b"; 'q"\'\\'; '\u00e9\t\d'; '}}'`,
		`<str> ~ <str>; <any> ~ <any>; <str> ~ <num> ~ <str>; <str> + <str>; <str> * <small>
		<str>[<index>]; <str>[<index>:]; <str>[:<index>]; <str>[::-1]; <str>[<index>:<index>:2]; <list> | join; <strs> | join(<str>); <nums> | join(d=',')
		<users> | join(' ', attribute=<field>); <any> | string; <any> | type_debug; <str> | reverse; <strs> | first; <strs> | min; <strs> | max(case_sensitive=<flag>)
		<str> | lower; <str> | upper; <str> | trim; <str> | replace(<str>, <str>); <str>.strip(); <str>.upper(); <str>.join(<strs>); <any> | to_json
		'%s-%d' % (<any>, <int>); '%s' % <str>; '%05.1f' | format(<num>); '{}:{}'.format(<any>, <any>); <str> | regex_replace('[aeiou]', '_')`,
	},
	"bool": {
		`p; r; true; false; True; False`,
		`not <any>; not <bool>; <bool> and <bool>; <bool> or <bool>; <bool> or <bool> and <bool>; not <bool> and not <any>
		<any> == <any>; <any> != <any>; <int> == <num>; <str> == <str>; <list> == <list>; <dict> != <dict>; <num> < <num>; <int> >= <int>; <str> <= <str>; <nums> > <nums>
		<int> < <int> <order> <num>; <str> != <str> <order> <str>; not <int> <order> <int>; <any> in <list>; <int> not in <nums>; <str> in <strs>; <str> in <str>; <key> in <dict>
		<str> not in <dict>; <any> in [<any>, <any>]; <int> in (1, 2); <int> in range(<int>); <any> | bool; <str> | bool; not <str> | bool; <any> is <type>; <any> is not <type>
		<dict>.a is defined; u is defined and u > 1; <int> is odd; <num> is even; <int> is divisibleby 3; <int> is divisibleby(num=<int>); <num> is gt(<num>); <str> is eq 'a'
		<int> is in <nums>; <list> is contains(<any>); <any> is sameas none; <any> is sameas(<flag>); <str> is truthy(convert_bool=<flag>); <list> is any; <list> is all
		<nums> is subset(<nums>); <strs> is superset(<strs>); res is <status>; <dict> is not <status>; <str>.startswith(<str>); <str> is match('[a-z]+'); <list> | length > 0
		<dict>['items'] is callable; <dict>.items is callable; <dict>['items'] == 3`,
	},
	"nums": {
		`ns; ms; []; [1, 2, 3]; [2, 1,]; (3, 1)`,
		`[<int>, <int>]; [<num>]; <nums> + <nums>; <nums> * <small>; <nums>[<index>:<index>]; <nums>[::<index>]; <nums>[<int>:]
		range(<small>) | list; range(<index>, <index>) | list; range(<index>, <index>, <index>) | list; range(<small>); <nums> | sort; <nums> | sort(reverse=<flag>); <nums> | reverse | list
		<nums> | unique; <nums> | select('odd') | list; <nums> | reject(<ranks>, <int>); <nums> | select; <nums> | select('in', <nums>); <nums> | map('abs') | list
		<strs> | map('int', <int>); <strs> | map('length'); <users> | map(attribute='uid') | list; <nums> | <setop>(<nums>) | sort; <nums>.copy()`,
	},
	"strs": {
		`ss; ts; ['a', 'B']; ('a',)`,
		`[<str>, <str>]; <strs> + <strs>; <strs> | sort; <strs> | sort(<flag>, <flag>); <strs> | unique; <strs> | unique(case_sensitive=<flag>)
		<str> | list; <dict> | list; <dict>.keys() | list; <dict>.keys(); <dict> | sort; <str>.split(','); <str>.split(); <strs> | map('upper') | list; <list> | map('string')
		<strs> | reject(<ranks>, <str>) | list; <list> | select('string'); <users> | map(attribute='name'); <users> | map(attribute='shell', default=<str>) | list
		<strs> | <setop>(<strs>) | sort(case_sensitive=true); <strs> | map('replace', 'a', <str>); <strs>[1:]`,
	},
	"list": {
		`l; l; ns; ss; []; (); [none, 1, 'a']`,
		`[<any>]; [<any>, <any>]; (<any>, <any>); <list> + <list>; <nums>; <strs>; <list> | list; <list> | flatten; [<list>, <list>] | flatten(<small>)
		<list> | flatten(skip_nulls=false); <list> | unique; <list> | reverse; <list> | select; <list> | reject('<type>'); <list> | select('defined') | list; <list> | map('default', <any>)
		<list> | map('bool'); <list> | zip(<list>) | list; <list> | zip_longest(<nums>, fillvalue=<any>); <nums> | product(<strs>); <nums>[:3] | product(repeat=2); <list>[:3] | permutations
		<list> | combinations(2); <list> | batch(<small>); <list> | batch(3, <any>); <list> | slice(2); <list> | slice(3, fill_with=<any>); <dict> | dict2items; <dict> | items
		<dict> | dict2items(key_name=<str>, value_name='v'); <dict>.items() | list; <dict>.values() | list; <dict> | dictsort; <dict> | dictsort(<flag>, reverse=<flag>); <dict> | dictsort(by='value')
		<users> | map(attribute=<field>); <users> | map(attribute=<field>) | select('defined'); <users> | groupby(<field>); <users> | groupby('name', default='z') | map(attribute='grouper')
		<users> | groupby('shell', 'none', true) | map('last'); <users> | subelements('tags'); <users> | subelements('nope', skip_missing=true); <strs> | map('extract', <dict>); [<list>, <list>] | sum(start=[])`,
	},
	"dict": {
		`d; e; {}; {'a': 1, 'b': 2}; {'z': none, 'a': [1],}`,
		`{<str>: <any>}; {'b': <any>, 'a': <any>}; {<int>: <any>, <key>: <any>}; dict(b=<any>, a=<any>); dict(<dict>, a=<any>)
		dict(<strs> | zip(<list>)); <dict> | combine(<dict>); <dict> | combine(<dict>, <dict>, recursive=<flag>); [<dict>, <dict>] | combine(list_merge=<merge>, recursive=true)
		<dict> | dict2items | items2dict; <users> | items2dict(key_name='name', value_name='uid'); <users> | rekey_on_member('name'); <dict>.copy()
		<users> | first; <users>[<index>]; <dict> | dict2items | selectattr('value') | items2dict; {}.fromkeys(<strs>, <any>)`,
	},
	"users": {
		`users`,
		`<users> | selectattr(<field>); <users> | rejectattr(<field>) | list; <users> | selectattr('uid', <ranks>, <int>) | list; <users> | rejectattr('name', <ranks>, <str>)
		<users> | selectattr(<field>, '<type>'); <users> | selectattr(<field>, 'eq', <any>); <users> | selectattr('tags', 'contains', 'x'); <users> | selectattr('name', 'in', <strs>)
		<users> | sort(attribute=<field>); <users> | sort(attribute='uid,name', reverse=<flag>); <users> | unique(attribute=<field>); <users> | map('combine', <dict>); <users> + <users>`,
	},
}
