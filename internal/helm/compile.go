package helm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// Compiled is a rendered chart with Argo's own tags. Text is empty if there are errors.
type Compiled struct {
	Text             string
	Warnings, Errors []*source.Error
}

// Compile turns the delimited tags in the workflows of a rendered chart into Argo's. All other bytes stay as they are.
func Compile(rendered *source.File, d Delims) Compiled {
	y, err := source.ParseYAML(rendered)
	var manifest *argo.Manifest
	if err == nil {
		manifest, err = argo.Recognise(y)
	}
	if err != nil {
		return Compiled{Errors: []*source.Error{source.Placed(err)}}
	}
	var c Compiled
	var changes []source.Change
	done := map[*yaml.Node]bool{}
	if manifest != nil {
		argo.Link([]*argo.Manifest{manifest})
		for _, site := range manifest.SitesWith(d.Open) {
			if site.Field == argo.Unfilled || site.Field == argo.EmbeddedSpec {
				continue
			}
			edits, faults := d.Compile(site.Scalar.Value, site.Scope)
			for _, fault := range faults {
				c.Errors = append(c.Errors, rendered.ErrorAt(y.Offset(site.Scalar, fault.Start), fault.Message))
			}
			if !done[site.Scalar] {
				done[site.Scalar] = true
				changes = append(changes, source.Change{Scalar: site.Scalar, Edits: edits})
			}
		}
	}
	for _, scalar := range source.Scalars(&yaml.Node{Content: y.Documents}) {
		tags, _ := d.Tags(scalar.Value) // outside a workflow, an unclosed one is somebody else's text
		i := slices.IndexFunc(tags, func(tag *ast.Tag) bool { return argo.MentionsVariable("(" + tag.Body) })
		if i >= 0 && !done[scalar] {
			c.Warnings = append(
				c.Warnings,
				rendered.ErrorAt(y.Offset(scalar, tags[i].Start), "this is not in a workflow's spec, so it is left as it is"),
			)
		}
	}
	if len(c.Errors) == 0 {
		if c.Text, err = y.Rewrite(changes); err != nil {
			c.Errors = append(c.Errors, source.Placed(err))
		}
	}
	nameTemplates(rendered, slices.Concat(c.Errors, c.Warnings))
	return c
}

// nameTemplates adds to each fault the template that Helm says its document came from.
func nameTemplates(rendered *source.File, faults []*source.Error) {
	slices.SortStableFunc(faults, func(a, b *source.Error) int { return a.Line - b.Line })
	line := 1
	template := ""
	for _, fault := range faults {
		for ; line < fault.Line; line++ {
			if name, ok := strings.CutPrefix(rendered.Line(line), "# Source: "); ok {
				template = " (in " + name + ")"
			}
		}
		fault.Message += template
	}
}

// Compile gives the edits that turn the delimited tags of one text into Argo's, and what is wrong with them.
func (d Delims) Compile(text string, scope argo.Scope) (edits []source.Edit, faults []*ast.SyntaxError) {
	tags, unclosed := d.Tags(text)
	add := func(err error) {
		if fault, ok := errors.AsType[*ast.SyntaxError](err); ok {
			faults = append(faults, fault)
		}
	}
	for _, tag := range tags {
		body := ast.Span{Start: tag.Start + len(d.Open), End: tag.End - len(d.Close)}
		root, err := expr.ParseIn(text, body)
		add(err)
		if err != nil {
			continue
		}
		for _, missing := range scope.Missing(root) {
			message := fmt.Sprintf("%s is not a variable that Argo has here", missing.Name)
			if near, ok := scope.Nearest(missing.Name); ok {
				message += "; did you mean " + near + "?"
			}
			add(ast.Errorf(text, missing.Span, "%s", message))
		}
		if strings.HasSuffix(text[:tag.Start], "{") {
			add(ast.Errorf(text, tag.Span, "Argo does not fill in a tag that follows a {; put a blank between them"))
		}
		for _, literal := range ast.All[*ast.String](root) {
			if strings.Contains(literal.In(text), "}}") {
				add(ast.Errorf(text, literal.Span, "Argo ends a tag at the }} in this string; write '}' + '}'"))
			}
		}
		edits = append(
			edits,
			source.Edit{Start: tag.Start, End: body.Start, Text: "{{="},
			source.Edit{Start: body.End, End: tag.End, Text: "}}"},
		)
		for at := body.Start; at < body.End; at++ {
			if text[at] == '}' && (at+1 == body.End || text[at+1] == '}') {
				edits = append(edits, source.Edit{Start: at + 1, End: at + 1, Text: " "}) // or Argo would end the tag here
			}
		}
	}
	add(unclosed)
	return edits, faults
}
