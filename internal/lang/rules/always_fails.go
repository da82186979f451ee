package rules

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var alwaysFails = &check.Rule{
	Name:     "always-fails",
	Severity: check.Error,
	Summary:  "An expression or a lookup that parses, and fails whenever it is evaluated",
	Doc: check.Doc(`
| In | Reported |
|---|---|
| govaluate, also Argo's ´when´ | An operand of the wrong type, whatever the variables hold: ´x in ('a')´, ´1 < x < 3´, ´x + 1 && y´ |
| pongo2 | ´x % 0´; a minus before a text; ´date´, ´time´ or ´pluralize´ of a text; a malformed argument of ´slice´, ´yesno´ or ´pluralize´ |
| Hiera | A cycle of interpolation; a dotted key that leads into a scalar; a value that its merge cannot take; a Ruby symbol; a key that is a boolean or null |

A lookup that some nodes are spared, by a file of their own or another backend, is a note. There is no fix, since there is no result to keep.`),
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
	root, isCondition := withTagsAsVariables(e.Root)
	_, problem := govaluate.Translate(root, e.Dialect == check.Casbin)
	fails := problem != nil && problem.Fails
	for _, in := range ast.All[*ast.Binary](e.Root) {
		list, bracketed := in.Right.(*ast.Paren)
		if in.Op != ast.In || !bracketed {
			continue
		}
		_, isWord := list.X.(*ast.Name) // which is a string to Argo
		if isWord && isCondition || fails && problem.Span == list.Span {
			d := failure(e, list.Span, "govaluate", "one value in brackets is no list")
			d.Advice = "compare with =="
			return d, true
		}
	}
	if !fails {
		return check.Diagnostic{}, false
	}
	return failure(e, problem.Span, "govaluate", problem.Detail), true
}

// withTagsAsVariables puts a variable of its own in place of each operand that Argo fills in.
func withTagsAsVariables(root ast.Node) (_ ast.Node, found bool) {
	root = tree.Replace(root, func(n ast.Node) ast.Node {
		switch n.(type) {
		case *ast.Tag, *ast.Template:
			found = true
			return &ast.Name{Span: n.Range(), Name: fmt.Sprintf("tag at %d", n.Range().Start)}
		}
		return nil
	})
	return root, found
}
