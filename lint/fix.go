package lint

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A fix edits one text or, with restructure, the YAML around it.
type fix struct {
	source.Change
	restructure func(*source.Editor)
	// alone is set if the edits are all over the file.
	alone bool
}

// edit returns the fix that makes some edits, or nil if the text may not be edited.
func (t text) edit(edits ...source.Edit) *fix {
	if t.frozen || len(edits) == 0 ||
		t.oneWord && slices.ContainsFunc(edits, func(e source.Edit) bool { return strings.Contains(e.Text, " ") }) {
		return nil
	}
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+t.shift, edits[i].End+t.shift
	}
	return &fix{Change: source.Change{Scalar: t.scalar, Edits: edits}}
}

func replace(n ast.Node, with string) source.Edit {
	return source.Edit{Start: n.Range().Start, End: n.Range().End, Text: with}
}

func wrap(n ast.Node, before, after string) []source.Edit {
	span := n.Range()
	return []source.Edit{
		{Start: span.Start, End: span.Start, Text: before},
		{Start: span.End, End: span.End, Text: after},
	}
}

// touches reports whether two fixes of one file may get in each other's way. The later then waits for the next round.
func (f *fix) touches(other *fix) bool {
	if f.alone || other.alone {
		return true
	}
	if f.restructure != nil || other.restructure != nil {
		return (f.restructure == nil) != (other.restructure == nil)
	}
	return f.Scalar == other.Scalar && slices.ContainsFunc(f.Edits, func(a source.Edit) bool {
		return slices.ContainsFunc(other.Edits, func(b source.Edit) bool { return a.Start <= b.End && b.Start <= a.End })
	})
}

// A Change is the fixed text of one file.
type Change struct {
	Path, Text string
	// Private is set if the file is not plain text in the repository, so that its diff should not be shown.
	Private bool
	file    *source.File
}

// Diff returns the change as a unified diff that git apply accepts.
func (c Change) Diff() string { return c.file.Diff(c.Text) }

// Write replaces the file in one step, unless it has changed since it was read. An error is a [rewrite.FileError].
func (c Change) Write() error {
	if err := c.file.Write(c.Text); err != nil {
		return fileError(err)
	}
	return nil
}

// maxRounds bounds the rounds, each of which makes the fixes that those before it were in the way of.
const maxRounds = 10

func (r *run) fixAll(ctx context.Context, result *Result) (*Result, error) {
	originals := map[string]*varfile.File{}
	failures := map[string]error{}
	fixed := 0
	for range maxRounds {
		progress := false
		for f, fixes := range chooseFixes(result.Findings) {
			text, err := fixedText(f, fixes)
			if err != nil {
				failures[f.Abs] = err
				continue
			}
			if originals[f.Abs] == nil {
				originals[f.Abs] = f
			}
			r.texts[f.Abs] = text
			fixed = fixed + len(fixes)
			progress = true
		}
		if !progress {
			break
		}
		var err error
		if result, err = r.once(ctx); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(originals)) {
		f := originals[path]
		result.Changes = append(
			result.Changes,
			Change{Path: f.Path, Text: r.texts[path], Private: f.Private(), file: f.File},
		)
	}
	for _, path := range slices.Sorted(maps.Keys(failures)) {
		result.Errors = append(result.Errors, fileError(failures[path]))
	}
	result.Fixed = fixed
	return result, nil
}

func chooseFixes(findings []Finding) map[*varfile.File][]*fix {
	chosen := map[*varfile.File][]*fix{}
	// Findings are in order, so a fix can only touch those whose findings are still open where it starts.
	open := map[*varfile.File][]Finding{}
	for _, finding := range findings {
		f := finding.from.file
		next := finding.from.fix
		if !finding.Fixable {
			continue
		}
		open[f] = slices.DeleteFunc(open[f], func(earlier Finding) bool {
			return earlier.EndLine < finding.Line && (next.Scalar == nil || earlier.from.fix.Scalar != next.Scalar)
		})
		if len(chosen[f]) == 0 ||
			!next.touches(chosen[f][0]) &&
				!slices.ContainsFunc(open[f], func(earlier Finding) bool { return next.touches(earlier.from.fix) }) {
			chosen[f] = append(chosen[f], next)
			open[f] = append(open[f], finding)
		}
	}
	return chosen
}

func fixedText(f *varfile.File, fixes []*fix) (string, error) {
	var changes []source.Change
	var structural []func(*source.Editor)
	for _, fix := range fixes {
		if fix.restructure != nil {
			structural = append(structural, fix.restructure)
		} else {
			changes = append(changes, fix.Change)
		}
	}
	text, err := ansible.Edited(f, changes, structural, false)
	if err != nil {
		placed := *source.Placed(err)
		placed.Path = f.Path
		placed.Message = "not fixed: " + placed.Message
		return "", &placed
	}
	return text, nil
}
