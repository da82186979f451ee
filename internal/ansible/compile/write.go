package compile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Written says what a compiled tree holds.
type Written struct {
	Files, Compiled int
	// Linked lists the paths that lead back to the source.
	Linked []string
	// Kept is the folder, if any, with the earlier form of the files that an old manifest could not vouch for.
	Kept string
	// Warnings holds the places whose state may not stay with the source.
	Warnings []*source.Error
}

// Write makes the compiled tree in a folder that is new, empty, or an earlier compiled tree.
// options are those that the project was opened with.
func (c *Compiled) Write(out string, options ansible.Options) (Written, error) {
	target := resolved(out)
	if ansible.Inside(c.project.Root, target) {
		return Written{}, fmt.Errorf("%s holds the source; choose a folder of its own for the compiled tree", out)
	}
	t, err := c.newTree(target, options)
	if err != nil {
		return Written{}, err
	}
	if err := t.checkPlace(); err != nil {
		return Written{}, err
	}
	entries, err := t.layout()
	if err != nil {
		return Written{}, err
	}
	folder, err := inspectOutput(out, entries)
	if err != nil {
		return Written{}, err
	}
	written := Written{Compiled: len(t.texts), Warnings: inOrder(t.warnings)}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		if kindOf(entries[path].mode) == "file" {
			written.Files++
		} else if entries[path].state {
			written.Linked = append(written.Linked, path)
		}
	}
	if written.Kept, err = folder.keepUnsure(); err == nil {
		err = folder.replaceWith(entries)
	}
	if err != nil {
		return written, fmt.Errorf("the compiled tree is incomplete: %w", err)
	}
	return written, nil
}

// replaceWith first lists both the old and the new tree, so that a run which is cut off leaves nothing
// that the next would take for the user's.
func (o *output) replaceWith(entries map[string]entry) error {
	after := map[string][]string{}
	for path, e := range entries {
		fingerprint, err := e.fingerprint()
		if err != nil {
			return err
		}
		after[path] = []string{fingerprint}
	}
	meanwhile := maps.Clone(after)
	for path, fingerprint := range o.own {
		meanwhile[path] = slices.Compact(append([]string{fingerprint}, after[path]...))
	}
	if err := os.MkdirAll(o.dir, 0o777); err != nil {
		return err
	}
	if err := writeManifest(o.dir, meanwhile); err != nil {
		return err
	}
	if err := o.clear(entries); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		if err := entries[path].write(o.dir, path); err != nil {
			return err
		}
	}
	return writeManifest(o.dir, after)
}

// resolved gives the real path of what may not exist yet.
func resolved(path string) string {
	abs, _ := filepath.Abs(path)
	if found, err := filepath.EvalSymlinks(abs); err == nil || abs == filepath.Dir(abs) {
		return found
	}
	return filepath.Join(resolved(filepath.Dir(abs)), filepath.Base(abs))
}

// write puts the entry at a path in the folder out, in one step.
func (e entry) write(out, path string) error {
	path = filepath.Join(out, filepath.FromSlash(path))
	if e.mode.IsDir() {
		return cmp.Or(os.MkdirAll(path, 0o700), os.Chmod(path, e.mode.Perm()|0o700))
	}
	partial := filepath.Join(out, partialFile)
	err := os.Remove(partial)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
	case e.mode&fs.ModeSymlink != 0:
		err = os.Symlink(e.target, partial)
	default:
		err = e.writeFile(partial)
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func (e entry) writeFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := cmp.Or(e.copyTo(file), file.Chmod(e.mode), file.Close()); err != nil || e.stamp.IsZero() {
		return err
	}
	return os.Chtimes(path, e.stamp, e.stamp)
}
