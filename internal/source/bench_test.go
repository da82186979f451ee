package source

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkGrowth edits every item of a file. Ten times the items should take
// ten times as long.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct{ name, head, item, tail string }{
		{"one-line-json", "[", `{"name":"é","value":"say {{a-b}} to all of them"},`, "0]"},
		{"yaml", "", "- name: é\n  value: 'say {{a-b}} to all of them'\n", ""},
		{"one-block", "k: |\n", "  say {{a-b}} to all of them\n", ""},
	} {
		for _, items := range []int{20_000, 200_000} {
			text := shape.head + strings.Repeat(shape.item, items) + shape.tail
			b.Run(fmt.Sprint(shape.name, "/", items), func(b *testing.B) {
				for b.Loop() {
					editEveryTag(b, parse(b, text))
				}
			})
		}
	}
}

func editEveryTag(b *testing.B, y *YAML) {
	const tag = "{{a-b}}"
	var changes []Change
	for _, n := range scalarsOf(y.Documents) {
		for i := range n.Value {
			if strings.HasPrefix(n.Value[i:], tag) {
				y.File.Position(y.Offset(n, i))
				changes = append(changes, Change{Scalar: n, Edits: []Edit{{i, i + len(tag), "{{=x['a-b']}}"}}})
			}
		}
	}
	text, err := y.Rewrite(changes)
	must(b, err)
	y.File.Diff(text)
}
