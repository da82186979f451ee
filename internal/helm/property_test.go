package helm

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/internal/source"
)

func joined(parts ...string) *rapid.Generator[string] {
	return rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(parts), 0, 12),
		func(chosen []string) string { return strings.Join(chosen, "") },
	)
}

func execute(text string) (string, error) {
	parsed, err := template.New("").Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, nil)
	return out.String(), err
}

var constantTemplates = joined(
	"a",
	" ",
	"\n",
	"\r\n",
	"}}",
	"é",
	`{{ "{{" }}`,
	`{{- " {{item}} " -}}`,
	"{{`{{item}}\r\n\"`}}",
	`{{ "\x7b\u00e9\n" }}`,
	`{{/* }} */}}`,
	`{{- /* " */ -}}`,
	`{{ printf "%%{{item}}%s%q" "{{item}}" "\"" }}`,
	`{{ print "{{" "item" ("}}") }}`,
	`{{ "{{item}}" | printf "%v" }}`,
	`{{ "{{" }}item{{ "}}" }}`,
	`{{ "" }}`,
)

func TestOutputAndEditsAgreeWithGo(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		text := constantTemplates.Draw(t, "template")
		want, err := execute(text)
		parsed, ours := Parse(source.New("t", text))
		if err != nil || ours != nil || parsed.output != want {
			t.Fatalf("Go gives %q, %v; we give %+v, %v", want, err, parsed, ours)
		}
		at := strings.LastIndex(want, "{{item}}")
		if at < 0 {
			return
		}
		r := Replacement{
			Span: ast.Span{Start: at, End: at + len("{{item}}")},
			text: rapid.SampledFrom([]string{"{{=item}}", "@(item)", "{{=item % \"`\\\"}}"}).Draw(t, "new"),
		}
		if !parsed.canWrite(r) {
			t.Fatal("a tag that is all escapes cannot be written")
		}
		edited, err := parsed.Rewrite([]Replacement{r})
		if got, failed := execute(edited); err != nil || failed != nil || got != want[:r.Start]+r.text+want[r.End:] {
			t.Fatalf("%q prints %q: %v", edited, got, errors.Join(err, failed))
		}
	})
}

func TestAnyTextIsReadOrRefusedWithItsLine(t *testing.T) {
	fragments := joined(
		"{{",
		"}}",
		"{{-",
		"-}}",
		" ",
		"\n",
		"  ",
		"- ",
		"a: ",
		`"`,
		"`",
		"'",
		"/*",
		"*/",
		"item",
		"|",
		"{{ if .a }}",
		"{{ else }}",
		"{{ end }}",
		"{{ .a }}",
		"{{ .a | nindent 2 }}",
		`{{ template "a" }}`,
		`{{ define "a" }}`,
		`{{ "{{item}}" }}`,
		`{{ printf "%" }}`,
		`{{ "" | quote }}`,
		"when: ",
		"{{ range .a }}",
	)
	seeded.Check(t, 5000, func(t *rapid.T) {
		text := "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  " + fragments.Draw(t, "text")
		parsed, err := Parse(source.New("t", text))
		if err != nil {
			if source.Placed(err).Line == 0 {
				t.Fatalf("no line in %v", err)
			}
			return
		}
		for _, uses := range parsed.Uses() {
			use := uses[0]
			at := use.In.Source(use.Scalar, ast.Span{End: len(use.Scalar.Value)})
			if at.Start > at.End || at.End > len(text) {
				t.Fatalf("%q is placed at %v", use.Scalar.Value, at)
			}
			use.In.Varies(use.Scalar)
		}
		for _, tag := range parsed.Tags() {
			if text[tag.At] != '{' {
				t.Fatalf("%q is placed at %d", tag.Text, tag.At)
			}
		}
	})
}

func TestDelimitedTagEndsAfterItsExpression(t *testing.T) {
	seeded.Check(t, 500, func(t *rapid.T) {
		d := rapid.SampledFrom([]Delims{{"@(", ")"}, {"[[", "]]"}, {"${", "}"}, {"<<", ">>"}}).Draw(t, "delims")
		body := strconv.Quote(joined(d.Open, d.Close, `"`, "'", `\`).Draw(t, "string"))
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom([]string{"f(_)", "a[b[_]]", "{k: _}", "_ /* ')]} */"}), 0, 4).Draw(t, "wrappers") {
			body = strings.Replace(wrapper, "_", body, 1)
		}
		tags, err := d.Tags("a" + d.Open + body + d.Close + d.Close)
		if err != nil || len(tags) != 1 || tags[0].Body != body {
			t.Fatalf("%s gives %v, %v", body, tags, err)
		}
	})
}
