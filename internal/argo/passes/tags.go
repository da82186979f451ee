package passes

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Tags swaps each simple tag for an expr tag that reads the same variable.
//
//	{{inputs.parameters.message}}        {{=inputs.parameters.message}}
//	{{ steps.flip-coin.outputs.result }} {{= steps['flip-coin'].outputs.result }}
//	{{workflow.parameters}}              {{=workflow.parameters.json}}
var Tags = pass.Pass{Name: "argo-tags", Doc: "turn Argo's simple tags into {{= }} tags"}

// Argo keeps a step's stdout only if a text search finds steps['name'].outputs.result, with these very quotes.
var argoStyle = toexpr.Style{SingleQuotes: true}

var fieldsWithoutExpressions = map[argo.Field]string{
	argo.Unfilled:       "Argo does not fill in tags here",
	argo.RawName:        "Argo checks this name as it is written, and accepts only simple tags in it",
	argo.ArtifactSource: "an artifact's from is looked up by name, so it has no expression form",
	argo.RealtimeGauge:  "a realtime gauge's value is looked up by name, so it has no expression form",
}

const placedByHelm = "Helm's own actions decide which field this is, or in what scope"

// ComputedByHelm is the cause for a tag whose text is not known until its chart is rendered.
const ComputedByHelm = "Helm computes the tag, or does more with its string than print it"

const nearUnclosed = "the template has a {{ that is never closed, after which Argo fills in only a simple tag"

func (r *Rewriter) tags(site argo.Site) []pass.Proposal {
	text := site.Scalar.Value
	template, _ := legacy.ParseTemplate(text) // an unclosed tag is text, and the site knows of it
	var proposals []pass.Proposal
	for _, tag := range ast.All[*ast.Tag](template) {
		if site.Field == argo.Unfilled && !argo.LooksOwn(tag) {
			continue
		}
		p := r.tag(site, tag)
		if !r.options.Runs(Tags) && !p.Current {
			p = pass.Proposal{Span: p.Span, Refusal: pass.RefuseSwitchedOff(Tags)}
		}
		p.Dialect = pass.Fasttemplate
		proposals = append(proposals, p)
	}
	if site.Field == argo.StepCondition {
		keepUnfilledAnswer(text, proposals)
	}
	return proposals
}

func (r *Rewriter) tag(site argo.Site, tag *ast.Tag) pass.Proposal {
	refused := func(cause string) pass.Proposal { return pass.Proposal{Span: tag.Span, Refusal: pass.Refuse(cause)} }
	matched := r.neighbours.matched(site, tag.In(site.Scalar.Value))
	nested := strings.Contains(tag.Body, "{{")
	switch {
	case argo.IsExpression(tag) && nested:
		return refused("Argo cannot parse a tag inside an expression tag; name the variable instead")
	case argo.IsExpression(tag):
		return pass.Proposal{Span: tag.Span, Current: true}
	case !argo.LooksOwn(tag):
		return refused("the tag names none of Argo's variables, so it is left for another tool")
	case site.PlaceUnknown():
		return refused(placedByHelm)
	case argo.IsUnknown(tag.Body):
		return refused(ComputedByHelm)
	case fieldsWithoutExpressions[site.Field] != "":
		return refused(fieldsWithoutExpressions[site.Field])
	case site.NearUnclosed:
		return refused(nearUnclosed)
	case matched != nil:
		return pass.Proposal{Span: tag.Span, Refusal: matched}
	case nested:
		return r.nestedTag(site, tag)
	}
	v, obstacle := resolve(site.Scope, tag)
	switch {
	case obstacle != nil:
		return pass.Proposal{Span: tag.Span, Refusal: obstacle}
	case site.Field == argo.OutputReference:
		return r.outputReference(site, tag, v)
	default:
		return r.swap(site, tag, v)
	}
}

