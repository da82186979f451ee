package analysis

import (
	"context"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A Report holds what lint says of some files.
type Report struct {
	// Findings has an entry for each path as it was asked for, in the order of places.
	Findings map[string][]Finding
	// Errors holds the files and settings that could not be read.
	Errors []rewrite.FileError
}

// A Finding is one of lint's. Its columns count characters, and its paths start from the working directory.
type Finding struct {
	lint.Finding
	// In is the file, with the text that the places and edits are for.
	In  *varfile.File
	fix *check.Fix
}

// Findings returns what lint finds in some files. What a half-typed file defines and reads is lost to lint, which
// would fill the others with false findings. So they are checked against its last readable text.
func (a *Analysis) Findings(ctx context.Context, paths ...string) (*Report, error) {
	exact, readable, err := a.lastReadable(ctx)
	if err != nil {
		return nil, err
	}
	var halfTyped, others []string
	for _, path := range paths {
		if exact.File(path).Text == readable.File(path).Text {
			others = append(others, path)
		} else {
			halfTyped = append(halfTyped, path)
		}
	}
	report, err := readable.Findings(ctx, others...)
	if err != nil || len(halfTyped) == 0 {
		return report, err
	}
	own, err := exact.Findings(ctx, halfTyped...)
	if err != nil {
		return nil, err
	}
	maps.Copy(own.Findings, report.Findings)
	return own, nil
}

// Findings returns exactly what lint would find in some files, were it run on all the folders.
func (s *Snapshot) Findings(ctx context.Context, paths ...string) (*Report, error) {
	focus := map[*varfile.File]bool{}
	s.mu.Lock()
	for _, path := range paths {
		if _, known := s.found[s.File(path)]; !known {
			focus[s.File(path)] = true
		}
	}
	s.mu.Unlock()
	if len(focus) > 0 {
		if err := s.lint(ctx, focus); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	report := &Report{Findings: map[string][]Finding{}, Errors: slices.Clone(s.errors)}
	for _, path := range paths {
		report.Findings[path] = slices.Clone(s.found[s.File(path)])
	}
	return report, nil
}

func (s *Snapshot) lint(ctx context.Context, focus map[*varfile.File]bool) error {
	shared := &check.Shared{Workspace: s.Workspace.Unlinked(), Focus: focus, IndexOf: s.indexOf}
	result, err := lint.Paths(check.WithShared(ctx, shared), s.paths, lint.Options{})
	if err != nil {
		return err
	}
	byFile := map[*varfile.File][]Finding{}
	for _, found := range result.Findings {
		finding := Finding{Finding: found, In: s.File(found.File)}
		if fixes := shared.Fixes[finding.In]; found.Fixable {
			finding.fix = fixes[0]
			shared.Fixes[finding.In] = fixes[1:]
		}
		byFile[finding.In] = append(byFile[finding.In], finding)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for f := range focus {
		s.found[f] = byFile[f]
	}
	s.errors = result.Errors
	return nil
}
