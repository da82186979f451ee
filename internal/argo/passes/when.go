package passes

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// When merges a govaluate condition and its tags into one expr tag.
//
//	{{steps.flip.status}} == Failed           {{= trim(steps.flip.status) == 'Failed' }}
//	{{steps.flip.outputs.result}} == heads    {{= trim(trim(steps.flip.outputs.result), '"\'') == 'heads' }}
//	'{{inputs.parameters.ref}}' =~ '^v'       {{= inputs.parameters.ref matches '^v' }}
//	{{inputs.parameters.size}} > 2            {{= asFloat(trim(inputs.parameters.size)) > 2 }}
var When = pass.Pass{Name: "argo-when", Doc: "turn an Argo when into one {{= }} tag"}

var templateAction = regexp.MustCompile(`\{\{-?\s*(if|range|with)\s.*?\}\}`)

// when answers for a condition as a whole. Unless its answer applies, the tags are then swapped one by one.
func (r *Rewriter) when(site argo.Site) []pass.Proposal {
	text := site.Scalar.Value
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return nil
	}
	start := strings.Index(text, trimmed)
	p := pass.Proposal{Span: ast.Span{Start: start, End: start + len(trimmed)}, Dialect: pass.ArgoWhen}
	tree, err := legacy.ParseCondition(text)
	if err == nil && tree.Range() != p.Span {
		p.Refusal = pass.Refuse("govaluate ignores what follows a closing bracket in this condition")
		return []pass.Proposal{p}
	}
	switch lone := tree.(type) {
	case *ast.Bool:
		p.Current = true
	case *ast.Tag:
		// Alone, a tag is swapped. That is exact even for a value such as 1 < 2.
		p = r.tag(site, lone)
		if !p.Current && !r.options.Runs(When) && !r.options.Runs(Tags) {
			p.Edits = nil
			p.Refusal = pass.RefuseSwitchedOff(When)
		}
		if p.Refusal != nil {
			return nil // the tag is reported as a tag
		}
		p.Dialect = pass.ArgoWhen
	default:
		switch {
		case !r.options.Runs(When):
			p.Refusal = pass.RefuseSwitchedOff(When)
		case site.PlaceUnknown():
			p.Refusal = pass.Refuse(placedByHelm)
		case argo.IsUnknown(text) || r.Varying[site.Scalar]:
			p.Refusal = pass.Refuse("Helm supplies a part of the condition, so its meaning is not known until it is rendered")
		case r.Varying != nil && helm.MayHoldDelimited(text):
			p.Refusal = pass.Refuse("the condition seems to hold expr between other delimiters")
		case err != nil && templateAction.MatchString(text):
			p.Refusal = &pass.Refusal{
				Cause:  "the condition is a Go or Helm template, which must be rendered before Argo can read it",
				Detail: templateAction.FindString(text),
			}
		case err != nil:
			p.Refusal = &pass.Refusal{
				Cause:  "govaluate can parse the condition only if a value supplies the missing syntax",
				Detail: err.Error(),
			}
		default:
			r.merge(&p, site, tree)
		}
	}
	return []pass.Proposal{p}
}

func (r *Rewriter) merge(p *pass.Proposal, site argo.Site, tree ast.Node) {
	text := site.Scalar.Value
	c, obstacle := newCondition(site, tree)
	p.Refusal = cmp.Or(obstacle, r.neighbours.matched(site, text))
	if p.Refusal != nil {
		return
	}
	m := newMerger(c, r.releases)
	p.Edits, p.Refusal = m.edits()
	if p.Refusal != nil {
		return
	}
	for i := range p.Edits {
		p.Edits[i].Text = r.tamper(p.Edits[i].Text)
	}
	after := pass.MustApply(text, p.Edits)
	p.Refusal = unwritable(site, strings.TrimSpace(after))
	if p.Refusal != nil {
		p.Edits = nil
		return
	}
	probes := m.probes()
	p.Refusal = cmp.Or(c.tagsDoubt(), r.timingDoubt(c), m.doubt, r.neighbours.reshaped())
	if p.Refusal == nil {
		difference := engine.CompareConditions(text, after, probes)
		p.Refusal = pass.RefuseDifference(difference)
		if difference != nil && !difference.Shown {
			p.Edits = nil
		}
	}
	// A suggestion may fail where the original answers, or answer where it fails, but never give the opposite.
	if p.Refusal != nil && p.Edits != nil && (m.mayFlip || engine.FindOpposite(text, after, probes) != nil) {
		p.Edits = nil
	}
}

