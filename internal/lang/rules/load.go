package rules

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/gosource"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

var parsers = map[check.Dialect]func(string) (ast.Node, error){
	check.Expr:      expr.Parse,
	check.Pongo2:    jinja.ParsePongo2,
	check.Govaluate: legacy.ParseGovaluate,
	check.Casbin:    legacy.ParseCasbin,
}

// Load supplies the expressions of the files that stand alone: rules in YAML and JSON, and Go source. It also reports
// those of the files that cannot be read.
func Load(s *check.Session) error {
	for _, in := range s.Workspace.Inputs {
		s.UseSettings(filepath.Dir(in.File.Abs), in.Settings)
	}
	for _, in := range s.Standalone() {
		s.Own(in.File.Abs)
		switch {
		case in.Malformed:
			s.AddMalformed(in.File, in.Err)
		case in.Err != nil:
			s.Errors = append(s.Errors, in.Err)
		case workspace.IsGo(in.Path):
			addGo(s, in)
		}
		for _, placed := range in.Placed() {
			value := check.Snippet{
				File:     in.File,
				Scalar:   placed.Scalar,
				Value:    placed.Scalar.Value,
				ReadOnly: placed.Shared || len(placed.Dialects) > 1,
			}
			ParseRule(value, check.Dialect(placed.Dialects[0]), s.AddParsed)
		}
	}
	return nil
}

// ParseRule hands on each expression of a value that the settings name, which may have been migrated.
func ParseRule(t check.Snippet, written check.Dialect, add func(check.Expression, error)) {
	if strings.HasSuffix(strings.TrimSpace(t.Value), workspace.MigratedMark) {
		written = check.Expr
	}
	if written == check.Pongo2 && pongo2.IsTemplate(t.Value) {
		parsePongo2Template(t, add)
		return
	}
	root, err := parsers[written](t.Value)
	if err != nil {
		if migrated, other := expr.Parse(t.Value); other == nil {
			root = migrated
			written = check.Expr
			err = nil
		}
	}
	add(check.Expression{Snippet: t, Root: root, Dialect: written}, err)
}

func parsePongo2Template(t check.Snippet, add func(check.Expression, error)) {
	tags, err := pongo2.Tags(t.Value)
	if err != nil {
		add(check.Expression{Snippet: t, Dialect: check.Pongo2}, err)
	}
	for _, tag := range tags {
		written := check.Pongo2
		if tag.Translated {
			written = check.Expr
		}
		for _, span := range tag.Expressions {
			part := t
			part.Value = span.In(t.Value)
			part.Shift += span.Start
			root, err := parsers[written](part.Value)
			add(check.Expression{Snippet: part, Root: root, Dialect: written}, err)
		}
	}
}

func addGo(s *check.Session, in *workspace.Input) {
	literals, _ := gosource.Literals(in.File.File) // Go's own tools report what does not parse
	for _, literal := range literals {
		// Only in a literal without escapes are the expression's offsets those of the file.
		if start := literal.Offset + len(`"`); strings.HasPrefix(in.File.Text[start:], literal.Text) {
			written := check.Govaluate
			if literal.Casbin {
				written = check.Casbin
			}
			root, err := parsers[written](literal.Text)
			snippet := check.Snippet{File: in.File, Value: literal.Text, Shift: start}
			s.AddParsed(check.Expression{Snippet: snippet, Root: root, Dialect: written}, err)
		}
	}
}
