package scoped_test

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func TestJinjaHabitsAreErrorsWithTheExprForm(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"{{= Play.a // Play.b }}", "write floordiv(Play.a, Play.b)"},
		{"{{= (a // 2) + 1 }}", "write floordiv(a, 2) + 1"},
		{"{{= a // b && c }}", "write floordiv(a, b)"},
		{"{%= if a // 2 > 1 %}x{% endif %}", "write floordiv(a, 2) > 1"},
		{"{{= [a // 2\n, b] }}", "write [floordiv(a, 2), b]"},
		{"{{= a ~ ':' ~ b }}", "write str(a) + ':' + str(b)"},
		{"{{= a is defined }}", "write defined(a)"},
		{"{{-= a is not defined -}}", "write !defined(a)"},
		{"{{= a if b else c }}", "write b ? a : c"},
		{"{{= a | length }}", "write len(a)"},
		{"{{= {'k': {'l': a | length}} }}", "write {k: {l: len(a)} }"},
		{"{{= a | map(attribute='b') }}", "write a | map(.b)"},
		{"{%= for x in a | dict2items %}{% endfor %}", "write dict2items(a)"},
		{"{%= set x = a ~ b %}", "write str(a) + str(b)"},
		{"{{= a is defined && b }}", "as in defined(x)"},
		{"{{= a | len() ~ b }}", "as in str(a) + str(b)"},
		{"{{= a if b == nil else c }}", "as b ? a : c"},
		{"{{= !a || b | bool }}", "as in x | lower()"},
		{"{{= a + b | int() }}", "write a + int(b), or (a + b) | int()"},
		{"{{= a && b == c | default(1) }}", "write a && b == default(c, 1), or"},
		{"{{= a | int() + b | int() }}", "write (a | int()) + int(b), or"},
		{"{{= 1 < a < b | int() }}", "write 1 < a < int(b), or"},
		{"{{= not a | bool() }}", "write !bool(a), or (!a) | bool()"},
		{"{{= !a | bool() }}", "write !bool(a)"},
		{"{{= a ?? b | lower() }}", "write a ?? lower(b), or (a ?? b) | lower()"},
		{"{{= not a in b }}", "write !(a in b), or (!a) in b"},
		{"{{= c and not a + 1 == b }}", "write !(a + 1 == b)"},
		{"{{= not 1 < a < 3 }}", "write !(1 < a < 3)"},
		{"{{= a == b == c }}", "write a == b && b == c, or (a == b) == c"},
		{"{{= default(a, None) }}", "write nil"},
		{"{{= a == True }}", "write true"},
		{"{{= a /* why */ }}", "write {# … #}"},
		{"{{= a // the port\n}}", "write {# … #}"},
	} {
		_, err := scoped.Parse(c.text, jinja.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want an error with %q", c.text, err, c.want)
		}
	}
}

func TestExprThatJinjaReadsAlikeIsAccepted(t *testing.T) {
	for _, text := range []string{
		"{{= 'https://' + a }} {{ a // b }} // {{= b }}",
		"{{= (a + b) | int() }}",
		"{{= a | int() + 1 }}",
		"{{= c ? a : b | int() }}",
		"{{= -a | abs() }}",
		"{{= !defined(a) | ternary(1, 2) }}",
		"{{= not a and not (b == c) or d not in e }}",
		"{{= 1 < a <= 3 }}",
		"{{= none(a, # > 1) && a.None }}",
		"{{= [a, // first\n b // the second\n] }}",
		"{{= a /* why */ + b }}",
	} {
		if _, err := scoped.Parse(text, jinja.Options{}); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestErrorsOfJinjaTagsGetNoExprForm(t *testing.T) {
	const text = "{{= a }} {{ b ~ }}"
	_, want := jinja.ParseTemplate(text, jinja.Options{})
	if _, err := scoped.Parse(text, jinja.Options{}); err == nil || err.Error() != want.Error() {
		t.Errorf("got %v, want %v", err, want)
	}
}
