package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var operandTypes = &check.Rule{
	Name:     "operand-types",
	Severity: check.Warning,
	Summary:  "An operator that fails on every value that the project gives its operands",
	Doc: check.Doc(`
Finds ´+´ between two types or between mappings, ´<´ and its kin between a string and a number, ´-´ and ´/´ on a string, and a division
by a literal 0. A variable counts if all of its definitions have one type.

It is not reported if a condition beside it asks about that variable, or if its only value is empty, since users may be meant to give
it another type. There is no fix, as there is no result to keep.`),
	Example: `-- site.yml --
- hosts: all
  vars: {port: 8080}
  tasks:
    - debug: {msg: "{{ 'http://localhost:' + port }}"}
`,
	Harm: check.Doc(`The task fails, since Jinja adds no number to a string.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			if operator, ok := n.(*ast.Binary); ok && e.Dialect == check.Jinja {
				checkOperands(p, site, operator)
			}
		}, "+", " - ", "/", "<", ">")
	}),
}

// soleType gives the one type of a part of a site, with all text as one, or 0.
func (site *ansibleSite) soleType(n ast.Node) types.Kind {
	if sum, ok := ast.Unparen(n).(*ast.Binary); ok &&
		sum.Op == ast.Add { // if it has a value, that is of its operands' type
		if right := site.soleType(sum.Right); right != 0 {
			return right
		}
		return site.soleType(sum.Left)
	}
	kind := site.kindOf(n)
	if _, isLiteral := n.(*ast.String); kind == types.Empty && !isLiteral {
		return 0
	}
	for _, one := range []types.Kind{types.AnyText, types.Number, types.List, types.Mapping} {
		if kind.Only(one) {
			return one
		}
	}
	return 0
}

func checkOperands(p *check.Pass, site *ansibleSite, n *ast.Binary) {
	divides := n.Op == ast.Divide || n.Op == ast.FloorDivide
	if !divides && n.Op != ast.Add && n.Op != ast.Subtract && !n.Op.Orders() {
		return
	}
	if zero, ok := n.Right.(*ast.Int); ok && divides && zero.Value == 0 {
		p.Report(check.Diagnostic{Place: site.At(n.Span), Message: "this divides by zero, and fails"})
		return
	}
	right := site.soleType(n.Right)
	if right == 0 && (n.Op == ast.Add || n.Op.Orders()) {
		return
	}
	left := site.soleType(n.Left)
	message, advice := operandFault(n.Op, left, right)
	if message == "" || site.isMisgrouped(n, left) || site.asksAboutOperand(n) {
		return
	}
	p.Report(check.Diagnostic{
		Place:   site.At(n.Span),
		Message: message,
		Advice:  advice,
		Related: slices.Concat(site.definitionsOf(n.Left, left), site.definitionsOf(n.Right, right)),
	})
}

func operandFault(op ast.Op, left, right types.Kind) (message, advice string) {
	textAndNumber := left|right == types.AnyText|types.Number
	switch {
	case op.Orders() && textAndNumber:
		return fmt.Sprintf(
			"this compares %s with %s, and fails",
			left,
			right,
		), "put int after the string, or use the version test"
	case op.Orders():
	case op != ast.Add && (left == types.AnyText || right == types.AnyText):
		return "this calculates with a string, and fails", "put int or float after the string"
	case op != ast.Add || left == 0:
	case left == types.Mapping && right == types.Mapping:
		return "this adds two mappings, and fails", "use the combine filter"
	case textAndNumber:
		return fmt.Sprintf("this adds %s to %s, and fails", right, left), "join them with ~, or put int after the string"
	case left != right:
		return fmt.Sprintf("this adds %s to %s, and fails", right, left), "give both operands the same type"
	}
	return "", ""
}

// isMisgrouped reports whether brackets would correct it, which operator-precedence shows.
func (site *ansibleSite) isMisgrouped(n *ast.Binary, left types.Kind) bool {
	for _, operand := range []ast.Node{n.Left, n.Right} {
		if inner, ok := operand.(*ast.Binary); ok && inner.Op == ast.Concat && !n.Op.Orders() {
			return true
		}
	}
	subject := tree.SubjectOf(n.Right)
	if subject == n.Right || n.Op != ast.Add {
		return false
	}
	before := site.soleType(subject)
	return before == left || before == 0 && left == types.List
}

// asksAboutOperand reports whether a condition of the site or of its task reads a variable that is an operand.
func (site *ansibleSite) asksAboutOperand(n *ast.Binary) bool {
	for _, operand := range []ast.Node{n.Left, n.Right} {
		own := site.project.ReadAt(site.Site, ast.Unparen(operand))
		if own == nil {
			continue
		}
		if slices.ContainsFunc(site.project.Reads[own.Name], func(read *xref.Read) bool {
			if read.Site == site.Site {
				return read != own && (site.IsConditional() || strings.Contains(site.Code(), "if"))
			}
			return read.Site.Keyword == "when" && read.Site.File == site.Site.File
		}) {
			return true
		}
	}
	return false
}
