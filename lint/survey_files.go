package lint

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/gosource"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// A dialect is a language of expressions.
type dialect string

const (
	inJinja     dialect = "Jinja"
	inExpr      dialect = "expr"
	inPongo2    dialect = "pongo2"
	inGovaluate dialect = "govaluate"
	inCasbin    dialect = "govaluate-casbin"
)

var parsers = map[dialect]func(string) (ast.Node, error){
	inExpr: expr.Parse, inPongo2: jinja.ParsePongo2, inGovaluate: legacy.ParseGovaluate, inCasbin: legacy.ParseCasbin,
}

// An expression is a tree whose spans are in a text.
type expression struct {
	text
	root    ast.Node
	dialect dialect
}

// addInputs adds the files that stand alone: workflows, rules in YAML and JSON, and Go source.
func (s *survey) addInputs(inputs []*workspace.Input) error {
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(in *workspace.Input) bool {
		s.settings[filepath.Dir(in.File.Abs)] = in.Settings
		return len(in.Places) == 0 &&
			slices.ContainsFunc(s.projects, func(p *ansibleProject) bool { return p.Knows(in.Path) })
	})
	context, err := s.workflowsAround(inputs)
	workspace.Link(slices.Concat(inputs, context))
	for _, in := range inputs {
		switch s.known[in.File.Abs] = true; {
		case in.Malformed:
			s.addMalformed(in.File, in.Err)
		case in.Err != nil:
			s.errors = append(s.errors, in.Err)
		case workspace.IsGo(in.Path):
			s.addGo(in)
		case in.Manifest != nil:
			for _, site := range in.Manifest.Sites() {
				s.addWorkflowSite(site, text{file: in.File, frozen: site.Scalar.Anchor != ""})
			}
		case in.Template != nil:
			s.addChartTemplate(in)
		}
		for _, placed := range in.Placed() {
			s.addRule(
				text{
					file:   in.File,
					scalar: placed.Scalar,
					value:  placed.Scalar.Value,
					frozen: placed.Shared || len(placed.Dialects) > 1,
				},
				dialect(placed.Dialects[0]),
			)
		}
	}
	return err
}

// addRule adds a value that the settings name, which may have been migrated.
func (s *survey) addRule(t text, written dialect) {
	if strings.HasSuffix(strings.TrimSpace(t.value), workspace.MigratedMark) {
		written = inExpr
	}
	root, err := parsers[written](t.value)
	if err != nil {
		if migrated, other := expr.Parse(t.value); other == nil {
			root = migrated
			written = inExpr
			err = nil
		}
	}
	s.addParsed(expression{t, root, written}, err)
}

func (s *survey) addParsed(e expression, err error) {
	if err != nil {
		s.malformed = append(s.malformed, rejected(e.text, string(e.dialect), err))
	} else {
		s.expressions = append(s.expressions, e)
	}
}

func rejected(t text, engine string, err error) diagnostic {
	d := diagnostic{place: t.at(ast.Span{}), message: engine + " rejects this: " + err.Error()}
	if syntax, ok := errors.AsType[*ast.SyntaxError](err); ok {
		d.place = t.at(syntax.Span)
		d.message = engine + " rejects this: " + syntax.Message
	}
	d.subject = d.file.Line(d.line)
	return d
}

func (s *survey) addGo(in *workspace.Input) {
	literals, _ := gosource.Literals(in.File.File) // Go's own tools report what does not parse
	for _, literal := range literals {
		// Only in a literal without escapes are the expression's offsets those of the file.
		if start := literal.Offset + len(`"`); strings.HasPrefix(in.File.Text[start:], literal.Text) {
			written := inGovaluate
			if literal.Casbin {
				written = inCasbin
			}
			root, err := parsers[written](literal.Text)
			s.addParsed(expression{text{file: in.File, value: literal.Text, shift: start}, root, written}, err)
		}
	}
}
