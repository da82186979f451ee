package analysis

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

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

// mostRounds bounds the rounds of fixes, each of which makes those that the ones before it were in the way of.
const mostRounds = 10

// FixAll returns the edits of all the fixes that lint would make in one file.
func (s *Snapshot) FixAll(ctx context.Context, path string) ([]source.Edit, error) {
	original := s.File(path)
	for range mostRounds {
		report, err := s.Findings(ctx, path)
		if err != nil {
			return nil, err
		}
		var fixes []*check.Fix
		for _, finding := range report.Findings[path] {
			if finding.fix != nil && !slices.ContainsFunc(fixes, finding.fix.Touches) {
				fixes = append(fixes, finding.fix)
			}
		}
		if len(fixes) == 0 {
			break
		}
		fixed, err := check.FixedText(s.File(path), fixes)
		if err != nil {
			return nil, err
		}
		if s, err = s.edited(ctx, s.texts.with(original.Abs, fixed)); err != nil {
			return nil, err
		}
	}
	if s.File(path) == original {
		return nil, nil
	}
	return []source.Edit{editBetween(original.Text, s.File(path).Text)}, nil
}