// tagsDoubt finds a reason for which one of the condition's tags should stay simple.
func (c *condition) tagsDoubt() *pass.Refusal {
	for _, v := range c.variables {
		if doubt := keepsSimple(c.site, v); doubt != nil {
			return doubt
		}
	}
	return nil
}

// A condition is a when whose tags all name variables that an expression can read.
type condition struct {
	site      argo.Site
	tree      ast.Node
	variables []argo.Variable // each once, in order
	byTag     map[*ast.Tag]argo.Variable
	quoted    map[string]bool // the variables that stand inside a string somewhere
	pasted    map[string]bool // and those that stand outside one
}

func newCondition(site argo.Site, tree ast.Node) (*condition, *pass.Refusal) {
	c := &condition{
		site:   site,
		tree:   tree,
		byTag:  map[*ast.Tag]argo.Variable{},
		quoted: map[string]bool{},
		pasted: map[string]bool{},
	}
	if site.NearUnclosed {
		return nil, pass.Refuse(nearUnclosed)
	}
	const foreignTag = "the condition has a tag that is not one of Argo's variables"
	inString := map[*ast.Tag]bool{}
	for _, template := range ast.All[*ast.Template](tree) {
		for _, tag := range ast.All[*ast.Tag](template) {
			inString[tag] = true
		}
	}
	for _, tag := range ast.All[*ast.Tag](tree) {
		if _, named := argo.VariableName(tag); !named || !argo.LooksOwn(tag) {
			return nil, &pass.Refusal{Cause: foreignTag, Detail: tag.In(site.Scalar.Value)}
		}
		v, obstacle := resolve(site.Scope, tag)
		switch {
		case obstacle != nil:
			return nil, obstacle
		case argo.IsExpression(tag) && v.Path != v.Name:
			return nil, &pass.Refusal{Cause: foreignTag, Detail: tag.In(site.Scalar.Value)}
		case !c.quoted[v.Name] && !c.pasted[v.Name]:
			c.variables = append(c.variables, v)
		}
		c.byTag[tag] = v
		c.quoted[v.Name] = c.quoted[v.Name] || inString[tag]
		c.pasted[v.Name] = c.pasted[v.Name] || !inString[tag]
	}
	return c, nil
}

// encodedTwice reports whether Argo may meet a tag at this site inside JSON that is itself inside JSON.
func encodedTwice(site argo.Site) bool {
	return site.Field == argo.MetricCondition && site.Scope.MayRunPod()
}

// unwritable refuses a tag that Argo could not read at its site.
func unwritable(site argo.Site, tag string) *pass.Refusal {
	body := tag[len("{{") : len(tag)-len("}}")]
	switch {
	case strings.Contains(body, "{{") || strings.Contains(body, "}}"):
		return pass.Refuse("double braces in a string would end the tag")
	case encodedTwice(site) && strings.ContainsAny(body, "<>&\"\\\n\r\t\u2028\u2029"):
		return pass.Refuse(`in a pod's metrics, a tag that holds < > & " or \ fails the workflow`)
	case site.Field == argo.CronCondition && strings.ContainsAny(body, "\"\\\n\r\t"):
		return pass.Refuse(`in a CronWorkflow's when, a tag cannot hold " or \`)
	default:
		return nil
	}
}
