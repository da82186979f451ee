package capture

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/golden/forms"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/lint"
)

var (
	lineBreak = lazy.Regexp(`\s*\n\s*`)
	// A bare name holds no secret, even where it is the name of one.
	bareName = lazy.Regexp(`^(\{\{-?=?)?\s*[A-Za-z_][\w.]*\s*(-?\}\})?$`)
)

// sites holds the expressions of files, by path, and the findings. They wait for the masks, which values add to.
type sites struct {
	written, migrated map[*varfile.File][]forms.Expression
	findings          []lint.Finding
}

// findSites takes each expression from its own site. Only [Options.Migrated] needs a migration of the whole tree.
func (c *capture) findSites(
	ctx context.Context,
	found *workspace.Workspace,
	findings []lint.Finding,
	fixes map[*varfile.File][]*check.Fix,
) (*sites, error) {
	s := &sites{written: map[*varfile.File][]forms.Expression{}, findings: findings}
	wanted := func(f *varfile.File) bool {
		_, changed := slices.BinarySearch(c.Changed, c.loader.Real(f.Path))
		return changed || c.Changed == nil
	}
	unlinked := found.Unlinked()
	inputs := slices.Clone(unlinked.Inputs)
	for _, root := range found.AnsibleRoots() {
		options := ansible.Options{Inventories: c.Inventories, ExtraVars: c.ExtraVars, Version: c.AnsibleVersion}
		project, err := found.Open(root, options)
		if err != nil {
			return nil, err
		}
		if project.Empty() {
			continue
		}
		files := slices.DeleteFunc(slices.Clone(project.Files()), func(f *varfile.File) bool {
			return !project.Owns(f) || !root.Holds(f.Abs) || !wanted(f)
		})
		expressions := forms.OfAnsible(project)
		s.add(files, func(i int) []forms.Expression { return expressions.In(files[i], fixes[files[i]]) })
		inputs = slices.DeleteFunc(inputs, func(in *workspace.Input) bool {
			return len(in.Places) == 0 && project.Kind(in.File) != 0
		})
	}
	workspace.Link(inputs)
	inputs = slices.DeleteFunc(inputs, func(in *workspace.Input) bool { return !wanted(in.File) })
	var files []*varfile.File
	for _, in := range inputs {
		files = append(files, in.File)
	}
	s.add(files, func(i int) []forms.Expression { return forms.Standalone(unlinked, inputs[i], fixes[files[i]]) })
	var err error
	if c.Options.Migrated {
		s.migrated, err = c.migrate(ctx, found.Unlinked())
	}
	return s, cmp.Or(err, ctx.Err())
}

func (s *sites) add(files []*varfile.File, find func(i int) []forms.Expression) {
	found := make([][]forms.Expression, len(files))
	parallel.Each(files, func(i int, _ *varfile.File) { found[i] = find(i) })
	for i, f := range files {
		if len(found[i]) > 0 {
			s.written[f] = append(s.written[f], found[i]...)
			slices.SortStableFunc(s.written[f], comparePlaces)
		}
	}
}

func comparePlaces(a, b forms.Expression) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

func (c *capture) addSites(s *sites) {
	var outlines sync.Map
	outlineOf := func(f *varfile.File) *outline {
		return cached(&outlines, f, func() *outline { return c.outline(f.Path) })
	}
	stored := func(byFile map[*varfile.File][]forms.Expression) []store.Expression {
		byPath := func(a, b *varfile.File) int { return cmp.Compare(a.Path, b.Path) }
		ofFile := func(f *varfile.File) (all []store.Expression) {
			if in := outlineOf(f); !in.private {
				for _, e := range byFile[f] {
					all = append(all, in.expression(e))
				}
			}
			return all
		}
		return slices.Concat(parallel.Map(slices.SortedFunc(maps.Keys(byFile), byPath), ofFile)...)
	}
	c.Expressions = stored(s.written)
	c.Result.Migrated = stored(s.migrated)
	for _, finding := range s.findings {
		f := c.loader.Load(finding.File)
		if in := outlineOf(f); !in.private {
			c.Findings = append(c.Findings, in.finding(finding, s.written[f]))
		}
	}
}

func oneLine(text string) string { return lineBreak().ReplaceAllString(strings.TrimSpace(text), " ") }

func (o *outline) expression(e forms.Expression) store.Expression {
	label, masked := o.at(e.Line, e.Column)
	found := store.Expression{
		Home:  store.Home(o.name),
		Label: secret.MaskShapes(label),
		Text:  oneLine(e.Text),
		Place: store.Place{File: o.name, Line: e.Line},
	}
	if (masked || o.mask.Mentioned(found.Text) || secret.Shaped(found.Text)) && !bareName().MatchString(found.Text) {
		found.Text = store.Masked("", found.Text)
	}
	for _, form := range e.Forms {
		found.Forms = append(found.Forms, store.FormDigest(form))
	}
	for _, form := range e.Adds {
		found.Forms = append(found.Forms, store.AddedForm(found.Forms[0], store.FormDigest(form)))
	}
	return found
}

func (o *outline) finding(f lint.Finding, expressions []forms.Expression) store.Finding {
	found := store.Finding{
		Home:     store.Home(o.name),
		Rule:     f.Rule,
		Subject:  f.Subject,
		Place:    store.Place{File: o.name, Line: f.Line},
		Severity: string(f.Severity),
		Message:  f.Message,
	}
	if e := cmp.Or(expressionAt(expressions, f.Line, f.Column), firstExpressionIn(expressions, f)); e != nil {
		found.In = store.FormDigest(e.Forms[0])
	}
	if _, masked := o.at(f.Line, f.Column); masked || o.mask.Mentioned(f.Subject+" "+f.Message) {
		found.Subject = store.Masked("", f.Subject)
		found.Message = "it concerns a masked value; varmigrate lint shows it"
	}
	return found
}

// firstExpressionIn is for a finding about a whole value, which may start with lines of plain text. It may return nil.
func firstExpressionIn(expressions []forms.Expression, f lint.Finding) *forms.Expression {
	first, _ := slices.BinarySearchFunc(expressions, forms.Expression{Line: f.Line, Column: f.Column}, comparePlaces)
	end := forms.Expression{Line: f.EndLine, Column: f.EndColumn}
	if first == len(expressions) || comparePlaces(expressions[first], end) >= 0 {
		return nil
	}
	return &expressions[first]
}

// expressionAt returns the expression that a place is in or, failing that, the next on its line. It may be nil.
func expressionAt(expressions []forms.Expression, line, column int) *forms.Expression {
	next, _ := slices.BinarySearchFunc(expressions, forms.Expression{Line: line, Column: column + 1}, comparePlaces)
	if next > 0 {
		// YAML may have folded its lines, so each blank may have been a line break.
		last := &expressions[next-1]
		if last.Line == line || next == len(expressions) || expressions[next].Line > line {
			if line-last.Line < len(strings.Fields(last.Text)) {
				return last
			}
		}
	}
	if next < len(expressions) && expressions[next].Line == line {
		return &expressions[next]
	}
	return nil
}
