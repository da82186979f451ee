package secret

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// entries are those of a mapping, each with a % for a number that keeps their names apart.
var entries = []string{
	"port%: 80\n",
	"x%_password: zebra # or giraffe\n",
	"x%_password:\n  zebra\n  {{ 1 }} giraffe\n",
	"x%_password: |\n  zebra\n\n  # giraffe\n  {{ other }}\n\n",
	"x%_password: \"zebra\n  giraffe\"\n",
	"x%_password: !!str\n\n  zebra\n",
	"x%_password:\n",
	"# x%_password: zebra\n",
	"url%: postgres://app:zebra@db/x\n",
	"plain%: &anchor% zebra\nmiddle%: 1\nx%_password: *anchor%\n",
	"plain%: &anchor%\n  user: zebra\n  list: [a,\n    b]\nx%_secrets:\n  <<: *anchor%\n",
	"environment%:\n  - name: DB_PASSWORD\n    other: 1\n    value: zebra\n",
	"users%: [{name: a, password: zebra},\n  {name: b, password: giraffe}]\n",
	"? x%_password\n: zebra\n",
	"command%: >\n  mysql\n  --password=zebra\n",
	"text%: \"a\u2028b\"\n",
	"---\n",
}

func TestShownLinesAreMaskedAsInTheWholeFile(t *testing.T) {
	names := NewNames(nil)
	masked := 0
	seeded.Check(t, 2_000, func(t *rapid.T) {
		var whole strings.Builder
		for i, entry := range rapid.SliceOfN(rapid.SampledFrom(entries), 1, 5).Draw(t, "entries") {
			whole.WriteString(strings.ReplaceAll(entry, "%", strconv.Itoa(i)))
		}
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		text := strings.ReplaceAll(whole.String(), "\n", lineEnd)
		f := varfile.NewFile(source.New("vars.yml", text), "vars.yml")
		all := names.PublicLayoutOn(f, nil)
		for line := 1; f.LineStart(line) < len(text); line++ {
			span := ast.Span{Start: f.LineStart(line), End: f.LineStart(line) + len(f.Line(line))}
			some := names.PublicLayoutOn(f, Lines{line})
			want := all.Values.Mask(text, span) + all.Constants.Mask(text, span)
			if got := some.Values.Mask(text, span) + some.Constants.Mask(text, span); got != want {
				t.Fatalf("line %d of %q is %q, want %q", line, text, got, want)
			}
			masked += len(all.Values.Within(span))
		}
	})
	if masked == 0 {
		t.Error("no line had a secret")
	}
}
