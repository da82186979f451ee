package analysis

import (
	"context"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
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

// Edits works out the finding's fix as byte ranges of its file. There are none unless it is Fixable.
func (f Finding) Edits() ([]source.Edit, error) {
	if f.fix == nil {
		return nil, nil
	}
	fixed, err := check.FixedText(f.In, []*check.Fix{f.fix})
	if err != nil {
		return nil, err
	}
	return []source.Edit{editBetween(f.In.Text, fixed)}, nil
}

// editBetween returns the shortest edit that makes one text of another, and splits no character or line break.
func editBetween(before, after string) source.Edit {
	splits := func(at int) bool {
		return at > 0 && at < len(before) && (!utf8.RuneStart(before[at]) || before[at-1:at+1] == "\r\n")
	}
	shorter := min(len(before), len(after))
	start := 0
	for start < shorter && before[start] == after[start] {
		start++
	}
	for splits(start) {
		start--
	}
	tail := 0
	for tail < shorter-start && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for tail > 0 && splits(len(before)-tail) {
		tail--
	}
	return source.Edit{Start: start, End: len(before) - tail, Text: after[start : len(after)-tail]}
}

func (s *Snapshot) findings(ctx context.Context, paths []string) (*Report, error) {
	shared := &check.Shared{Workspace: s.Workspace.Unlinked()}
	result, err := lint.Paths(check.WithShared(ctx, shared), s.paths, lint.Options{})
	if err != nil {
		return nil, err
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
	report := &Report{Findings: map[string][]Finding{}, Errors: result.Errors}
	for _, path := range paths {
		report.Findings[path] = byFile[s.File(path)]
	}
	return report, nil
}
