package golden

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/golden/capture"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var defaultFolder = filepath.Join(".varmigrate", "golden")

// A tree is the folder that snapshots name their files from, with the part of it that was asked for.
type tree struct {
	files *varfile.Loader
	// root is a real path, and folder is as it is shown.
	root, folder string
	scope        store.Scope
}

func locate(paths []string) (*tree, error) {
	t := &tree{files: varfile.NewLoader(nil)}
	for _, path := range paths {
		if _, err := t.files.Files.Stat(path); err != nil {
			return nil, source.SystemError(path, "cannot be read", err)
		}
		whole := t.projectOf(t.files.Real(path))
		if t.root == "" {
			if err := t.findRoot(whole); err != nil {
				return nil, err
			}
		}
		if ansible.Inside(t.root, whole) {
			whole = t.root
		}
		name, _ := filepath.Rel(t.root, whole) // both are absolute
		if !ansible.Inside(whole, t.root) {
			return nil, fmt.Errorf(
				"%s is outside %s, whose snapshots are in %s; run golden for each on its own",
				path,
				t.files.Show(t.root),
				t.folder,
			)
		}
		t.scope = append(t.scope, filepath.ToSlash(name))
	}
	return t, nil
}

// upwards returns the nearest folder, from dir to the top of its repository, that has one of some entries.
func (t *tree) upwards(dir string, entries ...string) string {
	has := func(entry string) bool { return t.files.Files.Has(filepath.Join(dir, entry)) }
	for ; !slices.ContainsFunc(entries, has); dir = filepath.Dir(dir) {
		if has(".git") || dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func (t *tree) dirOf(path string) string {
	if t.files.IsDir(path) {
		return path
	}
	return filepath.Dir(path)
}

// projectOf widens a path to its whole project, since a value may come from anywhere in that.
func (t *tree) projectOf(path string) string {
	dir := t.dirOf(path)
	if root := ansible.FindRoot(t.files, dir); root != dir || ansible.HasPlaybook(t.files, dir) {
		return root
	}
	return cmp.Or(t.upwards(dir, hiera.ConfigName), path)
}

func (t *tree) findRoot(path string) error {
	dir := t.dirOf(path)
	settings, err := t.files.SettingsFor(dir)
	if err != nil {
		return err
	}
	t.root = cmp.Or(settings.Golden.Root, t.upwards(dir, defaultFolder, ".git"), settings.Dir)
	if t.root == "" {
		// So that one file is found again when its folder is checked, and the other way round.
		t.root = t.files.Real(".")
		if !ansible.Inside(dir, t.root) {
			t.root = dir
		}
	}
	t.folder = t.files.Show(append(slices.Clone(settings.Golden.Dir), filepath.Join(t.root, defaultFolder))[0])
	return nil
}

// show turns a name in a snapshot into a path from the working directory.
func (t *tree) show(name string) string {
	return filepath.ToSlash(t.files.Show(filepath.Join(t.root, name)))
}

func (t *tree) captureOptions(files *vfs.FS, options Options) capture.Options {
	chosen := capture.Options{
		TreeRoot:       t.root,
		Files:          files,
		Inventories:    options.Inventories,
		ExtraVars:      options.ExtraVars,
		AnsibleVersion: options.AnsibleVersion,
	}
	chosen.Screen = &varfile.Screen{Origins: varfile.NewOrigins(files, t.root)}
	for _, name := range t.scope {
		path := filepath.Join(t.root, name)
		if _, err := files.Stat(path); err == nil {
			chosen.Paths = append(chosen.Paths, t.files.Show(path))
		}
	}
	return chosen
}

func (t *tree) capture(ctx context.Context, options Options) (*capture.Result, error) {
	return capture.Tree(ctx, t.captureOptions(t.files.Files, options))
}
