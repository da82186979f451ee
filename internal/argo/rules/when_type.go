package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var argoWhenType = &check.Rule{
	Name:     "argo-when-type",
	Severity: check.Warning,
	Summary:  "A condition of Argo's that cannot mean what it says",
	Doc: check.Doc(`
Argo pastes a value into a ´when´, and then parses it. So:

- ´true´ becomes a boolean, and never equals ´'true'´;
- an unquoted date is a subtraction;
- an unquoted hash, an empty value or a word with a hyphen fails.

The rule runs each ´when´ on the defaults, arguments, enums and loop items in the manifests. It reports a value on which the
condition fails, whatever the other tags hold. It also reports a part that fails on every value, such as ´in ('north')´: one
value in brackets is no list.

In expr, be it a tag or a [field](argo.md#fields-that-hold-expr), a workflow's variables are strings, exit codes too, and never equal
´true´ or 1. In both languages the rule finds a phase that does not exist, such as ´Errored´ or ´Success´.
Correcting any of these changes what runs, so there is no fix.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  entrypoint: main
  arguments:
    parameters: [{name: deploy, value: "true"}]
  templates:
    - name: main
      steps:
        - - name: deploy
            template: deploy
            when: "{{workflow.parameters.deploy}} == 'true'"
    - name: deploy
      container: {image: deployer}
`,
	Harm: check.Doc(
		`govaluate gets ´true == 'true'´, which is false. The step is skipped, and the workflow succeeds without deploying.`,
	),
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		for _, e := range w.expressions {
			checkOperands(p, w, e)
		}
		if !w.Field.IsCondition() {
			return
		}
		checkComparedPhases(p, w)
		// These name the cause, which a run of the condition cannot.
		found := slices.Concat(unquotedText(w), pastedValues(w), bareWordInCron(w))
		for _, d := range found {
			p.Report(d)
		}
		if len(found) == 0 {
			checkValues(p, w)
		}
	}),
}

var (
	unquotedHash = regexp.MustCompile(`\b[0-9]+[a-f][0-9a-f]{2,}\b`)
	unquotedDate = lazy.Regexp(`\b\d{4}-\d\d-\d\d\b`)
	hyphenedWord = lazy.Regexp(`\b[A-Za-z_]\w*[-/]\w[-/\w]*`)
	tagOrString  = lazy.Regexp(`(?s)\{\{.*?\}\}|['"](\{\{.*?\}\}|\\.|[^'"])*['"]|\[[^\]]*\]`)
	namedAsHash  = lazy.Regexp(`(?i)[-_.](sha|sha1|sha256|hash|commit|digest|uid|uuid|date)$`)
)

// withoutTags blanks out the tags and strings of a condition.
func (w *workflowSite) withoutTags() string {
	return tagOrString().ReplaceAllStringFunc(w.Value, func(part string) string { return strings.Repeat(" ", len(part)) })
}

func unquotedText(w *workflowSite) (found []check.Diagnostic) {
	for _, kind := range []struct {
		pattern     *regexp.Regexp
		consequence string
	}{
		{unquotedDate(), "a subtraction, and not as a date"},
		{unquotedHash, "a number and then a word, and fails"},
		{hyphenedWord(), "arithmetic on words, and fails"},
	} {
		for _, at := range kind.pattern.FindAllStringIndex(w.withoutTags(), -1) {
			if word := w.Value[at[0]:at[1]]; !strings.HasPrefix(word, "0x") {
				found = append(found, check.Diagnostic{
					Place:   w.At(ast.Span{Start: at[0], End: at[1]}),
					Message: fmt.Sprintf("govaluate reads %s as %s", word, kind.consequence),
					Advice:  "put both sides in quotes",
				})
			}
		}
	}
	return found
}

// bareWordInCron finds a word without quotes, which only a workflow's own conditions take for a string.
func bareWordInCron(w *workflowSite) []check.Diagnostic {
	words := ast.All[*ast.Name](w.condition)
	if w.Field != argo.CronCondition || len(words) == 0 {
		return nil
	}
	return []check.Diagnostic{{
		Place:   w.At(words[0].Span),
		Message: "a CronWorkflow's when fails on a word without quotes, and the workflow does not start",
		Advice:  "put text in quotes, and read variables in a {{= }} tag",
	}}
}

