package rewrite

import (
	"github.com/varmigrate/varmigrate/internal/pass"
)

// The public types are declared here, and are no aliases, so that go doc shows their fields and the passes' own are
// free to change.

func newResult(found *pass.Result) *Result {
	result := &Result{Sites: make([]Site, len(found.Sites)), Errors: []FileError{}, Notes: found.Notes}
	for i, site := range found.Sites {
		result.Sites[i] = newSite(site)
	}
	for _, err := range found.Errors {
		result.Errors = append(result.Errors, FileError(err))
	}
	for _, c := range found.Changes {
		change := Change{Path: c.File.Path, Text: c.Text, Group: c.Group, Private: c.Private, file: c.File}
		result.Changes = append(result.Changes, change)
	}
	return result
}

func newSite(s pass.Site) Site {
	return Site{
		File:       s.File,
		Line:       s.Line,
		Column:     s.Column,
		Dialect:    Dialect(s.Dialect),
		Status:     Status(s.Status),
		Before:     s.Before,
		After:      s.After,
		Check:      Check(s.Check),
		Construct:  s.Construct,
		Reason:     s.Reason,
		Cause:      s.Cause,
		Suggestion: s.Suggestion,
		Unsafe:     s.Unsafe,
		Library:    s.Library,
		Plain:      s.Plain,
		Needs:      s.Needs,
		Manual:     s.Manual,
	}
}

func fileError(path string, err error) FileError { return FileError(pass.NewFileError(path, err)) }
