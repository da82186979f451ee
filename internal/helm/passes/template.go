// Package passes runs Argo's passes over the workflows in a chart's templates.
package passes

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	argopasses "github.com/varmigrate/varmigrate/internal/argo/passes"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A chartRewriter runs Argo's passes over the stand-ins of one template, and keeps what they all agree on.
type chartRewriter struct {
	argo     *argopasses.Rewriter
	options  pass.Options
	template *helm.Template
	delims   helm.Delims // zero for Argo's own

	answers []*answer
	byPlace map[answerKey]*answer
}

type answerKey struct {
	output  ast.Span
	dialect pass.Dialect
}

// An answer is the proposal for one expression of the template, in all the stand-ins that have it.
type answer struct {
	pass.Proposal
	place        answerKey
	text         string // that the proposal's offsets are in
	replacements []helm.Replacement
	changes      []source.Change
	votes        map[*helm.StandIn]bool
}

// Rewrite works out the rewrites for one template of a chart.
func Rewrite(found *workspace.Workspace, in *workspace.Input, options pass.Options) pass.FileResult {
	var manifests []*argo.Manifest
	for _, standIn := range in.Template.StandIns {
		manifests = append(manifests, standIn.Manifest)
	}
	c := &chartRewriter{
		argo:     argopasses.NewRewriter(found, in, options, manifests...),
		options:  options,
		template: in.Template,
		byPlace:  map[answerKey]*answer{},
	}
	c.delims, _ = helm.ParseDelims(options.Delims) // it is valid or empty
	c.argo.Varying = map[*yaml.Node]bool{}
	if len(c.template.Clashes) == 0 {
		for _, uses := range c.template.Uses() {
			c.decide(uses)
		}
	}
	result := c.carryOut()
	if options.Delims != "" && result.Err == nil && len(c.template.StandIns) > 0 {
		current, err := c.checkDelimiter(found, in, result.Change != nil)
		if err != nil {
			return pass.FileResult{Err: err}
		}
		result.Sites = append(result.Sites, current...)
	}
	return result
}

func (c *chartRewriter) decide(uses []helm.Use) {
	var sites []argo.Site
	first := uses[0]
	for _, use := range uses {
		sites = append(sites, use.Site)
		c.argo.Varying[use.Scalar] = use.In.Varies(use.Scalar)
	}
	text := first.Scalar.Value
	if c.delims.Open != "" && strings.Contains(text, c.delims.Open) && !strings.Contains(text, "{{") {
		return // checkDelimiter reports it
	}
	proposals := c.argo.Propose(sites)
	if c.delims.Open != "" {
		c.delimit(sites, proposals)
	}
	for _, p := range proposals {
		next := &answer{
			Proposal: p,
			place:    answerKey{first.In.Output(first.Scalar, p.Span), p.Dialect},
			text:     text,
			votes:    map[*helm.StandIn]bool{},
		}
		if p.Applies(c.options.Unsafe) {
			next.spell(uses)
		}
		c.vote(next, uses)
	}
}

// spell works out what the template must print for the answer, or withdraws it.
func (a *answer) spell(uses []helm.Use) {
	add := func(in *helm.StandIn, scalar *yaml.Node, span ast.Span, edits []source.Edit) {
		if slices.ContainsFunc(a.changes, func(c source.Change) bool { return c.Scalar == scalar }) {
			return
		}
		r, ok := in.Replace(scalar, span, edits)
		if !ok {
			a.withdraw("Helm's own actions stand in the way of the new text, or of the quotes that it needs")
		}
		a.changes = append(a.changes, source.Change{Scalar: scalar, Edits: edits})
		if !slices.Contains(a.replacements, r) {
			a.replacements = append(a.replacements, r)
		}
	}
	edits := a.Edits
	for _, use := range uses {
		add(use.In, use.Scalar, a.Span, edits)
		if i := slices.IndexFunc(a.Alongside, func(c source.Change) bool { return c.Scalar == use.Key }); i >= 0 {
			add(use.In, use.Key, ast.Span{End: len(use.Key.Value)}, a.Alongside[i].Edits)
		}
	}
}

func (a *answer) withdraw(cause string) {
	a.Edits = nil
	a.Refusal = pass.Refuse(cause)
}

const dependsOnBranch = "the rewrite would depend on which branch Helm takes"

