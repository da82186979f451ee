// Package rules holds Argo's lint rules, and loads the workflows that they check, also from Helm charts.
package rules

import "github.com/varmigrate/varmigrate/internal/check"

// Rules lists the rules. A new one is a file of this package, and a row here.
var Rules = []*check.Rule{
	argoUnknownVariable,
	argoInvalidExpression,
	argoBrokenTag,
	argoWhenType,
	scriptInjection,
}
