package driver

import (
	"cmp"

	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// unlessProtected takes back the edits of a file that is installed, is kept by sops, or has another reading under a
// link.
func unlessProtected(found *workspace.Workspace, in *workspace.Input, result pass.FileResult) pass.FileResult {
	why := pass.Refusal{
		Cause:  pass.ContestedByLink,
		Detail: cmp.Or(found.Contested(in.File.Abs), found.LinkedAsJinja(in.File.Abs)),
	}
	if dir := found.Installed(in.File.Abs); dir != "" && in.Piped == nil {
		why = pass.Refusal{Cause: pass.Installed, Detail: found.Loader.Show(dir)}
	}
	if in.File.SignedBySops() {
		why = pass.Refusal{Cause: pass.SignedBySops, Detail: in.Path}
	}
	if why.Detail == "" {
		return result
	}
	for i, s := range result.Sites {
		if s.Status == pass.Rewritten || s.Suggestion != "" {
			result.Sites[i] = pass.Site{
				File: s.File, Line: s.Line, Column: s.Column, Dialect: s.Dialect, Before: s.Before,
				Status: pass.Skipped, Cause: why.Cause, Reason: why.String(),
			}
		}
	}
	result.Change = nil
	return result
}
