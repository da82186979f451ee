package rewrite

import (
	"cmp"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// argoWhenPass merges a govaluate condition and its tags into one expr tag.
//
//	{{steps.flip.status}} == Failed           {{= trim(steps.flip.status) == 'Failed' }}
//	{{steps.flip.outputs.result}} == heads    {{= trim(trim(steps.flip.outputs.result), '"\'') == 'heads' }}
//	'{{inputs.parameters.ref}}' =~ '^v'       {{= inputs.parameters.ref matches '^v' }}
//	{{inputs.parameters.size}} > 2            {{= asFloat(trim(inputs.parameters.size)) > 2 }}
var argoWhenPass = Pass{Name: "argo-when", Doc: "turn an Argo when into one {{= }} tag"}

// when answers for a condition as a whole. Unless its answer applies, the tags are then swapped one by one.
func (r *argoRewriter) when(site argo.Site) []proposal {
	text := site.Scalar.Value
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return nil
	}
	start := strings.Index(text, trimmed)
	p := proposal{Span: ast.Span{Start: start, End: start + len(trimmed)}, dialect: ArgoWhen}
	tree, err := legacy.ParseCondition(text)
	if err == nil && tree.Range() != p.Span {
		p.refusal = refuse("govaluate ignores what follows a closing bracket in this condition")
		return []proposal{p}
	}
	switch lone := tree.(type) {
	case *ast.Bool:
		p.current = true
	case *ast.Tag:
		// Alone, a tag is swapped. That is exact even for a value such as 1 < 2.
		p = r.tag(site, lone)
		if !p.current && !r.options.runs(argoWhenPass) && !r.options.runs(argoTagsPass) {
			p.edits = nil
			p.refusal = refuseSwitchedOff(argoWhenPass)
		}
		if p.refusal != nil {
			return nil // the tag is reported as a tag
		}
		p.dialect = ArgoWhen
	default:
		switch {
		case !r.options.runs(argoWhenPass):
			p.refusal = refuseSwitchedOff(argoWhenPass)
		case site.Adrift():
			p.refusal = refuse(placedByHelm)
		case argo.IsUnknown(text) || r.varying[site.Scalar]:
			p.refusal = refuse("Helm supplies a part of the condition, so its meaning is not known until it is rendered")
		case r.varying != nil && helm.MayHoldDelimited(text):
			p.refusal = refuse("the condition seems to hold expr between other delimiters")
		case err != nil:
			p.refusal = &refusal{"govaluate can parse the condition only if a value supplies the missing syntax", err.Error()}
		default:
			r.merge(&p, site, tree)
		}
	}
	return []proposal{p}
}

func (r *argoRewriter) merge(p *proposal, site argo.Site, tree ast.Node) {
	text := site.Scalar.Value
	c, obstacle := newCondition(site, tree)
	p.refusal = cmp.Or(obstacle, r.neighbours.matched(site, text))
	if p.refusal != nil {
		return
	}
	m := newMerger(c, r.releases)
	p.edits, p.refusal = m.edits()
	if p.refusal != nil {
		return
	}
	for i := range p.edits {
		p.edits[i].Text = r.tamper(p.edits[i].Text)
	}
	after := mustApply(text, p.edits)
	p.refusal = unwritable(site, strings.TrimSpace(after))
	if p.refusal != nil {
		p.edits = nil
		return
	}
	probes := m.probes()
	p.refusal = cmp.Or(c.tagsDoubt(), r.timingDoubt(c), m.doubt, r.neighbours.reshaped())
	if p.refusal == nil {
		difference := verify.ArgoCondition(text, after, probes)
		p.refusal = refuseDifference(difference)
		if difference != nil && !difference.Shown {
			p.edits = nil
		}
	}
	// A suggestion may fail where the original answers, or answer where it fails, but never give the opposite.
	if p.refusal != nil && p.edits != nil && (m.mayFlip || verify.ArgoOpposite(text, after, probes) != nil) {
		p.edits = nil
	}
}

// tagsDoubt finds a reason for which one of the condition's tags should stay simple.
func (c *condition) tagsDoubt() *refusal {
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

func newCondition(site argo.Site, tree ast.Node) (*condition, *refusal) {
	c := &condition{
		site:   site,
		tree:   tree,
		byTag:  map[*ast.Tag]argo.Variable{},
		quoted: map[string]bool{},
		pasted: map[string]bool{},
	}
	if site.NearUnclosed {
		return nil, refuse(nearUnclosed)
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
			return nil, &refusal{foreignTag, tag.In(site.Scalar.Value)}
		}
		v, obstacle := resolve(site.Scope, tag)
		switch {
		case obstacle != nil:
			return nil, obstacle
		case argo.IsExpression(tag) && v.Path != v.Name:
			return nil, &refusal{foreignTag, tag.In(site.Scalar.Value)}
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
func unwritable(site argo.Site, tag string) *refusal {
	body := tag[len("{{") : len(tag)-len("}}")]
	switch {
	case strings.Contains(body, "{{") || strings.Contains(body, "}}"):
		return refuse("double braces in a string would end the tag")
	case encodedTwice(site) && strings.ContainsAny(body, "<>&\"\\\n\r\t\u2028\u2029"):
		return refuse(`in a pod's metrics, a tag that holds < > & " or \ fails the workflow`)
	case site.Field == argo.CronCondition && strings.ContainsAny(body, "\"\\\n\r\t"):
		return refuse(`in a CronWorkflow's when, a tag cannot hold " or \`)
	default:
		return nil
	}
}
