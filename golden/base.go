package golden

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/source/gittree"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

func (t *tree) checkBase(ctx context.Context, options Options) (*Report, error) {
	top, err := gittree.Top(ctx, t.dirOf(filepath.Join(t.root, t.scope[0])))
	if err != nil {
		return nil, err
	}
	revision, err := gittree.Open(ctx, top, options.Base, t.namedByFlags(options))
	if err != nil {
		return nil, err
	}
	changed, err := revision.Changed()
	if err != nil {
		return nil, errors.Join(err, revision.Close())
	}
	changed = append([]string{}, changed...) // nil would say that there is no other version
	current := t.captureOptions(t.files.Files, options)
	current.Parsed = &workspace.Parsed{}
	old := t.captureOptions(revision.Files, options)
	current.Changed = changed
	old.Changed = changed
	old.Submodules = revision.Absent
	old.Parsed = current.Parsed
	old.Screen.Today = current.Screen.Origins
	// What is masked today is masked in the past too.
	for _, path := range current.Paths {
		if settings, err := t.files.SettingsFor(path); err == nil {
			old.Mask = append(old.Mask, settings.Golden.Mask...)
		}
	}
	before, now, err := captureBoth(ctx, old, current, t.files.Real(t.folder), options.Base)
	if closing := revision.Close(); closing != nil {
		err = fmt.Errorf("at %s: %w", options.Base, closing)
	}
	if err != nil {
		return nil, err
	}
	report := newReport(now)
	report.Base = options.Base
	report.compare(before.State, now.State, t.show)
	return report, nil
}

// captureBoth captures two versions side by side, and of their Ansible projects only what may differ.
func captureBoth(
	ctx context.Context,
	old, current capture.Options,
	snapshots, base string,
) (before, now *capture.Result, err error) {
	atOnce := 2
	onBoth := func(work func(ctx context.Context, side int) error) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(atOnce)
		group.Go(func() error {
			if err := work(ctx, 0); err != nil {
				return fmt.Errorf("at %s: %w", base, err)
			}
			return nil
		})
		group.Go(func() error { return work(ctx, 1) })
		return group.Wait()
	}
	options := [2]capture.Options{old, current}
	var opened [2]*capture.Opened
	err = onBoth(func(ctx context.Context, side int) (err error) {
		opened[side], err = capture.Open(ctx, options[side])
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	changed := slices.DeleteFunc(
		slices.Clone(current.Changed),
		func(path string) bool { return ansible.Inside(path, snapshots) },
	)
	if !capture.Narrow(opened[0], opened[1], changed) {
		atOnce = 1 // each side then has work for all cores, and both together would take twice the memory
	}
	var results [2]*capture.Result
	err = onBoth(func(ctx context.Context, side int) (err error) {
		results[side], err = opened[side].Finish(ctx)
		opened[side] = nil // it holds all that was evaluated
		return err
	})
	return results[0], results[1], err
}

// namedByFlags lists the paths that -i and -e name, with the targets of those that are links.
// A run at the base needs them too, even if they are newer than it.
func (t *tree) namedByFlags(options Options) (paths []string) {
	named := slices.Clone(options.Inventories)
	for _, extra := range options.ExtraVars {
		if file, ok := strings.CutPrefix(extra, "@"); ok {
			named = append(named, file)
		}
	}
	for _, path := range named {
		abs := t.files.Abs(path)
		if t.files.Files.Has(abs) {
			paths = append(paths, filepath.Join(t.files.Real(filepath.Dir(abs)), filepath.Base(abs)), t.files.Real(abs))
		}
	}
	return paths
}
