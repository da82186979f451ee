package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const (
	placedByHelm   = "Helm's own actions decide which field this is, or in what scope"
	computedByHelm = "Helm computes the tag, or does more with its string than print it"
)

// A chartRewriter runs Argo's passes over the stand-ins of one template, and keeps what they all agree on.
type chartRewriter struct {
	*argoRewriter
	template *helm.Template
	delims   helm.Delims // zero for Argo's own

	answers []*answer
	byPlace map[answerKey]*answer
}

type answerKey struct {
	output  ast.Span
	dialect Dialect
}

// An answer is the proposal for one expression of the template, in all the stand-ins that have it.
type answer struct {
	proposal
	place        answerKey
	text         string // that the proposal's offsets are in
	replacements []helm.Replacement
	changes      []source.Change
	votes        map[*helm.StandIn]bool
}

func rewriteTemplate(found *workspace.Workspace, in *workspace.Input, options Options) fileResult {
	c := &chartRewriter{
		argoRewriter: newArgoRewriter(options, releasesFor(in, options)),
		template:     in.Template,
		byPlace:      map[answerKey]*answer{},
	}
	c.delims, _ = helm.ParseDelims(options.Delims) // it is valid or empty
	c.varying = map[*yaml.Node]bool{}
	var manifests []*argo.Manifest
	for _, standIn := range c.template.StandIns {
		manifests = append(manifests, standIn.Manifest)
	}
	c.neighbours = newNeighbours(found, manifests...)
	if len(c.template.Clashes) == 0 {
		for _, uses := range c.template.Uses() {
			c.decide(uses)
		}
	}
	result := c.carryOut()
	if options.Delims != "" && result.err == nil && len(c.template.StandIns) > 0 {
		current, err := c.checkDelimiter(found, in, result.change != nil)
		if err != nil {
			return fileResult{err: err}
		}
		result.sites = append(result.sites, current...)
	}
	return result
}

func (c *chartRewriter) decide(uses []helm.Use) {
	var sites []argo.Site
	first := uses[0]
	for _, use := range uses {
		sites = append(sites, use.Site)
		c.varying[use.Scalar] = use.In.Varies(use.Scalar)
	}
	text := first.Scalar.Value
	if c.delims.Open != "" && strings.Contains(text, c.delims.Open) && !strings.Contains(text, "{{") {
		return // checkDelimiter reports it
	}
	proposals := c.scalar(sites)
	if c.delims.Open != "" {
		c.delimit(sites, proposals)
	}
	for _, p := range proposals {
		next := &answer{
			proposal: p,
			place:    answerKey{first.In.Output(first.Scalar, p.Span), p.dialect},
			text:     text,
			votes:    map[*helm.StandIn]bool{},
		}
		if p.applies(c.options.Unsafe) {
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
	edits := a.edits
	for _, use := range uses {
		add(use.In, use.Scalar, a.Span, edits)
		if i := slices.IndexFunc(a.alongside, func(c source.Change) bool { return c.Scalar == use.Key }); i >= 0 {
			add(use.In, use.Key, ast.Span{End: len(use.Key.Value)}, a.alongside[i].Edits)
		}
	}
}

func (a *answer) withdraw(cause string) {
	a.edits = nil
	a.refusal = refuse(cause)
}

const dependsOnBranch = "the rewrite would depend on which branch Helm takes"

func (c *chartRewriter) vote(next *answer, uses []helm.Use) {
	kept := c.byPlace[next.place]
	switch unsafe := c.options.Unsafe; {
	case kept == nil:
		kept = next
		c.byPlace[next.place] = next
		c.answers = append(c.answers, next)
	case !kept.applies(unsafe):
	case !next.applies(unsafe):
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

func (c *chartRewriter) carryOut() fileResult {
	var result fileResult
	var replacements []helm.Replacement
	var covered []ast.Span
	t := c.template
	edits := map[*yaml.Node][]source.Edit{}
	reported := map[answerKey]bool{}
	for _, a := range c.answers {
		if a.applies(c.options.Unsafe) && len(a.votes) < t.Renderings(a.place.output.Start) {
			a.withdraw(dependsOnBranch)
		}
		// A condition that a branch cuts through ends at several places, and is reported once.
		if start := (answerKey{ast.Span{Start: a.place.output.Start}, a.dialect}); !reported[start] ||
			a.applies(c.options.Unsafe) {
			reported[start] = true
			result.sites = append(result.sites, c.placed(a.site(a.text, c.options.Unsafe), t.Source(a.place.output).Start))
		}
		covered = append(covered, a.place.output)
		if a.applies(c.options.Unsafe) {
			replacements = append(replacements, a.replacements...)
			for _, change := range a.changes {
				edits[change.Scalar] = append(edits[change.Scalar], change.Edits...)
			}
		}
	}
	result.sites = append(result.sites, c.strays(covered)...)
	if len(replacements) == 0 {
		return result
	}
	values := map[*yaml.Node]string{}
	for scalar := range edits {
		values[scalar] = mustApply(scalar.Value, edits[scalar])
	}
	text, err := t.Rewrite(replacements)
	for _, standIn := range t.StandIns {
		err = cmp.Or(err, standIn.Check(replacements, values))
	}
	if err != nil {
		return fileResult{err: err}
	}
	result.change = &Change{Path: t.File.Path, Text: text, file: t.File}
	return result
}

func (c *chartRewriter) placed(site Site, offset int) Site {
	site.File = c.template.File.Path
	site.Line, site.Column = c.template.File.Position(offset)
	for _, text := range []*string{&site.Before, &site.After, &site.Suggestion, &site.Reason} {
		*text = c.template.Show(*text)
	}
	return site
}

// strays reports the tags that no stand-in has in a workflow.
func (c *chartRewriter) strays(covered []ast.Span) (sites []Site) {
	t := c.template
	slices.SortFunc(covered, func(a, b ast.Span) int { return a.Start - b.Start })
	reached := 0
	for _, tag := range t.Tags() {
		for ; !tag.Computed && len(covered) > 0 && covered[0].Start < tag.Output.End; covered = covered[1:] {
			reached = max(reached, covered[0].End)
		}
		p := proposal{Span: ast.Span{End: len(tag.Text)}, dialect: Fasttemplate}
		switch {
		case !tag.Computed && reached > tag.Output.Start:
			continue
		case len(t.Clashes) > 0:
			p.refusal = refuse(
				"the file has a tag of Argo's without an escape, so Helm cannot render it; lint --fix adds one",
			)
		case strings.HasPrefix(tag.Text, "{{="):
			p.current = true
		case tag.Computed:
			p.refusal = refuse(computedByHelm)
		case tag.Named:
			p.refusal = refuse("the tag is in a named template, so its field and scope depend on where that is included")
		case t.Unreadable != nil:
			p.refusal = &refusal{"the YAML that this template renders cannot be made out", t.Unreadable.Error()}
		default:
			p.refusal = refuse("the tag is not in a workflow that shows before the chart is rendered")
		}
		sites = append(sites, c.placed(p.site(tag.Text, false), tag.At))
	}
	return sites
}
