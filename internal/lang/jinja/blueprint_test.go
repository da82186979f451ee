package jinja

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

func TestBuildsOfABlueprintAreIndependent(t *testing.T) {
	text := "base: &base {a: open, b: [1, open]}\nmerged: {<<: *base, a: 2}\nverbatim: !unsafe open\n"
	for i := range 2 * fewKeys {
		text += fmt.Sprintf("key%d: [%[1]d]\n", i)
	}
	documents, err := source.DecodeDocuments(text)
	if err != nil {
		t.Fatal(err)
	}
	isOpen := func(n *yaml.Node) bool { return n.Value == "open" }
	fill := func(n *yaml.Node) any { return Lazy(func() any { return strings.ToUpper(n.Value) }) }
	want, err := FromYAMLNode(documents[0], func(n *yaml.Node) (any, bool) { return fill(n), isOpen(n) })
	if err != nil {
		t.Fatal(err)
	}
	blueprint, err := NewBlueprint(documents[0], isOpen)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range []func(*Mapping){
		func(m *Mapping) { m.Set("new", 1) },
		func(m *Mapping) { m.Delete("base") },
		func(m *Mapping) {
			list, _ := m.Get("key3")
			list.(*List).Items[0] = "changed"
		},
	} {
		change(blueprint.Build(fill).(*Mapping))
		got := blueprint.Build(fill).(*Mapping)
		last, _ := got.Get("key20")
		if Repr(got) != Repr(want) || got.Has("new") || Repr(last) != "[20]" {
			t.Errorf("got %s with key20 %s, want %s", Repr(got), Repr(last), Repr(want))
		}
	}
}
