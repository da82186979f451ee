package rewrite

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A scalarPlan is the proposals for one scalar of a file.
type scalarPlan struct {
	scalar    *yaml.Node
	proposals []proposal
}

// carryOut turns the plans for a file into its sites and its new text.
func carryOut(y *source.YAML, plans []scalarPlan, unsafe bool) fileResult {
	var result fileResult
	var changes []source.Change
	changed := map[*yaml.Node]bool{}
	for _, plan := range plans {
		for _, p := range plan.proposals {
			site := p.site(plan.scalar.Value, unsafe)
			site.File = y.File.Path
			site.Line, site.Column = y.File.Position(y.Offset(plan.scalar, p.Start))
			result.sites = append(result.sites, site)
			if !p.applies(unsafe) {
				continue
			}
			changes = append(changes, source.Change{Scalar: plan.scalar, Edits: p.edits})
			for _, change := range p.alongside {
				if !changed[change.Scalar] {
					changed[change.Scalar] = true
					changes = append(changes, change)
				}
			}
		}
	}
	if len(changes) == 0 {
		return result
	}
	text, err := y.Rewrite(changes)
	if err != nil {
		return fileResult{err: err}
	}
	result.change = &Change{Path: y.File.Path, Text: text, file: y.File}
	return result
}

// agreed keeps, of the proposals for the several uses of an anchored scalar, the rewrites that every use makes alike.
func agreed(uses [][]proposal, unsafe bool) []proposal {
	var kept []proposal
	index := map[proposalKey]int{}
	votes := map[proposalKey]int{}
	for _, use := range uses {
		for _, p := range use {
			i, seen := index[p.key()]
			switch {
			case !seen:
				index[p.key()] = len(kept)
				kept = append(kept, p)
			case !p.applies(unsafe) && kept[i].applies(unsafe):
				kept[i] = p
				continue
			case !slices.Equal(p.edits, kept[i].edits):
				continue
			default:
				kept[i].alongside = append(kept[i].alongside, p.alongside...)
			}
			votes[p.key()]++
		}
	}
	for i, p := range kept {
		if p.applies(unsafe) && votes[p.key()] < len(uses) {
			kept[i].edits, kept[i].refusal = nil, sharedByAlias
		}
	}
	slices.SortStableFunc(kept, func(a, b proposal) int { return a.Start - b.Start })
	return kept
}

var sharedByAlias = refuse("an alias uses the same text where it would need another rewrite")

type proposalKey struct {
	ast.Span
	dialect Dialect
}

func (p proposal) key() proposalKey { return proposalKey{p.Span, p.dialect} }
