package rewrite

import (
	"cmp"

	"github.com/varmigrate/varmigrate/internal/workspace"
)

const readOtherwise = "a link to the file is read in another way; replace the link by a copy"

// unlessContested takes back the edits of a file that is installed, is kept by sops, or has another reading under a
// link.
func unlessContested(found *workspace.Workspace, in *workspace.Input, result fileResult) fileResult {
	why := refusal{readOtherwise, cmp.Or(found.Contested(in.File.Abs), found.LinkedAsJinja(in.File.Abs))}
	if dir := found.Installed(in.File.Abs); dir != "" && in.Piped == nil {
		why = refusal{isInstalled, found.Loader.Show(dir)}
	}
	if in.File.SignedBySops() {
		why = refusal{signedBySops, in.Path}
	}
	if why.detail == "" {
		return result
	}
	for i, s := range result.sites {
		if s.Status == Rewritten || s.Suggestion != "" {
			result.sites[i] = Site{
				File: s.File, Line: s.Line, Column: s.Column, Dialect: s.Dialect, Before: s.Before,
				Status: Skipped, Cause: why.cause, Reason: why.String(),
			}
		}
	}
	result.change = nil
	return result
}
