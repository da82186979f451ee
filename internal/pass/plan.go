package pass

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A ScalarPlan is the proposals for one scalar of a file.
type ScalarPlan struct {
	Scalar    *yaml.Node
	Proposals []Proposal
}

// CarryOut turns the plans for a file into its sites and its new text.
func CarryOut(y *source.YAML, plans []ScalarPlan, unsafe bool) FileResult {
	var result FileResult
	var changes []source.Change
	changed := map[*yaml.Node]bool{}
	for _, plan := range plans {
		for _, p := range plan.Proposals {
			site := p.Site(plan.Scalar.Value, unsafe)
			site.File = y.File.Path
			site.Line, site.Column = y.File.Position(y.Offset(plan.Scalar, p.Start))
			result.Sites = append(result.Sites, site)
			if !p.Applies(unsafe) {
				continue
			}
			changes = append(changes, source.Change{Scalar: plan.Scalar, Edits: p.Edits})
			for _, change := range p.Alongside {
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
		return FileResult{Err: err}
	}
	result.Change = &Change{File: y.File, Text: text}
	return result
}

// Agreed keeps, of the proposals for the several uses of an anchored scalar, the rewrites that every use makes alike.
func Agreed(uses [][]Proposal, unsafe bool) []Proposal {
	var kept []Proposal
	index := map[proposalKey]int{}
	votes := map[proposalKey]int{}
	for _, use := range uses {
		for _, p := range use {
			i, seen := index[p.key()]
			switch {
			case !seen:
				index[p.key()] = len(kept)
				kept = append(kept, p)
			case !p.Applies(unsafe) && kept[i].Applies(unsafe):
				kept[i] = p
				continue
			case !slices.Equal(p.Edits, kept[i].Edits):
				continue
			default:
				kept[i].Alongside = append(kept[i].Alongside, p.Alongside...)
			}
			votes[p.key()]++
		}
	}
	for i, p := range kept {
		if p.Applies(unsafe) && votes[p.key()] < len(uses) {
			kept[i].Edits = nil
			kept[i].Refusal = sharedByAlias
		}
	}
	slices.SortStableFunc(kept, func(a, b Proposal) int { return a.Start - b.Start })
	return kept
}

var sharedByAlias = Refuse("an alias uses the same text where it would need another rewrite")

type proposalKey struct {
	ast.Span
	Dialect Dialect
}

func (p Proposal) key() proposalKey { return proposalKey{p.Span, p.Dialect} }
