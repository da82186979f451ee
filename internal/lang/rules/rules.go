// Package rules holds the lint rules for every language, and loads the expressions that belong to no host.
package rules

import "github.com/varmigrate/varmigrate/internal/check"

// First lists the rules that come before the hosts' own. A new one is a file of this package, and a row here.
var First = []*check.Rule{
	syntaxRule,
	alwaysFails,
	operatorPrecedence,
}

// Last lists those that come after them, since they matter only once a project is migrated.
var Last = []*check.Rule{
	legacySyntax,
}
