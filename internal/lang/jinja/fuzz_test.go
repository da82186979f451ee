package jinja

import (
	"strings"
	"testing"
)

// readers are the filters that parse a language of their own, each with a text that it accepts.
var readers = []struct{ expression, seed string }{
	{`to_yaml(from_yaml(text))`, "a: &a [1, 0x1F, 1:30, .inf, 2024-01-02, ~, 'b']\nc: {<<: {d: *a}}"},
	{`to_json(from_json(text))`, `{"a": [1.5e3, null, "\ud83d\ude00"]}`},
	{`regex_search("ab", text)`, `(?i)(?P<n>[a-c\d]{1,2})(?(n)\b|x)\Z`},
	{`regex_replace("ab", "(?P<n>a)(b)", text)`, `\g<n>\2\n`},
	{`text % tuple("a", 2.5)`, "%-3s %+05.1f %%"},
	{`text.format("a", 2.5)`, "{0!r:>4} {1:+,.2f} {{"},
	{`version(text, "1.0.0", "<", named({version_type: "semver"}))`, "1.0.0-rc.1+b"},
	{`version(text, "1.0", "<", named({version_type: "pep440"}))`, "1!1.0a1.post2.dev3+b"},
	{`version(text, "1.0", "<")`, "1.0b"},
	{`urlsplit(text)`, "https://a:b@[::1]:80/c?d=%41#e"},
	{`human_to_bytes(text)`, "1.5 GB"},
	{`[int(text, 0, 0), float(text)]`, "0x_1f"},
	{`b64decode(text)`, "YQ=="},
}

// FuzzReaders holds that a text gives a value or a worded error. A run turns panics into errors, so it looks for Go's
// own words.
func FuzzReaders(f *testing.F) {
	var programs []*Program
	for i, reader := range readers {
		program, err := Compile(reader.expression)
		if err == nil {
			_, err = program.Run(textVariable(reader.seed), nil)
		}
		if err != nil {
			f.Fatalf("%s: %v", reader.expression, err)
		}
		programs = append(programs, program)
		f.Add(uint8(i), reader.seed)
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		i := int(pick) % len(programs)
		if _, err := programs[i].Run(textVariable(text), nil); err != nil && !strings.Contains(text, "runtime") &&
			(strings.Contains(err.Error(), "runtime error") || strings.Contains(err.Error(), "interface conversion")) {
			t.Fatalf("%s with %q: %v", readers[i].expression, text, err)
		}
	})
}

type textVariable string

func (v textVariable) Lookup(name string) (any, bool) { return string(v), name == "text" }
