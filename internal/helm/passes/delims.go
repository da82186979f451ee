package passes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	argopasses "github.com/varmigrate/varmigrate/internal/argo/passes"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// delimit moves the expr tags of a scalar, new and old, between the user's delimiters.
// One that compile would refuse, or would not give back byte for byte, keeps Argo's own and its escape.
func (c *chartRewriter) delimit(sites []argo.Site, proposals []pass.Proposal) {
	text := sites[0].Scalar.Value
	unsuitable := func(site argo.Site) bool { return site.Field == argo.Unfilled || site.PlaceUnknown() }
	if slices.ContainsFunc(sites, unsuitable) {
		return
	}
	for i, p := range proposals {
		if !p.Current && !p.Applies(c.options.Unsafe) || p.Current && !c.options.Runs(argopasses.Tags) {
			continue
		}
		stock := p.After(text)
		if !strings.HasPrefix(stock, "{{=") || !strings.HasSuffix(stock, "}}") || argo.IsUnknown(stock) ||
			!meantForArgo(stock[len("{{="):]) {
			continue
		}
		p.Edits = slices.Clone(p.Edits)
		if p.Current {
			p.Current = false
			p.Translation.Check = pass.Rule
			p.Edits = []source.Edit{
				{Start: p.Start, End: p.Start + len("{{="), Text: "{{="},
				{Start: p.End - len("}}"), End: p.End, Text: "}}"},
			}
		}
		first := &p.Edits[0]
		last := &p.Edits[len(p.Edits)-1]
		first.Text = c.delims.Open + strings.TrimPrefix(first.Text, "{{=")
		last.Text = strings.TrimSuffix(last.Text, "}}") + c.delims.Close
		// The text before it may run into the opening delimiter.
		lead := text[max(0, p.Start-len(c.delims.Open)+1):p.Start]
		differs := func(site argo.Site) bool { return !c.compilesTo(lead+p.After(text), lead+stock, site.Scope) }
		if !slices.ContainsFunc(sites, differs) {
			proposals[i] = p
		}
	}
}

func (c *chartRewriter) compilesTo(delimited, stock string, scope argo.Scope) bool {
	edits, faults := c.delims.Compile(delimited, scope)
	return len(faults) == 0 && pass.MustApply(delimited, edits) == stock
}

// checkDelimiter refuses a template in which compile would take text of the user's for a tag.
// One with nothing to change may hold the tags of an earlier run, which it returns.
func (c *chartRewriter) checkDelimiter(
	found *workspace.Workspace,
	in *workspace.Input,
	changes bool,
) (current []pass.Site, err error) {
	file := c.template.File
	open := c.delims.Open
	refused := func(holder *source.File, at int) error {
		line, _ := holder.Position(at)
		message := fmt.Sprintf(
			"already holds the opening delimiter %s, which compile would take for a tag; choose other --delims: %s",
			open,
			strings.TrimSpace(holder.Line(line)),
		)
		if holder != file {
			message = "is printed by " + file.Path + ", and " + message
		}
		return holder.ErrorAt(at, message)
	}
	if changes {
		if at := strings.Index(file.Text, open); at >= 0 {
			return nil, refused(file, at)
		}
		for _, other := range found.Feeding(in) {
			if _, foreign := c.delimited(other.Text); foreign >= 0 {
				return nil, refused(other.File, foreign)
			}
		}
	}
	seen := map[int]bool{}
	for _, standIn := range c.template.StandIns {
		for _, site := range standIn.Manifest.SitesWith(open) {
			text := site.Scalar.Value
			tags, foreign := c.delimited(text)
			if foreign >= 0 {
				return nil, refused(file, standIn.Source(site.Scalar, ast.Span{Start: foreign, End: foreign}).Start)
			}
			for _, tag := range tags {
				if at := standIn.Source(site.Scalar, tag.Span).Start; !seen[at] {
					seen[at] = true
					report := pass.Site{Dialect: pass.Fasttemplate, Status: pass.Current, Before: tag.In(text)}
					current = append(current, c.placed(report, at))
				}
			}
		}
	}
	return current, nil
}

// meantForArgo tells a delimited tag from a script's own @(a|b), or the like.
func meantForArgo(body string) bool {
	return argo.MentionsVariable("("+body) || strings.Contains(body, "sprig.")
}

// delimited finds the delimited tags in a text, and the offset of the first that does not seem meant for Argo, or -1.
func (c *chartRewriter) delimited(text string) (tags []*ast.Tag, foreign int) {
	tags, err := c.delims.Tags(text)
	done := 0
	for _, tag := range tags {
		done = tag.End
		if !meantForArgo(tag.Body) {
			return nil, tag.Start
		}
	}
	if err != nil {
		return nil, done + strings.Index(text[done:], c.delims.Open)
	}
	return tags, -1
}