// resolve finds the variable that a tag reads, or says why an expression cannot read it.
func resolve(scope argo.Scope, tag *ast.Tag) (argo.Variable, *pass.Refusal) {
	name, ok := argo.VariableName(tag)
	if !ok {
		return argo.Variable{}, pass.Refuse("Argo leaves this tag as text, " +
			"because of a line break, quote or third brace in it")
	}
	v, ok := scope.Lookup(name)
	switch {
	case !ok:
		missing := &pass.Refusal{
			Cause:  "the variable is not in scope here, and Argo would no longer check it",
			Detail: name,
		}
		if near, ok := scope.Nearest(name); ok {
			missing.Detail += " (did you mean " + near + "?)"
		}
		return v, missing
	case v.Inexpressible:
		return v, pass.Refuse(v.Obstacle)
	default:
		return v, nil
	}
}

// read builds the expression that reads a dotted name.
func read(path string) ast.Node {
	parts := strings.Split(path, ".")
	var n ast.Node = &ast.Name{Name: parts[0]}
	for _, part := range parts[1:] {
		if argo.DelaysExpression(part) {
			n = &ast.Index{X: n, Key: &ast.String{Value: part}}
		} else {
			n = &ast.Member{X: n, Name: part}
		}
	}
	return n
}

// expressionTag writes an expr tag with the padding of the simple tag that it replaces.
func expressionTag(old *ast.Tag, expression string) string {
	before, after, _ := strings.Cut(old.Body, strings.TrimSpace(old.Body))
	return "{{=" + before + expression + after + "}}"
}

func (r *Rewriter) swap(site argo.Site, tag *ast.Tag, v argo.Variable) pass.Proposal {
	text := site.Scalar.Value
	p := pass.Proposal{Span: tag.Span}
	expression := toexpr.Print(read(v.Path), argoStyle)
	bracketed := strings.Contains(expression, "'")
	switch {
	case site.Field == argo.CheckedName && !r.knownToValidator(site.Scope, v):
		p.Refusal = pass.Refuse("Argo's validator would take an expression tag here for a name, and refuse it")
		return p
	case bracketed && site.Field.IsCondition() && openQuote(text[:tag.Start], false) != 0:
		p.Refusal = pass.Refuse("the quotes of ['name'] would end govaluate's string while the tag is unfilled")
		return p
	case site.Field.IsCondition() &&
		(bracketed && argo.IsUnknown(text[:tag.Start]) || argo.IsUnknown(text) && strings.Contains(text, "~")):
		p.Refusal = pass.Refuse("Helm supplies a part of the condition, which may quote the tag or match it unfilled")
		return p
	case bracketed && r.mayBeParsedUnfilled(site, v):
		p.Refusal = pass.Refuse(
			"the tag may stay unfilled, and the quotes of ['name'] would then break the expression that it ends up in",
		)
		return p
	case bracketed && site.Field == argo.EmbeddedYAML && openQuote(lastLine(text[:tag.Start]), true) == '\'':
		// A double quote breaks a tag that is still unfilled when the pod is made.
		if v.Stage&filledAtOnce == 0 {
			p.Refusal = pass.Refuse("the quotes of ['name'] would end a string of the embedded YAML")
			return p
		}
		expression = toexpr.Print(read(v.Path), toexpr.Style{})
	}
	after := r.tamper(expressionTag(tag, expression))
	p.Edits = pass.Replacing(tag.Span, after)
	p.Refusal = r.swapDoubt(site, v)
	if p.Refusal == nil {
		checkSwap(&p, tag.In(text), after, engine.Variable{Names: []string{v.Name, v.Path}, Probes: textProbes})
	}
	return p
}

// filledAtOnce are the stages that are over before Argo makes any use of a template.
const filledAtOnce = argo.Global | argo.Input | argo.Local

func (r *Rewriter) mayBeParsedUnfilled(site argo.Site, v argo.Variable) bool {
	switch site.Field {
	case argo.Expression:
		return v.Stage&filledAtOnce == 0
	case argo.Argument:
		return r.mayStayUnfilled(v) && site.Scope.InputMayBeTested(site.Parameter())
	default:
		return false
	}
}

