package rewrite

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// argoTagsPass swaps each simple tag for an expr tag that reads the same variable.
//
//	{{inputs.parameters.message}}        {{=inputs.parameters.message}}
//	{{ steps.flip-coin.outputs.result }} {{= steps['flip-coin'].outputs.result }}
//	{{workflow.parameters}}              {{=workflow.parameters.json}}
var argoTagsPass = Pass{Name: "argo-tags", Doc: "turn Argo's simple tags into {{= }} tags"}

// Argo keeps a step's stdout only if a text search finds steps['name'].outputs.result, with these very quotes.
var argoStyle = toexpr.Style{SingleQuotes: true}

var fieldsWithoutExpressions = map[argo.Field]string{
	argo.Unfilled:       "Argo does not fill in tags here",
	argo.RawName:        "Argo checks this name as it is written, and accepts only simple tags in it",
	argo.ArtifactSource: "an artifact's from is looked up by name, so it has no expression form",
	argo.RealtimeGauge:  "a realtime gauge's value is looked up by name, so it has no expression form",
}

const nearUnclosed = "the template has a {{ that is never closed, after which Argo fills in only a simple tag"

func (r *argoRewriter) tags(site argo.Site) []proposal {
	text := site.Scalar.Value
	template, _ := legacy.ParseTemplate(text) // an unclosed tag is text, and the site knows of it
	var proposals []proposal
	for _, tag := range ast.All[*ast.Tag](template) {
		if site.Field == argo.Unfilled && !argo.LooksOwn(tag) {
			continue
		}
		p := r.tag(site, tag)
		if !r.options.runs(argoTagsPass) && !p.current {
			p = proposal{Span: p.Span, refusal: refuseSwitchedOff(argoTagsPass)}
		}
		p.dialect = Fasttemplate
		proposals = append(proposals, p)
	}
	if site.Field == argo.StepCondition {
		keepUnfilledAnswer(text, proposals)
	}
	return proposals
}

func (r *argoRewriter) tag(site argo.Site, tag *ast.Tag) proposal {
	refused := func(cause string) proposal { return proposal{Span: tag.Span, refusal: refuse(cause)} }
	matched := r.neighbours.matched(site, tag.In(site.Scalar.Value))
	nested := strings.Contains(tag.Body, "{{")
	switch {
	case argo.IsExpression(tag) && nested:
		return refused("Argo cannot parse a tag inside an expression tag; name the variable instead")
	case argo.IsExpression(tag):
		return proposal{Span: tag.Span, current: true}
	case !argo.LooksOwn(tag):
		return refused("the tag names none of Argo's variables, so it is left for another tool")
	case site.Adrift():
		return refused(placedByHelm)
	case argo.IsUnknown(tag.Body):
		return refused(computedByHelm)
	case fieldsWithoutExpressions[site.Field] != "":
		return refused(fieldsWithoutExpressions[site.Field])
	case site.NearUnclosed:
		return refused(nearUnclosed)
	case matched != nil:
		return proposal{Span: tag.Span, refusal: matched}
	case nested:
		return r.nestedTag(site, tag)
	}
	v, obstacle := resolve(site.Scope, tag)
	switch {
	case obstacle != nil:
		return proposal{Span: tag.Span, refusal: obstacle}
	case site.Field == argo.OutputReference:
		return r.outputReference(site, tag, v)
	default:
		return r.swap(site, tag, v)
	}
}

// resolve finds the variable that a tag reads, or says why an expression cannot read it.
func resolve(scope argo.Scope, tag *ast.Tag) (argo.Variable, *refusal) {
	name, ok := argo.VariableName(tag)
	if !ok {
		return argo.Variable{}, refuse("Argo leaves this tag as text, because of a line break, quote or third brace in it")
	}
	v, ok := scope.Lookup(name)
	switch {
	case !ok:
		missing := &refusal{"the variable is not in scope here, and Argo would no longer check it", name}
		if near, ok := scope.Nearest(name); ok {
			missing.detail += " (did you mean " + near + "?)"
		}
		return v, missing
	case v.Hopeless:
		return v, refuse(v.Obstacle)
	default:
		return v, nil
	}
}

