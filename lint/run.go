package lint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A run lints some paths, once or in rounds of fixes.
type run struct {
	Options
	paths []string
	piped *workspace.Piped
	// texts holds the files as they have been fixed so far, by real path.
	texts map[string]string
	// callerSearches holds what other projects reach in each project, by its root.
	callerSearches map[string]callerSearch
}

func (r *run) once(ctx context.Context) (*Result, error) {
	s, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.checkSettings(); err != nil {
		return nil, err
	}
	result := &Result{Findings: []Finding{}, asked: s.asked}
	settings := s.allSettings()
	rules := slices.DeleteFunc(Rules(), func(rule Rule) bool {
		return !slices.ContainsFunc(settings, func(one *project.Settings) bool { return r.levelOf(rule, one) != Off })
	})
	masks := newMasker(s)
	for i, found := range s.check(rules) {
		for _, d := range found {
			if !s.concerns(d) {
				continue
			}
			if finding := r.finding(rules[i], d, s); finding.Severity != Off && !s.suppressed(finding.Rule, d.place) {
				masks.mask(&finding, rules[i])
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(filepath.ToSlash(a.File), filepath.ToSlash(b.File)),
			a.Line-b.Line,
			a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
		)
	})
	// An alias brings one text to several places.
	result.Findings = slices.CompactFunc(result.Findings, func(a, b Finding) bool {
		return a.from.place == b.from.place && a.Rule == b.Rule && a.Message == b.Message
	})
	for _, err := range s.errors {
		result.Errors = append(result.Errors, masks.maskError(fileError(err)))
	}
	result.Errors = slices.Compact(result.Errors)
	result.Notes = s.notes
	return result, cmp.Or(ctx.Err(), r.applyBaselines(result, s))
}

func (r *run) levelOf(rule Rule, settings *project.Settings) Severity {
	level := cmp.Or(Severity(settings.Rules[rule.Name].Level), rule.Severity)
	switch {
	case slices.Contains(r.Skip, rule.Name) || len(r.Only) > 0 && !slices.Contains(r.Only, rule.Name):
		return Off
	case level == Off && len(r.Only) > 0:
		return Warning
	}
	return level
}

func (r *run) finding(rule Rule, d diagnostic, s *survey) Finding {
	f := Finding{
		Rule: rule.Name, Severity: r.levelOf(rule, s.settingsOf(d.file)), File: d.file.Path,
		Line: d.line, Column: d.column, EndLine: d.endLine, EndColumn: d.endColumn,
		Message: d.message, Advice: d.advice, Fixable: d.fix != nil && s.asked(d.file.Abs), Related: []Related{},
		Source: d.file.Line(d.line), Subject: collapsed(d.subject), from: d,
	}
	if f.Fixable {
		if obstacle := s.obstacle(rule.Name, d.file); obstacle != "" {
			f.Fixable = false
			f.Advice = obstacle + "; then " + f.Advice
		}
	}
	if d.minor && f.Severity != Off {
		f.Severity = Note
	}
	f.Fingerprint = fingerprint(f.Rule, f.Subject)
	listed := map[Related]bool{}
	for _, other := range d.related {
		if next := (Related{other.file.Path, other.line, other.message}); !listed[next] {
			f.Related = append(f.Related, next)
			listed[next] = true
		}
	}
	return f
}

func fingerprint(rule, subject string) string {
	digest := sha256.Sum256([]byte(rule + "\x00" + subject))
	return hex.EncodeToString(digest[:8])
}

// concerns reports whether a finding lies in the paths that were given, or has a related place there.
func (s *survey) concerns(d diagnostic) bool {
	return s.asked(d.file.Abs) ||
		s.owned(d.file) && slices.ContainsFunc(d.related, func(r related) bool { return s.asked(r.file.Abs) })
}

func (s *survey) checkSettings() error {
	for _, settings := range s.allSettings() {
		var first *source.Error
		for name, level := range settings.Rules {
			if _, err := RuleNamed(name); err != nil && (first == nil || level.Line < first.Line) {
				first = &source.Error{Path: s.loader.Show(level.Path), Line: level.Line, Message: err.Error()}
			}
		}
		if first != nil {
			return first
		}
	}
	return nil
}
