// Package pass holds what the passes of rewrite share. A pass makes a [Proposal] for each expression that it finds:
// edits, a [Refusal], or both, which is a suggestion. Each proposal is reported as a [Site].
//
// The types that package rewrite publishes under the same names are documented there.
package pass

import (
	"slices"
)

// A Pass is one kind of rewrite.
type Pass struct{ Name, Doc string }

// Options adjust a run. The zero value runs every pass and makes only the rewrites that keep behaviour.
type Options struct {
	Only, Skip []string
	Unsafe     bool

	ArgoVersion string
	Delims      string

	Plain bool

	Scoped                 bool
	Qualify                string
	ShortScopes            bool
	Inventories, ExtraVars []string
	AnsibleVersion         string
	IgnoreMachine          bool
	// WithoutLayout spells Ansible's expressions as a snapshot of format 1 has them, which is without the author's layout.
	WithoutLayout bool
}

// Runs reports whether a pass is switched on.
func (o Options) Runs(pass Pass) bool {
	return (len(o.Only) == 0 || slices.Contains(o.Only, pass.Name)) && !slices.Contains(o.Skip, pass.Name)
}