// read builds the expression that reads a dotted name.
func read(path string) ast.Node {
	parts := strings.Split(path, ".")
	var n ast.Node = &ast.Name{Name: parts[0]}
	for _, part := range parts[1:] {
		if argo.HeldBack(part) {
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

func (r *argoRewriter) swap(site argo.Site, tag *ast.Tag, v argo.Variable) proposal {
	text := site.Scalar.Value
	p := proposal{Span: tag.Span}
	expression := toexpr.Print(read(v.Path), argoStyle)
	bracketed := strings.Contains(expression, "'")
	switch {
	case site.Field == argo.CheckedName && !r.knownToValidator(site.Scope, v):
		p.refusal = refuse("Argo's validator would take an expression tag here for a name, and refuse it")
		return p
	case bracketed && site.Field.IsCondition() && openQuote(text[:tag.Start], false) != 0:
		p.refusal = refuse("the quotes of ['name'] would end govaluate's string while the tag is unfilled")
		return p
	case site.Field.IsCondition() && (bracketed && argo.IsUnknown(text[:tag.Start]) || argo.IsUnknown(text) && strings.Contains(text, "~")):
		p.refusal = refuse("Helm supplies a part of the condition, which may quote the tag or match it unfilled")
		return p
	case bracketed && r.mayBeParsedUnfilled(site, v):
		p.refusal = refuse(
			"the tag may stay unfilled, and the quotes of ['name'] would then break the expression that it ends up in",
		)
		return p
	case bracketed && site.Field == argo.EmbeddedYAML && openQuote(lastLine(text[:tag.Start]), true) == '\'':
		// A double quote breaks a tag that is still unfilled when the pod is made.
		if v.Stage&filledAtOnce == 0 {
			p.refusal = refuse("the quotes of ['name'] would end a string of the embedded YAML")
			return p
		}
		expression = toexpr.Print(read(v.Path), toexpr.Style{})
	}
	after := r.tamper(expressionTag(tag, expression))
	p.edits = replacing(tag.Span, after)
	p.refusal = r.swapDoubt(site, v)
	if p.refusal == nil {
		p.checkSwap(tag.In(text), after, verify.Variable{Names: []string{v.Name, v.Path}, Probes: textProbes})
	}
	return p
}

// filledAtOnce are the stages that are over before Argo makes any use of a template.
const filledAtOnce = argo.Global | argo.Input | argo.Local

func (r *argoRewriter) mayBeParsedUnfilled(site argo.Site, v argo.Variable) bool {
	switch site.Field {
	case argo.Expression:
		return v.Stage&filledAtOnce == 0
	case argo.Argument:
		return r.mayStayUnfilled(v) && site.Scope.InputMayBeTested(site.Parameter())
	default:
		return false
	}
}

func (r *argoRewriter) swapDoubt(site argo.Site, v argo.Variable) *refusal {
	switch {
	// In a condition, govaluate fails on a map either way.
	case v.Obstacle != "" && (v.Obstacle != argo.MapItem || !site.Field.IsCondition()):
		return refuse(v.Obstacle)
	case site.Field == argo.Argument && v.Stage == argo.Results && v.MayBeMissing && !v.HasDefault &&
		r.releases.MayDefaultMissingOutputs() && site.Scope.InputMayHaveDefault(site.Parameter()):
		return refuse(
			"if the step is skipped, only a simple tag falls back on the input's default (Argo 3.7.16, 4.0.7 and later)",
		)
	// Where the text is parsed, an unfilled tag fails in either spelling.
	case r.mayStayUnfilled(v) && site.Field != argo.Expression && site.Field != argo.LoopSource && !site.Field.IsCondition():
		if v.Stage == argo.Results {
			return refuse("if the step gives no output, Argo before 4.0.2 passes the tag on as text, " +
				"so its spelling counts; --argo-version can allow it")
		}
		return refuse("in a run that lacks the variable, Argo passes the tag on as text, so its spelling counts")
	case (v.Stage == argo.Results && !site.Field.IsCondition() || v.Name == "item") && r.neighbours.reshaped() != nil:
		return r.neighbours.reshaped()
	default:
		return keepsSimple(site, v)
	}
}

func (r *argoRewriter) mayStayUnfilled(v argo.Variable) bool {
	return v.MayBeMissing && (v.Stage != argo.Results || r.releases.MayLeaveMissingOutputs())
}

// keepsSimple finds the reasons to leave a simple tag that hold for a swap and a merge alike.
func keepsSimple(site argo.Site, v argo.Variable) *refusal {
	switch {
	case v.FromCaller:
		return &refusal{
			"the caller must supply the variable, and Argo's validator checks that only for a simple tag",
			v.Name,
		}
	case site.Scope.Crowded():
		return refuse("the template has hundreds of steps in scope, and the controller reads them all for each expr tag")
	default:
		return nil
	}
}

var textProbes = []string{"a", "", " <b c=\"d\">&\\ it's\né "}

// checkSwap withdraws the proposal if the executed check tells the two tags apart.
func (p *proposal) checkSwap(before, after string, variables ...verify.Variable) {
	if difference := verify.ArgoTags(before, after, variables); difference != nil {
		p.edits = nil
		p.alongside = nil
		p.refusal = refuseDifference(difference)
	}
}

func (r *argoRewriter) knownToValidator(scope argo.Scope, v argo.Variable) bool {
	return v.Declared &&
		(v.Stage == argo.Global && !slices.ContainsFunc(v.Shown(), r.mayHideTag) || v.Stage == argo.Input && !scope.Inline())
}

// mayHideTag reports whether a value has a tag in it, or may have once it is rendered and compiled.
func (r *argoRewriter) mayHideTag(value string) bool {
	return argo.HoldsTag(value) || argo.IsUnknown(value) || r.varying != nil && argo.MentionsVariable(value)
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
func keepUnfilledAnswer(text string, proposals []proposal) {
	var edits []source.Edit
	for _, p := range proposals {
		if p.applies(false) {
			edits = append(edits, p.edits...)
		}
	}
	if len(edits) == 0 || verify.FalseUnfilled(text) == verify.FalseUnfilled(mustApply(text, edits)) {
		return
	}
	for i, p := range proposals {
		if p.applies(false) {
			proposals[i].refusal = refuse(
				"Argo may test this condition with its tags unfilled, and the = would change that answer",
			)
		}
	}
}
