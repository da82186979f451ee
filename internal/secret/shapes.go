package secret

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A shape is a form that only a secret has. The first group of its pattern is the secret part.
type shape struct {
	// A text without any of the signs, in lower case, cannot match. Looking for them is far cheaper than the pattern.
	signs   []string
	pattern func() *regexp.Regexp
}

// shapes holds all of them, those of [textShapes] first.
var shapes = slices.Concat(textShapes, lineShapes)

// textShapes may span lines, or must be all of a text.
var textShapes = []shape{
	// A private key in PEM, OpenSSH or PGP armour, also if its end is cut off.
	{[]string{"private key"}, lazy.Regexp(
		`(?s)-BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-+\s*(\S.*?)\s*(?:-+END [A-Z0-9 ]*PRIVATE KEY|\z)`)},
	{[]string{"putty-user-key-file"}, lazy.Regexp(`(?s)Private-Lines: \d+\s+(\S.*?)\s*(?:Private-MAC|\z)`)},
	// The password of a URL. People leave @ and / in it unescaped, but host:8080/a@b has none.
	{[]string{"@"}, lazy.Regexp(`://(?:\{\{[^{}]*\}\}|[^\s/:@"'\[])*:((?:\d*[^\s\d/"'{][^\s"']*|\d+))@`)},
	// The value of an HTTP request's header.
	{[]string{"bearer"}, lazy.Regexp(`^bearer[ \t]+([\w.~+/=-]+)\s*$`)},
	{[]string{"basic "}, lazy.Regexp(`^Basic ([A-Za-z0-9+/]{6,}[A-Z0-9][A-Za-z0-9+/]*={0,2})$`)},
}

