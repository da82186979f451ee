package check

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Fix edits one snippet, or with Restructure the YAML around it, or both.
type Fix struct {
	source.Change
	Restructure func(*source.Editor)
	// Alone is set if the edits are all over the file, so that no other fix can be made in the same round.
	Alone bool
	// Effect is set if it is not that of the rule's other fixes.
	Effect Effect
}

// An Effect says whether a fix changes what a run does. golden reports one that does.
type Effect int

const (
	// Respells keeps the result. It is the effect of a fix for which neither it nor its rule names one.
	Respells Effect = iota + 1
	// Restores gives back what ansible-core did before 2.19. It respells there, and repairs from then on.
	Restores
	// Repairs changes the result on every release.
	Repairs
)

// Changes reports whether a run on a release does something else after the fix.
func (e Effect) Changes(r release.Release) bool {
	return e == Repairs || e == Restores && r.Has(release.NativeValues)
}

// With gives a fix, which may be nil, an effect of its own.
func (f *Fix) With(effect Effect) *Fix {
	if f != nil {
		f.Effect = effect
	}
	return f
}

// Edit returns the fix that makes some edits, or nil if the snippet may not be edited.
func (t Snippet) Edit(edits ...source.Edit) *Fix {
	addsBlank := func(e source.Edit) bool { return strings.Contains(e.Text, " ") }
	if t.ReadOnly || len(edits) == 0 || t.OneWord && slices.ContainsFunc(edits, addsBlank) {
		return nil
	}
	for i := range edits {
		edits[i].Start += t.Shift
		edits[i].End += t.Shift
	}
	return &Fix{Change: source.Change{Scalar: t.Scalar, Edits: edits}}
}

// Replace is the edit that puts a text in a node's place.
func Replace(n ast.Node, with string) source.Edit {
	return source.Edit{Start: n.Range().Start, End: n.Range().End, Text: with}
}

// Wrap gives the two edits that put text before and after a node.
func Wrap(n ast.Node, before, after string) []source.Edit {
	span := n.Range()
	return []source.Edit{
		{Start: span.Start, End: span.Start, Text: before},
		{Start: span.End, End: span.End, Text: after},
	}
}

// Touches reports whether two fixes of one file may get in each other's way. The later then waits for the next round.
func (f *Fix) Touches(other *Fix) bool {
	if f.Alone || other.Alone {
		return true
	}
	if f.Restructure != nil || other.Restructure != nil {
		return (f.Restructure == nil) != (other.Restructure == nil)
	}
	return f.Scalar == other.Scalar && slices.ContainsFunc(f.Edits, func(a source.Edit) bool {
		overlaps := func(b source.Edit) bool { return a.Start <= b.End && b.Start <= a.End }
		return slices.ContainsFunc(other.Edits, overlaps)
	})
}

// FixedText returns a file's text after some fixes that do not touch.
func FixedText(f *varfile.File, fixes []*Fix) (string, error) {
	var changes []source.Change
	var structural []func(*source.Editor)
	for _, fix := range fixes {
		if fix.Restructure != nil {
			structural = append(structural, fix.Restructure)
		}
		if len(fix.Edits) > 0 {
			changes = append(changes, fix.Change)
		}
	}
	text, err := ansible.Edited(f, changes, structural)
	if err != nil {
		placed := *source.Placed(err)
		placed.Path = f.Path
		placed.Message = "not fixed: " + placed.Message
		return "", &placed
	}
	return text, nil
}
