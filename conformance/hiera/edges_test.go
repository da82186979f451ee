package hiera

import (
	"strings"
	"testing"
)

const twoLevels = `-- facts.json --
{"role": "web", "n": 1.5e3, "none": null, "map": {"a": 1, "b.c": "dot"}, "loop": "%{loop}", "via": "%{role}"}
-- hiera.yaml --
version: 5
hierarchy:
  - {name: json, path: high.json, data_hash: json_data}
  - {name: high, path: high.yaml}
  - {name: low, path: low.yaml}
`

// Each is the text after "k: " in the higher file, and may go on with further keys and files.
var edges = []string{
	"[010, 0x1F, 0b11, '1,000', 1_000, 1__0, 0o7, 08, +1, -0, 1e3, 1.0e+3, 1., .5, 0.00001, 1.10, 12:30, 1:02:03, 1:60]",
	"1,000",
	"[y, n, Yes, oN, OFF, tRue, nULL, ~, '', =, ., 1.2.3, 10.0.0.1]",
	"[!!str 1, !!float 1, !!int '2', !!binary aGk=]",
	"2024-01-02",
	"2024-13-02",
	"1\nother: 2024-01-02 10:00:00",
	":symbol",
	"::1",
	"{:a: 1}",
	"{1: a, 1.5: b}",
	"{on: 1}",
	"{~: 1}",
	"{a: 0, <<: [{a: 1, b: 1}, {b: 2, c: 2}], c: 3}",
	"1\nk: 2",
	"1\n---\nk: 2",
	"1\nother: :symbol",
	"1\non: 1",
	"1\nother: {on: 1}",
	"[",
	`"%{n} %{none} %{map} %{map.'b.c'} %{ role } %{} %{::} %{via} %{::facts.role} %{scope('role')} %{role"`,
	`"%{loop}"`,
	`"%{role.x}"`,
	`"%{a..b}"`,
	`"%{lookup('k')}"`,
	`"a%{alias('j')}"`,
	`"%{nope('j')}"`,
	`"%{alias('j')}"`,
	`"%{lookup( 'j' )}"`,
	"\"%{lookup('j')}\"\nj: [1, ~, 2.50, \"a\\t\\\"#{x} é\", {a: true}]",
	"\"%{lookup('j.1')}\"\nj: [a, b]",
	"\"%{alias('j')}\"\nj: ~",
	"\"%{lookup('j')}\"\nj: \"%{literal('%')}{role}\"",
	"\"%{alias('j')}\"\nj: \"%{literal('%')}{role}\"",
	"1\nlookup_options:",
	"1\nlookup_options:\n-- data/low.yaml --\nlookup_options: {}",
	"1\nlookup_options: [a]",
	"1\nlookup_options: {'^(': {}}",
	"1\nlookup_options: {k: deep}",
	"1\nlookup_options: {k: [deep]}",
	"1\nlookup_options: {k: {merge: deeper}}",
	"1\nlookup_options: {k: {merge: {}}}",
	"1\nlookup_options: {k: {merge: {strategy: hash, knockout_prefix: x}}}",
	"1\nlookup_options: {k: {merge: {strategy: deep, knockout_prefix: ''}}}",
	"[a]\nlookup_options: {k: {merge: reverse_deep}}\n-- data/low.yaml --\nk: [b]",
	"[a]\nlookup_options: {k: ~, '^[[:alpha:]]\\z': {merge: unique}}\n-- data/low.yaml --\nk: [b]",
	"['**b', '++b']\nlookup_options: {k: {merge: {strategy: deep, knockout_prefix: '**'}}}\n-- data/low.yaml --\nk: [b]",
	"['**b', '++b']\nlookup_options: {k: {merge: {strategy: deep, knockout_prefix: '++'}}}\n-- data/low.yaml --\nk: [b]",
	"{1: a}\nlookup_options: {k: {merge: hash}}\n-- data/low.yaml --\nk: {b: 1}",
	"a\nlookup_options: {k: {convert_to: [Array, true]}}",
	"'12'\nlookup_options: {k: {convert_to: Integer}}",
	"12\nlookup_options: {k: {convert_to: String}}",
	"1\n-- data/high.json --\n{\"k\": [1e3, 1.0, -0, 12345678901234567890123, \"no\", {\"<<\": {}}]}",
	"1\n-- data/high.json --\n[]",
	"1\n-- data/high.json --\nk: 2",
	"1\n-- data/low.yaml --\n- a",
	"1\n-- data/low.yaml --\n# nothing",
	"1\r\nj: 2\r",
}

func TestEdgesAgreeWithPuppet(t *testing.T) {
	var archives []string
	for _, edge := range edges {
		archives = append(archives, twoLevels+"-- data/high.yaml --\nk: "+edge+"\n")
	}
	for _, change := range [][2]string{{"name: low", "name: high"}, {"path: low", "paths: low"}, {"path: low", "pth: low"}, {"version: 5", "version: 5\ndefaults: {datadir: data}"}} {
		archives = append(archives, strings.Replace(twoLevels, change[0], change[1], 1)+"-- data/high.yaml --\nk: 1\n")
	}
	compare(t, archives, func(string) []string { return []string{"k"} })
}
