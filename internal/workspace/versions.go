package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Edited returns what [Load] would with another [Options.Overlay], if the disk has not changed. It walks, reads and
// parses only what it must. This workspace stays as it is, and must have [Options.Files] and [Options.Parsed].
func (w *Workspace) Edited(ctx context.Context, overlay map[string]string) (*Workspace, error) {
	changed := varfile.ChangedTexts(w.options.Overlay, overlay)
	changesWalk := func(path string) bool {
		_, overlaid := overlay[path]
		// The settings and git's patterns have such names.
		return strings.HasPrefix(filepath.Base(path), ".") || !w.Loader.IsFile(path) || !overlaid && !w.isOnDisk(path)
	}
	if slices.ContainsFunc(changed, changesWalk) {
		return w.Reloaded(ctx, w.paths, w.options.Files, overlay)
	}
	next := &Workspace{
		Loader:    w.Loader.Edited(overlay),
		Entries:   w.Entries,
		Inputs:    slices.Clone(w.Inputs),
		Problems:  w.Problems,
		paths:     w.paths,
		linked:    w.linked,
		options:   w.options,
		templates: &ansible.Templates{},
		projects:  w.projects.next(),
	}
	next.options.Overlay = overlay
	next.overlays = sync.OnceValue(next.readOverlays)
	for i, in := range w.Inputs {
		if slices.Contains(changed, in.File.Abs) {
			next.Inputs[i] = &Input{Entry: in.Entry}
			next.Inputs[i].load(next.Loader, next.options)
		}
	}
	return next, ctx.Err()
}

func (w *Workspace) isOnDisk(path string) bool {
	info, err := w.options.Files.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// Reloaded is [Load] for a later state of the files, with the other options of this workspace. It walks and reads all
// again, and parses the texts that differ.
func (w *Workspace) Reloaded(
	ctx context.Context,
	paths []string,
	files *vfs.FS,
	overlay map[string]string,
) (*Workspace, error) {
	options := w.options
	options.Files = files
	options.Overlay = overlay
	next, err := Load(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	options.Parsed.files.KeepOnly(next.Loader)
	next.templates = &ansible.Templates{}
	next.projects = w.projects.next()
	return next, nil
}

// Files counts those whose parsed form is kept.
func (p *Parsed) Files() int { return p.files.Len() }
