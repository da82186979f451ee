package source

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

func joined(most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(parts), 0, most),
		func(s []string) string { return strings.Join(s, "") },
	)
}

var replacements = joined(
	4,
	"a",
	"b",
	" ",
	" ",
	"\n",
	"\n",
	"\t",
	"'",
	`"`,
	`\`,
	": ",
	":",
	" #",
	"#",
	"-",
	"--- ",
	"...",
	"{{=x['a']}}",
	",",
	"?",
	"é",
	"😀",
	"1",
	"no",
	"~",
	"&",
	"!",
	"|",
	"<<",
	"\r",
	"\x00",
	"\u0085",
	"\u2028",
	"\ufeff",
)

// spelled draws a scalar in which each → stands for the indentation.
func spelled(t *rapid.T, inFlow bool) string {
	body := func(extra ...string) string {
		return joined(
			8,
			append(extra, "a", "b", "é", " ", "\t", "\n→", "\n→", "\n\n→", "\n→ ", "\n \n→", "\u2028→", "\u0085→")...).Draw(
			t,
			"body",
		)
	}
	styles := []string{"plain", "'", `"`, "|", ">", ">"}
	if inFlow {
		styles = styles[:3]
	}
	switch style := rapid.SampledFrom(styles).Draw(t, "style"); style {
	case "plain":
		return "p" + body("'", `"`, `\`, "x#", ":x") + "q"
	case "'":
		return "'" + body("''", `"`, `\`, "#", "\nc") + "'"
	case `"`:
		return `"` + body("'", `\"`, `\\`, `\n`, `\ `, `\x41`, `\U0001F600`, `\L`, "\\\n→", "\\\n\n→", "\nc", "\\\nc") + `"`
	default:
		header := rapid.SampledFrom([]string{"", "-", "+", "2", "2-", "+2", " # c", "- # c"}).Draw(t, "header")
		return style + header + rapid.SampledFrom([]string{"\n→", "\n→a", "\n\n→a"}).Draw(t, "first") + body("#", "'", ": ")
	}
}

func TestAnyEditOfAnyScalarReadsBack(t *testing.T) {
	surroundings := []struct {
		before, after string
		indent        int
		inFlow        bool
	}{
		{"k: ", "\nz: 1\n", 2, false},
		{"k: ", "", 2, false},
		{"\ufeffé😀: &a !!str ", "\n# c\nz: *a", 2, false},
		{"a: 'x\u2028 y'\n---\n- - k: ", "\n    z: 1\n...\n", 6, false},
		{"k: &m\n  &n j:\n  - ", "\n\n\n  - z\n", 4, false},
		{"? ", "\n: v\n", 2, false},
		{"--- ", "\n--- z\n", 2, false},
		{"k: {é: [x, ", ", y]} # c\n", 2, true},
		{"k: {j: !t ", "}", 1, true},
	}
	seeded.Check(t, 4000, func(t *rapid.T) {
		s := rapid.SampledFrom(surroundings).Draw(t, "surroundings")
		newline := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
		form := strings.NewReplacer("\n", newline, "→", strings.Repeat(" ", s.indent)).Replace
		before := form(s.before)
		after := form(s.after)
		y, err := ParseYAML(New("f.yaml", before+form(spelled(t, s.inFlow))+after))
		if err != nil {
			t.Skip("not YAML")
		}
		scalars := scalarsOf(y.Documents)
		index := slices.IndexFunc(scalars, func(n *yaml.Node) bool { return y.afterProperties(n) == len(before) })
		edits := drawEdits(t, scalars[index].Value)
		got := checkEdit(t, y, index, edits)
		// Blank lines after a block are its own.
		if !strings.HasPrefix(got, before) || !strings.HasSuffix(got, strings.TrimLeft(after, "\r\n")) {
			t.Fatalf("bytes outside the scalar changed: %q", got)
		}
	})
}

func TestAnyEditOfJSONReadsBack(t *testing.T) {
	bodies := joined(
		8,
		"a",
		" ",
		"é",
		"'",
		`\"`,
		`\\`,
		`\/`,
		`\n`,
		`\u00e9`,
		`\ud83d\ude00`,
		`\ud83d`,
		"\u2028",
		"\x7f",
		"\u0085",
	)
	seeded.Check(t, 4000, func(t *rapid.T) {
		const before, after = "[\r\n\t\"é\u2028\",\"", "\"\n]"
		y, err := ParseYAML(New("f", before+bodies.Draw(t, "body")+after))
		if err != nil {
			t.Fatal(err)
		}
		var old, edited []string
		if err := json.Unmarshal([]byte(y.File.Text), &old); err != nil {
			t.Fatal(err)
		}
		edits := drawEdits(t, old[1])
		want, _ := Apply(old[1], edits)
		got := checkEdit(t, y, 1, edits)
		if err := json.Unmarshal([]byte(got), &edited); err != nil || edited[1] != want {
			t.Fatalf("%q reads as %q, %v; want %q", got, edited, err, want)
		}
		if !strings.HasPrefix(got, before) || !strings.HasSuffix(got, after) {
			t.Fatalf("bytes outside the string changed: %q", got)
		}
	})
}

func drawEdits(t *rapid.T, value string) (edits []Edit) {
	count := 2 * rapid.IntRange(1, 3).Draw(t, "edits")
	cuts := rapid.SliceOfN(rapid.IntRange(0, len(value)), count, count).Draw(t, "cuts")
	slices.Sort(cuts)
	for cut := range slices.Chunk(cuts, 2) {
		edits = append(edits, Edit{runeStart(value, cut[0]), runeStart(value, cut[1]), replacements.Draw(t, "text")})
	}
	return edits
}

func runeStart(text string, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

func checkEdit(t *rapid.T, y *YAML, index int, edits []Edit) string {
	n := scalarsOf(y.Documents)[index]
	want, _ := Apply(n.Value, edits)
	got, err := y.Rewrite([]Change{{Scalar: n, Edits: edits}})
	if err != nil {
		spelling, _, _ := y.respell(n, edits, want, false)
		t.Fatalf("%q with %#v, spelled %q: %v", y.File.Text, edits, spelling.Text, err)
	}
	back, err := ParseYAML(New("f", got))
	if err != nil {
		t.Fatal(err)
	}
	edited := scalarsOf(back.Documents)[index]
	if edited.Value != want {
		t.Fatalf("%q reads as %q, want %q", got, edited.Value, want)
	}
	fitsBlock := strings.Trim(want, "\n") != "" && !strings.ContainsAny(want, "\r\x00\u0085\u2028\ufeff")
	if n.Style&blockStyles != 0 && fitsBlock && edited.Style != n.Style {
		t.Fatalf("%q is no longer a block", got)
	}
	return got
}

// FuzzRewrite holds that every scalar can be found and every value edited.
func FuzzRewrite(f *testing.F) {
	for _, seed := range []string{
		"a: b c\n  d\n", "- 'a''b\n\n c'", "k: \"a\\\n \\ b\\x41\"", "k: &a !t >+2\n   a\n  b\n\nz: *a", "? |-\r\n a\r\n: [b, {c: d}]",
		"\ufeff{\"a\":\t[\"\\ud83d\\ude00\\/\", 1]}", "--- |\n a\n...\n",
	} {
		f.Add(seed, uint8(1), uint8(1), uint8(2), "{{=a['b']}}\n ")
	}
	f.Fuzz(func(t *testing.T, text string, pick, start, size uint8, replacement string) {
		y, err := ParseYAML(New("f", text))
		if err != nil || !utf8.ValidString(replacement) {
			return
		}
		scalars := slices.DeleteFunc(scalarsOf(y.Documents), func(n *yaml.Node) bool { return n.Value == "" })
		if len(scalars) == 0 {
			return
		}
		n := scalars[int(pick)%len(scalars)]
		l, err := y.layout(n)
		if err != nil {
			t.Fatalf("%q in %q: %v", n.Value, text, err)
		}
		// The library takes a tab on the lines after a plain scalar, but not
		// after a quoted one, so there an edit that needs quotes is refused.
		next, _ := (&scanner{text: text}).blankLines(l.end)
		if l.style == 0 && strings.Contains(text[min(lineEnd(text, l.end), next):next], "\t") {
			return
		}
		from := min(int(start), len(n.Value))
		edit := Edit{runeStart(n.Value, from), runeStart(n.Value, min(from+int(size), len(n.Value))), replacement}
		// A key may be refused, for its length or for equalling another.
		if _, err := y.Rewrite([]Change{{Scalar: n, Edits: []Edit{edit}}}); err != nil && !inKey(y.Documents, n) {
			t.Fatalf("%#v of %q in %q: %v", edit, n.Value, text, err)
		}
	})
}

func inKey(nodes []*yaml.Node, scalar *yaml.Node) bool {
	return slices.ContainsFunc(nodes, func(n *yaml.Node) bool {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if slices.Contains(scalarsOf([]*yaml.Node{Resolve(n.Content[i])}), scalar) {
				return true
			}
		}
		return inKey(n.Content, scalar)
	})
}
