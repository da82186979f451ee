package keyvalue

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		text     string
		freeForm bool
		want     string // key<value> for each argument, then (word) for the rest
	}{
		{`a=1  b="x y" c='' d=`, false, `a<1>b<x y>c<>d<>`},
		{`a={{ x | f("p q", k=1) }}/z b={% if c %}d{% endif %}`, false, `a<{{ x | f("p q", k=1) }}/z>b<{% if c %}d{% endif %}>`},
		{"a=1 \\\nb=2\nc=3\td=4", false, "a<1>b<2>c<3\td=4>"},
		{`a="x\n\"y\" \d\x41" b\=c =d`, false, "a<x\n\"y\" \\dA>(b\\=c)(=d)"},
		{`{{ k }}=v {{= k }}={{= a == b }} {{= f }}.yml`, false, `{{ k }}<v>{{= k }}<{{= a == b }}>({{= f }}.yml)`},
		{`make A=1 chdir={{ d }} "creates=x"`, true, `chdir<{{ d }}>(make)(A=1)("creates=x")`},
		{`a="open b=2`, false, `a<"open b=2>`},
	} {
		args, rest := Split(c.text, c.freeForm)
		var got strings.Builder
		for _, arg := range args {
			fmt.Fprintf(&got, "%s<%s>", arg.Key, arg.Value)
		}
		for _, span := range rest {
			fmt.Fprintf(&got, "(%s)", span.In(c.text))
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", c.text, &got, c.want)
		}
	}
}

func TestSpansHoldTheValues(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "é", "=", " ", "\n", "\t", "'", `"`, "{{", "}}", "{%", "%}"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		args, _ := Split(text, false)
		for _, arg := range args {
			if arg.KeySpan.In(text) != arg.Key || arg.ValueSpan.In(text) != arg.Value {
				t.Fatalf("%+v", arg)
			}
		}
	})
}
