package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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
	var before, now *capture.Result
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		before, err = capture.Tree(ctx, old)
		if err = cmp.Or(revision.Close(), err); err != nil {
			return fmt.Errorf("at %s: %w", options.Base, err)
		}
		return nil
	})
	group.Go(func() (err error) {
		now, err = capture.Tree(ctx, current)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report := newReport(now)
	report.Base = options.Base
	report.compare(before.State, now.State, t.show)
	return report, nil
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
