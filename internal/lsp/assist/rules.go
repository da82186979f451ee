package assist

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/rules"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// hoverInRules groups an expression that the settings name.
func hoverInRules(in *workspace.Input, offset int) *Hover {
	for _, placed := range in.Placed() {
		value := check.Snippet{File: in.File, Scalar: placed.Scalar, Value: placed.Scalar.Value}
		if !covers(spanInFile(in.File, placed.Scalar, ast.Span{End: len(value.Value)}), offset) {
			continue
		}
		var hover *Hover
		rules.ParseRule(value, check.Dialect(placed.Dialects[0]), func(e check.Expression, err error) {
			if err != nil {
				return // it has a finding
			}
			span := spanInFile(in.File, e.Scalar, shifted(e.Root.Range(), e.Shift))
			if covers(span, offset) {
				hover = hoverOver(span, describeGrouping(string(e.Dialect), e.Value, e.Root))
			}
		})
		return hover
	}
	return nil
}
