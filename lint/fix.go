package lint

import (
	"context"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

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
			text, err := check.FixedText(f, fixes)
			if err != nil {
				failures[f.Abs] = err
				continue
			}
			if originals[f.Abs] == nil {
				originals[f.Abs] = f
			}
			r.texts[f.Abs] = text
			fixed += len(fixes)
			progress = true
		}
		if !progress {
			break
		}
		var err error
		if result, err = r.loadAndLint(ctx); err != nil {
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

func chooseFixes(findings []Finding) map[*varfile.File][]*check.Fix {
	chosen := map[*varfile.File][]*check.Fix{}
	// Findings are in order, so a fix can only touch those whose findings are still open where it starts.
	open := map[*varfile.File][]Finding{}
	for _, finding := range findings {
		f := finding.from.File
		next := finding.from.Fix
		if !finding.Fixable {
			continue
		}
		open[f] = slices.DeleteFunc(open[f], func(earlier Finding) bool {
			return earlier.EndLine < finding.Line && (next.Scalar == nil || earlier.from.Fix.Scalar != next.Scalar)
		})
		touches := func(earlier Finding) bool { return next.Touches(earlier.from.Fix) }
		if len(chosen[f]) == 0 || !next.Touches(chosen[f][0]) && !slices.ContainsFunc(open[f], touches) {
			chosen[f] = append(chosen[f], next)
			open[f] = append(open[f], finding)
		}
	}
	return chosen
}
