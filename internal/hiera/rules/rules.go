// Package rules holds Hiera's lint rules, and loads the hierarchies and Puppet manifests that they check.
package rules

import "github.com/varmigrate/varmigrate/internal/check"

// Rules lists the rules. A new one is a file of this package, and a row here.
var Rules = []*check.Rule{
	hieraMergeOverride,
	hieraKnockout,
	hieraLookupOptions,
	hieraLegacyFact,
}