func (c *chartRewriter) vote(next *answer, uses []helm.Use) {
	kept := c.byPlace[next.place]
	switch unsafe := c.options.Unsafe; {
	case kept == nil:
		kept = next
		c.byPlace[next.place] = next
		c.answers = append(c.answers, next)
	case !kept.Applies(unsafe):
	case !next.Applies(unsafe):
		*kept = *next
	case !slices.Equal(kept.replacements, next.replacements):
		kept.withdraw(dependsOnBranch)
	default:
		kept.changes = append(kept.changes, next.changes...)
	}
	for _, use := range uses {
		kept.votes[use.In] = true
	}
}

func (c *chartRewriter) carryOut() pass.FileResult {
	var result pass.FileResult
	var replacements []helm.Replacement
	var covered []ast.Span
	t := c.template
	edits := map[*yaml.Node][]source.Edit{}
	reported := map[answerKey]bool{}
	for _, a := range c.answers {
		if a.Applies(c.options.Unsafe) && len(a.votes) < t.Renderings(a.place.output.Start) {
			a.withdraw(dependsOnBranch)
		}
		// A condition that a branch cuts through ends at several places, and is reported once.
		if start := (answerKey{ast.Span{Start: a.place.output.Start}, a.Dialect}); !reported[start] ||
			a.Applies(c.options.Unsafe) {
			reported[start] = true
			result.Sites = append(result.Sites, c.placed(a.Site(a.text, c.options.Unsafe), t.Source(a.place.output).Start))
		}
		covered = append(covered, a.place.output)
		if a.Applies(c.options.Unsafe) {
			replacements = append(replacements, a.replacements...)
			for _, change := range a.changes {
				edits[change.Scalar] = append(edits[change.Scalar], change.Edits...)
			}
		}
	}
	result.Sites = append(result.Sites, c.tagsOutsideWorkflows(covered)...)
	if len(replacements) == 0 {
		return result
	}
	values := map[*yaml.Node]string{}
	for scalar := range edits {
		values[scalar] = pass.MustApply(scalar.Value, edits[scalar])
	}
	text, err := t.Rewrite(replacements)
	for _, standIn := range t.StandIns {
		err = cmp.Or(err, standIn.Check(replacements, values))
	}
	if err != nil {
		return pass.FileResult{Err: err}
	}
	result.Change = &pass.Change{File: t.File, Text: text}
	return result
}

func (c *chartRewriter) placed(site pass.Site, offset int) pass.Site {
	site.File = c.template.File.Path
	site.Line, site.Column = c.template.File.Position(offset)
	for _, text := range []*string{&site.Before, &site.After, &site.Suggestion, &site.Reason} {
		*text = c.template.Show(*text)
	}
	return site
}

// tagsOutsideWorkflows reports the tags that no stand-in has in a workflow.
func (c *chartRewriter) tagsOutsideWorkflows(covered []ast.Span) (sites []pass.Site) {
	t := c.template
	slices.SortFunc(covered, func(a, b ast.Span) int { return a.Start - b.Start })
	reached := 0
	for _, tag := range t.Tags() {
		for ; !tag.Computed && len(covered) > 0 && covered[0].Start < tag.Output.End; covered = covered[1:] {
			reached = max(reached, covered[0].End)
		}
		p := pass.Proposal{Span: ast.Span{End: len(tag.Text)}, Dialect: pass.Fasttemplate}
		switch {
		case !tag.Computed && reached > tag.Output.Start:
			continue
		case len(t.Clashes) > 0:
			p.Refusal = pass.Refuse(
				"the file has a tag of Argo's without an escape, so Helm cannot render it; lint --fix adds one",
			)
		case strings.HasPrefix(tag.Text, "{{="):
			p.Current = true
		case tag.Computed:
			p.Refusal = pass.Refuse(argopasses.ComputedByHelm)
		case tag.Named:
			p.Refusal = pass.Refuse("the tag is in a named template, so its field and scope depend on where that is included")
		case t.Unreadable != nil:
			p.Refusal = &pass.Refusal{
				Cause:  "the YAML that this template renders cannot be made out",
				Detail: t.Unreadable.Error(),
			}
		default:
			p.Refusal = pass.Refuse("the tag is not in a workflow that shows before the chart is rendered")
		}
		sites = append(sites, c.placed(p.Site(tag.Text, false), tag.At))
	}
	return sites
}
