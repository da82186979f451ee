package lint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A run lints some paths, once or in rounds of fixes.
type run struct {
	Options
	paths   []string
	piped   *workspace.Piped
	loaders []check.Loader
	// texts holds the files as they have been fixed so far, by real path.
	texts map[string]string
}

func newRun(paths []string, options Options) *run {
	return &run{Options: options, paths: paths, loaders: newLoaders(), texts: map[string]string{}}
}

// A round is one check of the files as they then are.
type round struct {
	*check.Session
	guards       []check.FixGuard
	suppressions map[*varfile.File][]suppression
}

// loadAndLint reads the paths, with the fixes so far in place of what is on the disk.
func (r *run) loadAndLint(ctx context.Context) (*Result, error) {
	options := workspace.Options{Go: true, Places: true, Overlay: maps.Clone(r.texts)}
	if r.piped != nil {
		piped := *r.piped
		path := varfile.NewLoader(nil).Real(piped.Name)
		if text, fixed := r.texts[path]; fixed {
			piped.File = source.New(piped.Name, text)
		}
		options.Piped = &piped
		if piped.Err == nil {
			options.Overlay[path] = piped.File.Text
		}
	}
	found, err := workspace.Load(ctx, r.paths, options)
	if err != nil {
		return nil, err
	}
	return r.lint(ctx, found)
}

// newRound has each host supply its subjects.
func (r *run) newRound(ctx context.Context, found *workspace.Workspace) (*round, error) {
	session := check.NewSession(ctx, found, check.Options{
		Paths:          r.paths,
		Piped:          r.piped,
		Inventories:    r.Inventories,
		ExtraVars:      r.ExtraVars,
		AnsibleVersion: r.AnsibleVersion,
		ArgoVersion:    r.ArgoVersion,
		Whitespace:     r.Whitespace,
		WhitespaceFix:  r.WhitespaceFix,
	})
	for _, load := range r.loaders {
		if err := load(session); err != nil {
			return nil, err
		}
	}
	return &round{
		Session:      session,
		guards:       check.Subjects[check.FixGuard](session),
		suppressions: map[*varfile.File][]suppression{},
	}, nil
}

func (r *run) lint(ctx context.Context, found *workspace.Workspace) (*Result, error) {
	s, err := r.newRound(ctx, found)
	if err != nil {
		return nil, err
	}
	if err := s.checkSettings(); err != nil {
		return nil, err
	}
	result := &Result{Findings: []Finding{}, asked: s.Asked}
	settings := s.AllSettings()
	rules := slices.DeleteFunc(slices.Clone(checks), func(rule *check.Rule) bool {
		return !slices.ContainsFunc(settings, func(one *config.Settings) bool { return r.levelOf(rule, one) != Off })
	})
	var foundBy []*check.Rule
	for i, found := range s.Check(rules) {
		for _, d := range found {
			if !s.Wanted(d.File) || !s.concerns(d) {
				continue
			}
			if finding := r.finding(rules[i], d, s); finding.Severity != Off && !s.suppressed(finding.Rule, d.Place) {
				foundBy = append(foundBy, rules[i])
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	masks := newMasker(s)
	masks.prepare(result.Findings)
	for i, rule := range foundBy {
		masks.mask(&result.Findings[i], rule)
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
		return a.from.Place == b.from.Place && a.Rule == b.Rule && a.Message == b.Message
	})
	for _, err := range s.Errors {
		result.Errors = append(result.Errors, masks.maskError(fileError(err)))
	}
	result.Errors = slices.Compact(result.Errors)
	result.Notes = s.Notes
	return result, cmp.Or(ctx.Err(), r.applyBaselines(result, s))
}

func (r *run) levelOf(rule *check.Rule, settings *config.Settings) Severity {
	level := cmp.Or(Severity(settings.Rules[rule.Name].Level), Severity(rule.Severity))
	switch {
	case slices.Contains(r.Skip, rule.Name) || len(r.Only) > 0 && !slices.Contains(r.Only, rule.Name):
		return Off
	case level == Off && len(r.Only) > 0:
		return Warning
	}
	return level
}

func (r *run) finding(rule *check.Rule, d check.Diagnostic, s *round) Finding {
	f := Finding{
		Rule:      rule.Name,
		Severity:  r.levelOf(rule, s.SettingsOf(d.File)),
		File:      d.File.Path,
		Line:      d.Line,
		Column:    d.Column,
		EndLine:   d.EndLine,
		EndColumn: d.EndColumn,
		Message:   d.Message,
		Advice:    d.Advice,
		Fixable:   d.Fix != nil && s.Asked(d.File.Abs),
		Related:   []Related{},
		Source:    d.File.Line(d.Line),
		Subject:   collapsed(d.Subject),
		from:      d,
	}
	if f.Fixable {
		d.Fix.Effect = cmp.Or(d.Fix.Effect, rule.Fixes, check.Respells)
		if obstacle := s.obstacle(rule, d.File); obstacle != "" {
			f.Fixable = false
			f.Advice = obstacle + "; then " + f.Advice
		}
	}
	if d.Minor && f.Severity != Off {
		f.Severity = Note
	}
	f.Fingerprint = fingerprint(f.Rule, f.Subject)
	listed := map[Related]bool{}
	for _, other := range d.Related {
		if next := (Related{other.File.Path, other.Line, other.Message}); !listed[next] {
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
func (s *round) concerns(d check.Diagnostic) bool {
	return s.Asked(d.File.Abs) ||
		s.Owned(d.File) && slices.ContainsFunc(d.Related, func(r check.Related) bool { return s.Asked(r.File.Abs) })
}

func (s *round) checkSettings() error {
	for _, settings := range s.AllSettings() {
		var first *source.Error
		for name, level := range settings.Rules {
			if _, err := RuleNamed(name); err != nil && (first == nil || level.Line < first.Line) {
				first = &source.Error{Path: s.Loader.Show(level.Path), Line: level.Line, Message: err.Error()}
			}
		}
		if first != nil {
			return first
		}
	}
	return nil
}
