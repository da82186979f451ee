package golden

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source/gittree"
)

func (t *tree) checkBase(ctx context.Context, options Options) (*Report, error) {
	top, err := gittree.Top(ctx, t.dirOf(filepath.Join(t.root, t.scope[0])))
	if err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "varmigrate-base-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	// The mark keeps a walk of the work tree out, should the temporary folder lie in it.
	if err := os.WriteFile(filepath.Join(temp, project.CompiledMark), nil, 0o666); err != nil {
		return nil, err
	}
	copied, err := gittree.Surround(top, t.files.Real(temp))
	if err != nil {
		return nil, err
	}
	if err := gittree.Extract(ctx, top, options.Base, copied); err != nil {
		return nil, err
	}
	// inBase moves a path of the work tree into the copy, if the revision has it.
	inBase := func(path string) string {
		name, _ := filepath.Rel(top, t.files.Real(path))
		if _, err := os.Stat(filepath.Join(copied, name)); err != nil || !ansible.Inside(t.files.Real(path), top) {
			return path
		}
		return filepath.Join(copied, name)
	}
	rootName, _ := filepath.Rel(top, t.root) // both are absolute
	old := t.captureOptions(filepath.Join(copied, rootName), options)
	current := t.captureOptions(t.root, options)
	old.Roots = append(old.Roots, t.root)
	old.Inventories = nil
	old.ExtraVars = nil
	old.Screen.Today = current.Screen.Origins
	old.Screen.InWorkTree = func(path string) string {
		if !ansible.Inside(path, copied) {
			return path
		}
		return filepath.Join(top, strings.TrimPrefix(path, copied))
	}
	for _, inventory := range options.Inventories {
		old.Inventories = append(old.Inventories, inBase(inventory))
	}
	for _, extra := range options.ExtraVars {
		if file, ok := strings.CutPrefix(extra, "@"); ok {
			extra = "@" + inBase(file)
		}
		old.ExtraVars = append(old.ExtraVars, extra)
	}
	// What is masked today is masked in the past too.
	for _, path := range current.Paths {
		if settings, err := project.SettingsFor(path); err == nil {
			old.Mask = append(old.Mask, settings.Golden.Mask...)
		}
	}
	var before, now *capture.Result
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if before, err = capture.Tree(ctx, old); err != nil {
			return fmt.Errorf(
				"at %s: %s",
				options.Base,
				strings.NewReplacer(
					t.files.Show(copied)+string(filepath.Separator),
					"",
					copied+string(filepath.Separator),
					"",
				).Replace(
					err.Error(),
				),
			)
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
