package assist

import (
	"context"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An ansibleFile is a file that an Ansible project uses.
type ansibleFile struct {
	index     *xref.Index
	file      *varfile.File
	explainer *explain.Explainer
}

func (a *ansibleFile) hover(ctx context.Context, offset int) (*Hover, error) {
	if site := a.siteAt(offset); site != nil {
		if read, span := a.readAt(site, offset); read != nil {
			return a.hoverOnRead(ctx, read, span)
		}
		if hover := a.hoverOnLocal(site, offset); hover != nil {
			return hover, nil
		}
		if hover := a.hoverOnExpression(site, offset); hover != nil {
			return hover, nil
		}
	}
	return a.hoverOnDefinition(ctx, offset)
}

func (a *ansibleFile) spanOf(site *ansible.Site, span ast.Span) ast.Span {
	return spanInFile(a.file, site.Scalar, shifted(span, site.Shift))
}

func (a *ansibleFile) siteAt(offset int) *ansible.Site {
	line, _ := a.file.Position(offset)
	for _, site := range slices.Backward(a.index.Sites) {
		if site.File == a.file && site.Err == nil && (site.Scalar == nil || site.Scalar.Line <= line) &&
			covers(a.spanOf(site, ast.Span{End: len(site.Text)}), offset) {
			return site
		}
	}
	return nil
}

// readAt returns the read that is written at an offset, and where in the file.
func (a *ansibleFile) readAt(site *ansible.Site, offset int) (*xref.Read, ast.Span) {
	word := wordAt(a.file.Text, offset)
	reads := a.index.ReadsIn(site)
	for i := range reads {
		read := &reads[i]
		span := a.spanOf(site, read.Node.Range())
		if read.Route == xref.Direct && covers(span, offset) {
			return read, span
		}
	}
	for i := range reads {
		read := &reads[i]
		if read.Spelling != nil && read.Name == word.In(a.file.Text) &&
			covers(a.spanOf(site, read.Spelling.Range()), offset) {
			return read, word
		}
	}
	return nil, ast.Span{}
}

func (a *ansibleFile) hoverOnRead(ctx context.Context, read *xref.Read, span ast.Span) (*Hover, error) {
	q := a.questionForRead(read)
	if short := a.shortAnswer(read, q.Steps); short != "" && !read.MaybeLocal {
		return hoverOver(span, short), nil
	}
	return a.answer(ctx, q, span)
}

func (a *ansibleFile) answer(ctx context.Context, q question, span ast.Span) (*Hover, error) {
	overview, err := a.explainer.Ask(ctx, q.Place)
	if err != nil {
		return nil, err
	}
	return hoverOver(span, describeValues(q, overview, a.index.Definitions[q.Name])), nil
}

// hoverOnExpression groups the expression of a condition or a tag.
func (a *ansibleFile) hoverOnExpression(site *ansible.Site, offset int) *Hover {
	for _, tag := range site.Tags() {
		if !covers(a.spanOf(site, tag.Span), offset) {
			continue
		}
		root := tag.Exprs[0]
		for _, later := range tag.Exprs[1:] {
			if a.spanOf(site, later.Range()).Start <= offset {
				root = later
			}
		}
		language := "Jinja"
		if tag.Marks.Expr {
			language = "expr"
		}
		grouped := bracketed(site.Text, root)
		written := root.Range().In(site.Text)
		// Most tags are a name and a few filters, of which there is nothing to say.
		if site.Form != ansible.Condition && grouped == written || strings.TrimSpace(written) == "" {
			return nil
		}
		return hoverOver(a.spanOf(site, tag.Span), wordGrouping(language, written, grouped))
	}
	return nil
}
