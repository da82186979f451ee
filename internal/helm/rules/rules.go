// Package rules holds Helm's lint rules, and loads the templates that they check.
package rules

import "github.com/varmigrate/varmigrate/internal/check"

// Rules lists the rules. A new one is a file of this package, and a row here.
var Rules = []*check.Rule{
	delimiterClash,
}
