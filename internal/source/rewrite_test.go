package source

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

func parse(t testing.TB, text string) *YAML {
	t.Helper()
	y, err := ParseYAML(New("f.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	return y
}

func scalarsOf(nodes []*yaml.Node) (scalars []*yaml.Node) {
	for _, n := range nodes {
		if n.Kind == yaml.ScalarNode {
			scalars = append(scalars, n)
		}
		scalars = append(scalars, scalarsOf(n.Content)...)
	}
	return scalars
}

// replacing changes the first old in every scalar that has one.
func replacing(y *YAML, old, text string) (changes []Change) {
	for _, n := range scalarsOf(y.Documents) {
		if i := strings.Index(n.Value, old); i >= 0 {
			changes = append(changes, Change{Scalar: n, Edits: []Edit{{i, i + len(old), text}}})
		}
	}
	return changes
}

func TestRewrite(t *testing.T) {
	for _, c := range []struct{ name, in, old, text, want string }{
		{"plain stays plain", "k: run {{a-b}} # c\n", "{{a-b}}", "{{=x['a-b']}}", "k: run {{=x['a-b']}} # c\n"},
		{"plain gains a brace", "k: X == heads\n", "X == heads", "{{= x == 'heads' }}", "k: \"{{= x == 'heads' }}\"\n"},
		{"plain gains a colon", "k: a X\n", "X", `b ? "c" : d`, "k: 'a b ? \"c\" : d'\n"},
		{"plain gains a comment", "k: a X\n", "X", "#b", "k: \"a #b\"\n"},
		{"plain gains a newline", "k: a X\n", "X", "b\nc", `k: "a b\nc"` + "\n"},
		{"plain in flow", "[X, b]", "X", "x[0]", `["x[0]", b]`},
		{"boolean in 1.1", "k: X", "X", "off", `k: "off"`},
		{"base 60 in 1.1", "k: X", "X", "1:30", `k: "1:30"`},
		{"number", "k: X", "X", "1e3", `k: "1e3"`},
		{"null", "k: X", "X", "", `k: ""`},
		{"number stays a number", "k: 12", "2", "3", "k: 13"},
		{"multi-line plain", "k: X b\n  c\n\n  d\n", "X", "*", "k: \"* b\n  c\n\n  d\"\n"},
		{"single gains apostrophes", "k: 'it''s X\n  b'", "X", "a['b']", "k: \"it's a['b']\n  b\""},
		{"single keeps a tab", "k: 'X\tb'", "X", "'", "k: \"'\tb\""},
		{"single with quotes", `k: 'say "X"'`, "X", "a['b']", `k: 'say "a[''b'']"'`},
		{"single with a backslash", `k: '\d X'`, "X", "a['b']", `k: '\d a[''b'']'`},
		{"double gains quotes", `k: "X b"`, "X", `a["b"]`, `k: 'a["b"] b'`},
		{"double with apostrophes", `k: "'X'"`, "X", `"`, `k: "'\"'"`},
		{"double keeps escapes", `k: "\u00e9X\x41\n"`, "X", `"`, `k: "\u00e9\"\x41\n"`},
		{"escaped line break", "k: \"a\\\n  \\ X\\\n  b\"", "X", "c", "k: \"a\\\n  \\ c\\\n  b\""},
		{"blank after an escaped break", "k: \"a\\\n  X\"", "X", " b", "k: \"a\\\n  \\ b\""},
		{"blank before a fold", "k: 'X\n  b'", "X", "a ", "k: 'a  b'"},
		{"literal", "k: | # c\n  a X\n\n  b\n\nz: 1\n", "X", "'\"\n#", "k: | # c\n  a '\"\n  #\n\n  b\n\nz: 1\n"},
		{"literal gains a blank", "- k: |-\n      X\n", "X", " a", "- k: |4-\n       a\n"},
		{"indentation indicator", "k: |-2\n    a\n  X\n", "X", "b", "k: |-2\n    a\n  b\n"},
		{"literal loses its newline", "k: |\n  X\nz: 1", "X\n", "a", "k: |-\n  a\nz: 1"},
		{"literal gains newlines", "k: |\n  X\nz: 1", "X", "a\n", "k: |+\n  a\n\nz: 1"},
		{"no block holds it", "k: | # c\n  X\nz: 1", "X", "\x01", "k: \"\\u0001\\n\" # c\nz: 1"},
		{"folded", "k: >\n  a X\n  b\n", "X", "c\nd", "k: >\n  a c\n\n  d\n  b\n"},
		{
			"a whole condition keeps its lines", "k: >-\n  {{a}} == x &&\n  {{b}} == y\n",
			"{{a}} == x && {{b}} == y", "{{= trim(a) == 'x' && trim(b) == 'y' }}",
			"k: >-\n  {{= trim(a) == 'x' &&\n  trim(b) == 'y' }}\n",
		},
		{
			"leading operators keep their lines", "k: '{{a}}==x\n  || {{b}}==y'",
			"{{a}}==x || {{b}}==y", "{{= a == 'x' || b == 'y' }}", "k: \"{{= a == 'x'\n  || b == 'y' }}\"",
		},
		{"CRLF", "k: |\r\n  X\r\n", "X", "a\nb", "k: |\r\n  a\r\n  b\r\n"},
		{"BOM and non-ASCII", "\ufeffé😀: X", "X", "a", "\ufeffé😀: a"},
		{"after LS and NEL", "a: 'b\u2028 c\u0085 d'\nk: X", "X", "e", "a: 'b\u2028 c\u0085 d'\nk: e"},
		{"anchor and tag", "k: &a !!str # c\n  X\nz: *a", "X", "{", "k: &a !!str # c\n  \"{\"\nz: *a"},
		{"key", "&a X: 1", "X", "a: b", `&a "a: b": 1`},
		{"documents", "X\n...\n---\n---\n- X\n", "X", "a", "a\n...\n---\n---\n- a\n"},
		{"JSON", "{\n\t\"k\": \"\\/\\ud83d\\ude00X\"\n}", "X", "\"\n", "{\n\t\"k\": \"\\/\\ud83d\\ude00\\\"\\n\"\n}"},
		{"JSON keeps its quotes", `["X"]`, "X", `"`, `["\""]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			y := parse(t, c.in)
			if got, err := y.Rewrite(replacing(y, c.old, c.text)); got != c.want || err != nil {
				t.Errorf("got  %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestRewriteJoinsChangesThroughAliases(t *testing.T) {
	y := parse(t, "[&a abc, *a]")
	items := y.Documents[0].Content
	got, err := y.Rewrite(
		[]Change{{Scalar: items[1], Edits: []Edit{{2, 3, "z"}}}, {Scalar: items[0], Edits: []Edit{{0, 1, "x"}}}},
	)
	if want := "[&a xbz, *a]"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestRewriteRefuses(t *testing.T) {
	y := parse(t, "a: é\nb:\n")
	root := y.Documents[0]
	for want, change := range map[string]Change{
		"overlap":            {Scalar: root.Content[1], Edits: []Edit{{0, 2, "x"}, {0, 2, "y"}}},
		"splits a character": {Scalar: root.Content[1], Edits: []Edit{{0, 1, "x"}}},
		"outside a text":     {Scalar: root.Content[1], Edits: []Edit{{0, 3, "x"}}},
		"has no text":        {Scalar: root.Content[3], Edits: []Edit{{0, 0, "x"}}},
		"not a scalar":       {Scalar: root, Edits: []Edit{{0, 0, "x"}}},
		"as intended":        {Scalar: root.Content[0], Edits: []Edit{{0, 1, "b"}}},
		"would not parse":    {Scalar: root.Content[0], Edits: []Edit{{0, 1, strings.Repeat("k", 2000)}}},
	} {
		if _, err := y.Rewrite([]Change{change}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestVerifyCatchesStrayChanges(t *testing.T) {
	y := parse(t, "a: &x 1\nb: [c]\n")
	for _, text := range []string{
		"a: &x 2\nb: [c]\n", "a: &y 1\nb: [c]\n", "a: &x '1'\nb: [c]\n", "a: &x 1\nb: [c, d]\n",
		"a: &x 1\nb: !t [c]\n", "a: &x 1\nb: [c]\n---\n", "a: [",
	} {
		if _, err := y.verify(text, nil); err == nil {
			t.Errorf("%q passed", text)
		}
	}
}
