package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func reportVarsList(p *check.Pass, f *varfile.File, key, list *yaml.Node) {
	d := check.Diagnostic{
		Place:   check.AtNode(f, key),
		Message: "ansible-core 2.18 and later refuse vars that are a list",
		Advice:  "make them one mapping",
	}
	if canMergeItems(f, list) {
		d.Fix = &check.Fix{Restructure: func(e *source.Editor) { mergeItems(e, list) }}
	}
	p.Report(d)
}

// canMergeItems reports whether a list's items are mappings of its own style, with no key in common.
func canMergeItems(f *varfile.File, list *yaml.Node) bool {
	if list.Kind != yaml.SequenceNode || list.Anchor != "" {
		return false
	}
	inFlow := list.Style&yaml.FlowStyle != 0
	seen := map[string]bool{}
	for _, item := range list.Content {
		if item.Kind != yaml.MappingNode || !isEditable(item) || len(item.Content) == 0 ||
			item.Style&yaml.TaggedStyle != 0 || item.Style&yaml.FlowStyle != 0 != inFlow {
			return false
		}
		followsDash := strings.HasPrefix(strings.TrimSpace(f.Line(item.Line)), "- ")
		if !inFlow && (!followsDash || item.Column != list.Content[0].Column) {
			return false
		}
		for key := range source.Pairs(item) {
			if seen[key.Value] {
				return false
			}
			seen[key.Value] = true
		}
	}
	return true
}

// mergeItems takes away the dashes of a list, or the brackets within it, and leaves all else as it is written.
func mergeItems(e *source.Editor, list *yaml.Node) {
	start, end := e.Extent(list)
	if !e.InFlow(list) {
		spansLines := func(n *yaml.Node) bool { return strings.Contains(strings.TrimSpace(e.Spelling(n)), "\n") }
		canMoveLeft := list.Column > e.Parent(list).Column && !slices.ContainsFunc(list.Content, spansLines)
		for _, item := range list.Content {
			first, _ := e.Extent(item)
			dash := strings.LastIndexByte(e.Between(0, first), '-')
			if canMoveLeft {
				e.Splice(dash, first, "")
			} else {
				e.Splice(dash, dash+1, " ")
			}
		}
		return
	}
	e.Splice(start, start+1, "{")
	for _, item := range list.Content {
		if first, last := e.Extent(item); e.Between(first, first+1) == "{" {
			e.Splice(first, first+1, "")
			e.Splice(last-1, last, "")
		}
	}
	e.Splice(end-1, end, "}")
}
