package rewrite

import (
	"cmp"

	"github.com/varmigrate/varmigrate/internal/workspace"
)

const readOtherwise = "a link to the file is read in another way; replace the link by a copy"

// unlessContested takes back the edits of a file that has another reading under a link.
func unlessContested(found *workspace.Workspace, in *workspace.Input, result fileResult) fileResult {
	link := cmp.Or(found.Contested(in.File.Abs), found.LinkedAsJinja(in.File.Abs))
	if link == "" {
		return result
	}
	for i, s := range result.sites {
		if s.Status == Rewritten || s.Suggestion != "" {
			result.sites[i] = Site{
				File: s.File, Line: s.Line, Column: s.Column, Dialect: s.Dialect, Before: s.Before,
				Status: Skipped, Cause: readOtherwise, Reason: (&refusal{readOtherwise, link}).String(),
			}
		}
	}
	result.change = nil
	return result
}

// editable says which of a project's files may be migrated, and notes each that a link rules out.
func editable(found *workspace.Workspace, root workspace.Root, result *Result) func(abs string) bool {
	contested := map[string]bool{}
	for _, entry := range found.Entries {
		if entry.Aliases == nil {
			continue
		}
		if abs := found.Loader.Abs(entry.Path); root.Holds(abs) {
			if link := cmp.Or(found.Contested(abs), found.LinkedFromOutside(abs, root)); link != "" {
				contested[abs], result.Notes = true, append(result.Notes, entry.Path+" was not migrated, since "+readOtherwise+": "+link)
			}
		}
	}
	return func(abs string) bool { return root.Holds(abs) && !contested[abs] }
}
