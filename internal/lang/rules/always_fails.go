package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

var alwaysFails = &check.Rule{
	Name:     "always-fails",
	Severity: check.Error,
	Summary:  "An expression or a lookup that parses, and fails whenever it is evaluated",
	Doc: check.Doc(`
| In | Reported |
|---|---|
| govaluate | An operand of the wrong type, whatever the variables hold: ´x in ('a')´, ´1 < x < 3´, ´x + 1 && y´ |
| pongo2 | ´x % 0´; a minus before a text; ´date´, ´time´ or ´pluralize´ of a text; a malformed argument of ´slice´, ´yesno´ or ´pluralize´ |
| Hiera | A cycle of interpolation; a dotted key that leads into a scalar; a value that its merge cannot take; a Ruby symbol; a key that is a boolean or null |

A lookup that some nodes are spared, by a file of their own or another backend, is a note. There is no fix, since there is no result to keep.
For Argo's ´when´, see ´argo-when-type´.`),
	Example: `-- .varmigrate.yaml --
expressions:
  - {files: alerts.yaml, path: "alerts[*].condition", dialect: govaluate}
-- alerts.yaml --
alerts:
  - condition: "load > 0.9 && region in ('north')"
`,
	Harm: check.Doc(`
The rule gives false while the load is low. Once it is high, govaluate returns an error, so the alert never fires.`),
	Run: check.All(
		check.On(func(p *check.Pass, e check.Expression) {
			if d, fails := failingPart(e); fails {
				p.Report(d)
			}
		}),
		check.On(func(p *check.Pass, subject failureChecker) { subject.CheckFailures(p) }),
	),
}

// A failureChecker is a subject that finds for itself what always fails in it.
type failureChecker interface {
	CheckFailures(p *check.Pass)
}

// failingPart finds a part of an expression of govaluate or pongo2 that fails whenever it is reached.
func failingPart(e check.Expression) (check.Diagnostic, bool) {
	switch e.Dialect {
	case check.Govaluate, check.Casbin:
		return govaluateFailure(e)
	case check.Pongo2:
		if part, reason := pongo2.Failure(e.Root); part != nil {
			return failure(e, part.Range(), "pongo2", reason), true
		}
	}
	return check.Diagnostic{}, false
}

func failure(e check.Expression, part ast.Span, engine, reason string) check.Diagnostic {
	return check.Diagnostic{Place: e.At(part), Message: engine + " fails whenever it evaluates this: " + reason}
}

func govaluateFailure(e check.Expression) (check.Diagnostic, bool) {
	_, problem := govaluate.Translate(e.Root, e.Dialect == check.Casbin)
	if problem == nil || !problem.Fails {
		return check.Diagnostic{}, false
	}
	for _, in := range ast.All[*ast.Binary](e.Root) {
		if list, bracketed := in.Right.(*ast.Paren); bracketed && in.Op == ast.In && list.Span == problem.Span {
			d := failure(e, list.Span, "govaluate", "one value in brackets is no list")
			d.Advice = "compare with =="
			return d, true
		}
	}
	return failure(e, problem.Span, "govaluate", problem.Detail), true
}