// lineShapes lie within a line, so only the lines with their signs are searched.
var lineShapes = []shape{
	// A secret in the query of a URL.
	{[]string{"://"}, lazy.Regexp(
		`(?i)://[^\s"']*?[?&;](?:password|passwd|pwd|(?:access_|private_)?token|secret|api_?key|sig)=([^\s&;"']+)`)},
	// Webhooks, whose path is all that a caller needs.
	{[]string{"hook"}, lazy.Regexp(`(?i)(?:hooks\.slack\.com/(?:services|workflows|triggers)|` +
		`discord(?:app)?\.com/api(?:/v\d+)?/webhooks|\.office(?:365)?\.com/webhook\w*|hooks\.zapier\.com/hooks)/([^\s"']+)`)},
	{[]string{"hook"}, lazy.Regexp(`://[^\s"']+/(?:web)?hooks?/([A-Za-z0-9]{20,}[^\s"']*)`)},
	// The credentials of an HTTP request.
	{[]string{"bearer"}, lazy.Regexp(`\b(?:Bearer|BEARER)[ \t]+([\w.~+/=-]+)`)},
	{
		[]string{"authorization"},
		lazy.Regexp(`(?i)authorization["']?[:=][ \t]*["']?(?:basic|bearer|token)[ \t]+([\w.~+/=-]+)`),
	},
	{[]string{"curl "}, lazy.Regexp(`\bcurl (?:[^\n|;]* )?(?:-u|--user)[ =]?["']?[^\s:"']+:([^\s"']+)`)},
	// Passwords in SQL, and in the settings of Redis and OpenLDAP, whose names do not tell.
	{[]string{"identified "}, lazy.Regexp(`(?i)\bidentified (?:with \w+ )?by '([^'\n]+)'`)},
	{[]string{"password '"}, lazy.Regexp(`(?i)\b(?:create|alter) (?:user|role) [^\n;]*\bpassword '([^'\n]+)'`)},
	{
		[]string{"requirepass", "masterauth", "bindpw", "rootpw"},
		lazy.Regexp(`(?m)^[ \t]*(?:requirepass|masterauth|bindpw|rootpw)[ \t]+["']?([^\s"'{-][^\r\n"']*)`),
	},
	// Tokens with a prefix that their issuer chose so that they can be found.
	{
		[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		lazy.Regexp(`\b((?:gh[pousr]|github_pat)_\w{20,})`),
	},
	{[]string{"glpat-", "glrt-", "gldt-", "glptt-"}, lazy.Regexp(`\b(gl(?:pat|rt|dt|ptt)-[\w.-]{16,})`)},
	{[]string{"xox", "xapp-"}, lazy.Regexp(`\b((?:xox[abeprs]|xapp)-[\w-]{10,})`)},
	{[]string{"akia", "asia"}, lazy.Regexp(`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`)},
	{[]string{"aiza"}, lazy.Regexp(`\b(AIza[\w-]{35})`)},
	{[]string{"k_live_", "k_test_"}, lazy.Regexp(`\b([sr]k_(?:live|test)_\w{16,})`)},
	{[]string{"sk-"}, lazy.Regexp(`\b(sk-(?:(?:proj|ant)-[\w-]{20,}|[A-Za-z0-9]{32,}))`)},
	{[]string{"npm_", "pypi-", "dop_v1_"}, lazy.Regexp(`\b(npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{20,}|dop_v1_[0-9a-f]{64})`)},
	{[]string{"hvs.", "sg."}, lazy.Regexp(`\b(hvs\.[\w-]{24,}|SG\.[\w-]{20,}\.[\w-]{20,})`)},
	{[]string{"age-secret-key-1"}, lazy.Regexp(`(AGE-SECRET-KEY-1[A-Z0-9]+)`)},
	// A JSON web token, and a password's hash as crypt writes it.
	{[]string{"eyj"}, lazy.Regexp(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*)`)},
	{[]string{"$"}, lazy.Regexp(`(\$(?:[156y]|2[abxy]|apr1|argon2id?)\$[\w./=,+$]{20,})`)},
}

// placeholder matches what only names a secret, such as {{ pin }}, %{lookup("pin")} or $PIN.
var placeholder = lazy.Regexp(`^(?:\{\{[^{}]*(?:\}\})?|%\{[^{}]*\}?|\$\{\w+\}|\$[A-Z_]+)$`)

type sign struct {
	text  string
	shape int
}

// A signTable finds the signs that may start at a place in a text.
type signTable struct {
	byInitial [256][]sign
	// starts tells whether any sign starts with two bytes. Few pairs do.
	starts [256][256]bool
}

var signs = sync.OnceValue(func() *signTable {
	table := &signTable{}
	for i, s := range shapes {
		for _, text := range s.signs {
			table.byInitial[text[0]] = append(table.byInitial[text[0]], sign{text, i})
			for second := range 256 {
				if len(text) == 1 || text[1] == byte(second) {
					table.starts[text[0]][second] = true
				}
			}
		}
	}
	return table
})

// signedShapes has a bit for each shape of which a text has a sign. There are fewer than 64 shapes.
func signedShapes(text string) (signed uint64) {
	table := signs()
	lower := strings.ToLower(text)
	for at := range len(lower) {
		if at+1 < len(lower) && !table.starts[lower[at]][lower[at+1]] {
			continue
		}
		for _, s := range table.byInitial[lower[at]] {
			if strings.HasPrefix(lower[at:], s.text) {
				signed |= 1 << s.shape
			}
		}
	}
	return signed
}

// shapeSpans lists, in order, the parts of a text that are secrets by their shape.
func shapeSpans(text string) []ast.Span {
	ofText := uint64(1)<<len(textShapes) - 1
	var spans []ast.Span
	var signedAnywhere uint64
	offset := 0
	for line := range strings.Lines(text) {
		signed := signedShapes(line)
		spans = appendMatches(spans, signed&^ofText, line, offset)
		signedAnywhere |= signed
		offset += len(line)
	}
	return joined(appendMatches(spans, signedAnywhere&ofText, text, 0))
}

// appendMatches searches a text, which starts at an offset, for the shapes whose bits are set.
func appendMatches(spans []ast.Span, signed uint64, text string, offset int) []ast.Span {
	for ; signed != 0; signed &= signed - 1 {
		for _, match := range shapes[bits.TrailingZeros64(signed)].pattern().FindAllStringSubmatchIndex(text, -1) {
			if part := text[match[2]:match[3]]; part != Masked && !placeholder().MatchString(part) {
				spans = append(spans, ast.Span{Start: offset + match[2], End: offset + match[3]})
			}
		}
	}
	return spans
}

// Shaped reports whether any part of a text has the shape of a secret.
func Shaped(text string) bool { return len(shapeSpans(text)) > 0 }

// MaskShapes masks just those parts: postgres://app:abc@db becomes postgres://app:(masked)@db.
func MaskShapes(text string) string { return masking(text, shapeSpans(text)) }

// joined sorts spans, drops the empty ones, and makes one of those that touch.
func joined(spans []ast.Span) []ast.Span {
	slices.SortFunc(spans, func(a, b ast.Span) int { return a.Start - b.Start })
	var result []ast.Span
	for _, span := range spans {
		switch last := len(result) - 1; {
		case span.Start >= span.End:
		case last >= 0 && span.Start <= result[last].End:
			result[last].End = max(result[last].End, span.End)
		default:
			result = append(result, span)
		}
	}
	return result
}

// masking replaces some spans of a text, which are in order and apart.
func masking(text string, spans []ast.Span) string {
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(Masked)
		done = span.End
	}
	return out.String() + text[done:]
}
