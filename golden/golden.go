// Package golden keeps snapshots of what a tree means, and tells a reviewer what a change does to that:
// to resolved values, to expressions and to findings.
package golden

import (
	"context"

	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Options adjust a run. The zero value follows the settings.
type Options struct {
	// Base is a git revision that [Check] compares with, in place of the snapshots.
	Base string
	// Inventories and ExtraVars are as for ansible-playbook, and AnsibleVersion is a release of ansible-core. They
	// override the settings.
	Inventories, ExtraVars []string
	AnsibleVersion         string
}

// Updated says what [Update] did to the folder Dir.
type Updated struct {
	Dir                       string
	Written, Removed, Current int
	// Errors holds the files that could not be read. If there are any, nothing was written.
	Errors []rewrite.FileError
	// Notes says what was assumed.
	Notes []string
}

// Update writes the snapshots of the projects at and below paths, and removes those that stand for nothing.
func Update(ctx context.Context, paths []string, options Options) (*Updated, error) {
	t, err := locate(paths)
	if err != nil {
		return nil, err
	}
	folder, err := store.Open(t.folder)
	if err != nil {
		return nil, err
	}
	now, err := t.capture(ctx, options)
	if err != nil {
		return nil, err
	}
	if len(now.Errors) > 0 {
		return &Updated{Dir: folder.Dir, Errors: now.Errors}, nil
	}
	wanted := now.State
	// The whole tree needs nothing of the old snapshots, so that is how damaged ones are mended.
	if stored, err := folder.State(); err == nil {
		replaced, others := stored.Split(t.scope)
		wanted = wanted.With(others)
		if _, leaked := withoutLeaks(replaced, now); leaked {
			now.Notes = append(now.Notes, leakRemoved)
		}
	} else if !t.scope.Holds(".") {
		return nil, err
	}
	plan, err := folder.Plan(wanted)
	if err != nil {
		return nil, err
	}
	done := &Updated{
		Dir:     folder.Dir,
		Written: len(plan.Missing) + len(plan.Outdated),
		Removed: len(plan.Stale),
		Current: plan.Current,
		Notes:   now.Notes,
	}
	return done, folder.Apply(plan)
}

// Check compares the projects at and below paths with their snapshots, or with [Options.Base]. It writes nothing to the
// tree.
// The error is for bad options or settings, a snapshot that cannot be read, or a cancelled context.
func Check(ctx context.Context, paths []string, options Options) (*Report, error) {
	t, err := locate(paths)
	if err != nil {
		return nil, err
	}
	if options.Base != "" {
		return t.checkBase(ctx, options)
	}
	folder, err := store.Open(t.folder)
	if err != nil {
		return nil, err
	}
	stored, err := folder.State()
	if err != nil {
		return nil, err
	}
	before, others := stored.Split(t.scope)
	wanted := t.captureOptions(t.files.Files, options)
	wanted.Migrated = hasMigratedForms(before.Expressions)
	now, err := capture.Tree(ctx, wanted)
	if err != nil {
		return nil, err
	}
	plan, err := folder.Plan(now.With(others))
	if err != nil {
		return nil, err
	}
	before, leaked := withoutLeaks(before, now)
	if leaked {
		now.Notes = append(now.Notes, leakFound)
	}
	before.Expressions, now.Expressions = alignFormats(before.Expressions, now.Expressions, now.Migrated)
	report := newReport(now)
	report.Format1 = len(before.Format1) > 0
	report.NoSnapshots = folder.Empty() && len(plan.Missing) > 0
	if !report.NoSnapshots {
		report.compare(before, now.State, t.show)
	}
	// An older release, and a migration, may give a value that is the same another file or another certainty.
	valuesCount := !report.Format1 && report.Respelt == 0
	if !report.Differs() && !report.NoSnapshots && !leaked && folder.OnlyRespelt(plan, valuesCount) {
		if len(plan.Missing)+len(plan.Outdated)+len(plan.Stale) > 0 {
			report.Notes = append(report.Notes, respeltNote(before))
		}
		return report, nil
	}
	addPaths := func(paths, names []string) []string {
		for _, name := range names {
			paths = append(paths, folder.Path(name))
		}
		return paths
	}
	report.Missing = addPaths(report.Missing, plan.Missing)
	report.Stale = addPaths(report.Stale, plan.Stale)
	report.Outdated = addPaths(report.Outdated, plan.Outdated)
	return report, nil
}

// respeltNote says why [Update] would write snapshots that mean what the tree does.
func respeltNote(stored *store.State) string {
	if len(stored.Format1) > 0 {
		return "the snapshots have format 1, so tasks, rendered files and some masked values were not compared; " +
			"'varmigrate golden update' adds them"
	}
	return "the snapshots mean the same, but are spelt otherwise; 'varmigrate golden update' writes them anew"
}