func (r *Rewriter) swapDoubt(site argo.Site, v argo.Variable) *pass.Refusal {
	switch {
	// In a condition, govaluate fails on a map either way.
	case v.Obstacle != "" && (v.Obstacle != argo.MapItem || !site.Field.IsCondition()):
		return pass.Refuse(v.Obstacle)
	case site.Field == argo.Argument && v.Stage == argo.Results && v.MayBeMissing && !v.HasDefault &&
		r.releases.MayDefaultMissingOutputs() && site.Scope.InputMayHaveDefault(site.Parameter()):
		return pass.Refuse(
			"if the step is skipped, only a simple tag falls back on the input's default (Argo 3.7.16, 4.0.7 and later)",
		)
	// Where the text is parsed, an unfilled tag fails in either spelling.
	case r.mayStayUnfilled(v) &&
		site.Field != argo.Expression && site.Field != argo.LoopSource && !site.Field.IsCondition():
		if v.Stage == argo.Results {
			return pass.Refuse("if the step gives no output, Argo before 4.0.2 passes the tag on as text, " +
				"so its spelling counts; --argo-version can allow it")
		}
		return pass.Refuse("in a run that lacks the variable, Argo passes the tag on as text, so its spelling counts")
	case (v.Stage == argo.Results && !site.Field.IsCondition() || v.Name == "item") && r.neighbours.reshaped() != nil:
		return r.neighbours.reshaped()
	default:
		return keepsSimple(site, v)
	}
}

func (r *Rewriter) mayStayUnfilled(v argo.Variable) bool {
	return v.MayBeMissing && (v.Stage != argo.Results || r.releases.MayLeaveMissingOutputs())
}

// keepsSimple finds the reasons to leave a simple tag that hold for a swap and a merge alike.
func keepsSimple(site argo.Site, v argo.Variable) *pass.Refusal {
	switch {
	case v.FromCaller:
		return &pass.Refusal{
			Cause:  "the caller must supply the variable, and Argo's validator checks that only for a simple tag",
			Detail: v.Name,
		}
	case site.Scope.HasManySteps():
		return pass.Refuse("the template has hundreds of steps in scope, " +
			"and the controller reads them all for each expr tag")
	default:
		return nil
	}
}

var textProbes = []string{"a", "", " <b c=\"d\">&\\ it's\né "}

// checkSwap withdraws the proposal if the executed check tells the two tags apart.
func checkSwap(p *pass.Proposal, before, after string, variables ...engine.Variable) {
	if difference := engine.CompareTags(before, after, variables); difference != nil {
		p.Edits = nil
		p.Alongside = nil
		p.Refusal = pass.RefuseDifference(difference)
	}
}

func (r *Rewriter) knownToValidator(scope argo.Scope, v argo.Variable) bool {
	switch {
	case !v.Declared:
		return false
	case v.Stage == argo.Global:
		return !slices.ContainsFunc(v.Shown(), r.mayHideTag)
	default:
		return v.Stage == argo.Input && !scope.Inline()
	}
}

// mayHideTag reports whether a value has a tag in it, or may have once it is rendered and compiled.
func (r *Rewriter) mayHideTag(value string) bool {
	return argo.HoldsTag(value) || argo.IsUnknown(value) || r.Varying != nil && argo.MentionsVariable(value)
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// openQuote returns the quote mark of the string that text ends inside, or 0.
// In YAML a string ends at its own mark; in govaluate, at either. Quotes inside tags do not count.
func openQuote(text string, paired bool) (open byte) {
	template, _ := legacy.ParseTemplate(text)
	for _, part := range ast.All[*ast.Text](template) {
		for i := 0; i < len(part.Value); i++ {
			switch c := part.Value[i]; {
			case c == '\\' && (open == '"' || !paired):
				i++
			case c != '\'' && c != '"':
			case open == 0:
				open = c
			case open == c || !paired:
				open = 0
			}
		}
	}
	return open
}

// keepUnfilledAnswer cancels the swaps in a condition if its answer with the tags unfilled would change.
// Argo asks for that answer before it expands a loop, and when a step has given no output.
func keepUnfilledAnswer(text string, proposals []pass.Proposal) {
	var edits []source.Edit
	for _, p := range proposals {
		if p.Applies(false) {
			edits = append(edits, p.Edits...)
		}
	}
	if len(edits) == 0 || engine.FalseUnfilled(text) == engine.FalseUnfilled(pass.MustApply(text, edits)) {
		return
	}
	for i, p := range proposals {
		if p.Applies(false) {
			proposals[i].Refusal = pass.Refuse(
				"Argo may test this condition with its tags unfilled, and the = would change that answer",
			)
		}
	}
}
