package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/secret"
)

var argoWhenType = &check.Rule{
	Name:     "argo-when-type",
	Severity: check.Warning,
	Summary:  "A condition of Argo's that cannot mean what it says",
	Doc: check.Doc(`
In a ´when´, a value is pasted in and then parsed, so ´true´ becomes a boolean and never equals ´'true'´. An unquoted date is a
subtraction, and an unquoted hash or a word with a hyphen fails. In an expr tag every variable is a string, and never equals ´true´ or 1.
Correcting any of these changes what runs, so there is no fix.`),
	Example: `-- workflow.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
spec:
  arguments:
    parameters: [{name: deploy, value: "true"}]
  templates:
    - name: main
      steps:
        - - name: deploy
            template: deploy
            when: "{{workflow.parameters.deploy}} == 'true'"
`,
	Run: check.On(func(p *check.Pass, w *workflowSite) {
		for _, tag := range w.tags {
			ast.Walk(tag.root, func(n ast.Node) bool {
				checkStringOperands(p, w, n)
				return true
			})
		}
		if w.Field.IsCondition() {
			checkUnquotedText(p, w)
			checkPasted(p, w)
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

func checkUnquotedText(p *check.Pass, w *workflowSite) {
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
				p.Report(check.Diagnostic{
					Place:   w.At(ast.Span{Start: at[0], End: at[1]}),
					Message: fmt.Sprintf("govaluate reads %s as %s", word, kind.consequence),
					Advice:  "put both sides in quotes",
				})
			}
		}
	}
}

func checkPasted(p *check.Pass, w *workflowSite) {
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
			checkPair(p, w, pair, pair.Left, other)
			checkPair(p, w, pair, other, pair.Left)
		}
	}
}

func checkPair(p *check.Pass, w *workflowSite, pair *ast.Binary, side, other ast.Node) {
	d := check.Diagnostic{Place: w.At(pair.Span), Advice: "quote both sides, or neither"}
	switch side := ast.Unparen(side).(type) {
	case *ast.Template:
		_, isBoolean := other.(*ast.Bool)
		if !isBoolean && !tree.IsNumber(other) {
			return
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
			return
		case quoted && pair.Op <= ast.In && (text == "true" || text == "false" || isPlainNumber):
			d.Message = fmt.Sprintf(
				"the value %s is pasted in without quotes, so it is no string and never equals %s",
				text,
				w.Brief(other),
			)
		case odd >= 0:
			d.Place = w.At(side.Span)
			d.Advice = "put the tag in quotes"
			spelling := check.Shorten(strconv.Quote(shown[odd]))
			d.Message = fmt.Sprintf("%s may be %s, which govaluate misreads or rejects without quotes", name, spelling)
			d.Quoted = []check.QuotedValue{
				{Name: name, File: w.File, Value: shown[odd], Shown: spelling, Masked: secret.Masked},
			}
		case len(shown) == 0 && namedAsHash().MatchString(name):
			d.Place = w.At(side.Span)
			d.Advice = "put the tag in quotes"
			d.Message = name + " seems to be a hash or a date, which govaluate misreads or rejects without quotes"
		default:
			return
		}
	default:
		return
	}
	p.Report(d)
}

var oddValue = lazy.Regexp(
	`^([0-9]+[a-f][0-9a-f]{2,}|\d{4}-\d\d-\d\d.*|[A-Za-z_]\w*[-/]\w[-/.\w]*|v?\d+\.\d+\.\d[-.\w]*)$`,
)

func breaksUnquoted(value string) bool { return oddValue().MatchString(value) }

// checkStringOperands finds a variable that an expr tag uses as a boolean or a number.
func checkStringOperands(p *check.Pass, w *workflowSite, n ast.Node) {
	isVariable := func(n ast.Node) bool {
		name, ok := argo.DottedName(ast.Unparen(n))
		v, known := w.Scope.Lookup(name)
		return ok && known && !v.Inexpressible && v.Obstacle == "" && v.Path == v.Name
	}
	report := func(x ast.Node, consequence, advice string) {
		if x != nil && isVariable(x) {
			p.Report(check.Diagnostic{
				Place:   w.At(n.Range()),
				Message: fmt.Sprintf("`%s` is a string, %s", w.Brief(x), consequence),
				Advice:  advice,
			})
		}
	}
	const asBoolean = "on which a boolean operator fails"
	const compareText = "compare it with 'true'"
	switch n := n.(type) {
	case *ast.Unary:
		if n.Op == ast.Not {
			report(n.X, asBoolean, compareText)
		}
	case *ast.Conditional:
		if n.Then != nil {
			report(n.Cond, asBoolean, compareText)
		}
	case *ast.Binary:
		for _, sides := range [][2]ast.Node{{n.Left, n.Right}, {n.Right, n.Left}} {
			x := sides[0]
			other := sides[1]
			_, isBoolean := other.(*ast.Bool)
			switch {
			case tree.IsLogical(n.Op) && x == n.Left:
				report(x, asBoolean, compareText)
			case (n.Op == ast.Equal || n.Op == ast.NotEqual) && (isBoolean || tree.IsNumber(other)):
				report(x, "which never equals "+w.Brief(other), "compare it with '"+w.Brief(other)+"'")
			case (n.Op.Orders() || tree.IsArithmetic(n.Op)) && tree.IsNumber(other):
				report(x, "and expr fails on a string beside a number", "convert it with asInt or asFloat")
			}
		}
	}
}