func checkComparedPhases(p *check.Pass, w *workflowSite) {
	for _, pair := range ast.All[*ast.Binary](w.condition) {
		for side, other := range comparisons(pair) {
			if quoted, ok := side.(*ast.Template); ok && len(quoted.Parts) == 1 {
				side = quoted.Parts[0]
			}
			tag, isTag := side.(*ast.Tag)
			word, written := tree.Text(other)
			if bare, ok := other.(*ast.Name); ok {
				word = bare.Name
				written = true
			}
			if isTag && written {
				name, _ := argo.VariableName(tag)
				checkPhase(p, w, other, name, word)
			}
		}
	}
}

func pastedValues(w *workflowSite) (found []check.Diagnostic) {
	for _, pair := range ast.All[*ast.Binary](w.condition) {
		if pair.Op != ast.Equal && pair.Op != ast.NotEqual && pair.Op != ast.In && pair.Op != ast.Matches &&
			pair.Op != ast.NotMatches {
			continue
		}
		others := []ast.Node{pair.Right}
		if tuple, ok := ast.Unparen(pair.Right).(*ast.Tuple); ok {
			others = tuple.Items
		}
		for _, other := range others {
			found = append(found, pairFault(w, pair, pair.Left, other)...)
			found = append(found, pairFault(w, pair, other, pair.Left)...)
		}
	}
	return found
}

func pairFault(w *workflowSite, pair *ast.Binary, side, other ast.Node) []check.Diagnostic {
	d := check.Diagnostic{Place: w.At(pair.Span), Advice: "quote both sides, or neither"}
	switch side := ast.Unparen(side).(type) {
	case *ast.Template:
		_, isBoolean := other.(*ast.Bool)
		if !isBoolean && !tree.IsNumber(other) {
			return nil
		}
		d.Message = fmt.Sprintf("the quoted tag is a string, which never equals %s", w.Brief(other))
	case *ast.Tag:
		name, named := argo.VariableName(side)
		text, quoted := tree.Text(other)
		_, notNumber := strconv.ParseFloat(text, 64)
		isPlainNumber := notNumber == nil && strings.Trim(text, "-0123456789.") == ""
		shown := w.shown(side)
		odd := slices.IndexFunc(shown, breaksUnquoted)
		switch {
		case !named || slices.ContainsFunc(shown, func(value string) bool { return strings.ContainsAny(value, `'"`) }):
			return nil
		case quoted && pair.Op <= ast.In && (text == "true" || text == "false" || isPlainNumber):
			d.Message = fmt.Sprintf(
				"the value %s is pasted in without quotes, so it is no string and never equals %s",
				text,
				w.Brief(other),
			)
		case odd >= 0:
			d = mayBe(w, side, shown[odd], "which govaluate misreads or rejects without quotes")
			d.Advice = "put the tag in quotes"
		case len(shown) == 0 && namedAsHash().MatchString(name):
			d.Place = w.At(side.Span)
			d.Advice = "put the tag in quotes"
			d.Message = name + " seems to be a hash or a date, which govaluate misreads or rejects without quotes"
		case quoted && pair.Op <= ast.In && len(shown) == 0 && !argo.IsExpression(side) && w.holdsFreeText(name) &&
			!engine.Holds(text+" == "+other.Range().In(w.Value)):
			d.Advice = "put the tag in quotes"
			d.Message = fmt.Sprintf("if %s is %s, govaluate misreads or rejects it without quotes", name, w.Brief(other))
		default:
			return nil
		}
	default:
		return nil
	}
	return []check.Diagnostic{d}
}

func (w *workflowSite) holdsFreeText(name string) bool {
	v, known := w.Scope.Lookup(name)
	return known && !v.Closed()
}

var oddValue = lazy.Regexp(
	`^([0-9]+[a-f][0-9a-f]{2,}|\d{4}-\d\d-\d\d.*|[A-Za-z_]\w*[-/]\w[-/.\w]*|v?\d+\.\d+\.\d[-.\w]*)$`,
)

func breaksUnquoted(value string) bool { return oddValue().MatchString(value) }
