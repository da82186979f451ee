package rewrite

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/verify"
)

// A proposal is a pass's answer for one expression in a text. Its span and edits are offsets in that text.
type proposal struct {
	ast.Span
	dialect Dialect
	current bool
	// edits are the rewrite or, beside a refusal, the suggestion.
	edits   []source.Edit
	refusal *refusal
	caveat  string
	// translation is set where the edits come from [Translate].
	translation Translation
	// alongside are changes to other scalars that the edits need.
	alongside []source.Change
}

// A refusal says why an expression is left alone.
type refusal struct {
	cause  string // the same for every site of its kind, so that sites can be counted by it
	detail string
}

func refuse(cause string) *refusal { return &refusal{cause: cause} }

func (r *refusal) String() string {
	if r.detail == "" {
		return r.cause
	}
	return r.cause + ": " + r.detail
}

func refuseDifference(d *verify.Difference) *refusal {
	switch {
	case d == nil:
		return nil
	case d.Shown:
		return &refusal{"the rewrite would differ on a value that the manifest shows", d.String()}
	default:
		return &refusal{"the executed check found a difference", d.String()}
	}
}

func refuseSwitchedOff(pass Pass) *refusal {
	return refuse("the pass " + pass.Name + " is switched off")
}

func replacing(span ast.Span, text string) []source.Edit {
	return []source.Edit{{Start: span.Start, End: span.End, Text: text}}
}

func (p proposal) applies(unsafe bool) bool { return len(p.edits) > 0 && (p.refusal == nil || unsafe) }

// after returns the part of text that the proposal covers, with its edits made.
func (p proposal) after(text string) string {
	edits := slices.Clone(p.edits)
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-p.Start, edits[i].End-p.Start
	}
	return mustApply(p.In(text), edits)
}

func mustApply(text string, edits []source.Edit) string {
	edited, err := source.Apply(text, edits)
	if err != nil {
		panic(err) // a pass has edited one range twice
	}
	return edited
}

func (p proposal) site(text string, unsafe bool) Site {
	site := Site{Dialect: p.dialect, Status: Skipped, Before: p.In(text), Library: p.translation.Library, Needs: p.translation.Needs}
	if p.refusal != nil {
		site.Reason, site.Cause = p.refusal.String(), p.refusal.cause
	}
	switch {
	case p.current:
		site.Status = Current
	case p.refusal == nil:
		site.Status, site.After, site.Check, site.Caveat = Rewritten, p.after(text), cmp.Or(p.translation.Check, Executed), p.caveat
	case p.applies(unsafe):
		site.Status, site.After, site.Unsafe = Rewritten, p.after(text), true
	case len(p.edits) > 0:
		site.Suggestion = p.after(text)
	}
	return site
}

// agreed keeps, of the proposals for the several uses of an anchored scalar, the rewrites that every use makes alike.
func agreed(uses [][]proposal, unsafe bool) []proposal {
	var kept []proposal
	index, votes := map[proposalKey]int{}, map[proposalKey]int{}
	for _, use := range uses {
		for _, p := range use {
			i, seen := index[p.key()]
			switch {
			case !seen:
				index[p.key()], kept = len(kept), append(kept, p)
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
					changed[change.Scalar], changes = true, append(changes, change)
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
