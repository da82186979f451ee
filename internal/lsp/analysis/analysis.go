// Package analysis follows the folders that an editor has open, with its unsaved texts laid over them.
//
// Each state of the files is a [Snapshot], which is the model that the commands use and never changes. It is made from
// the one before, and shares what an edit cannot reach. Paths are the system's, absolute or relative, and may lead
// through links.
package analysis

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// texts holds an editor's texts by real path. It is not changed once it is shared.
type texts map[string]string

// with returns the same texts but for one.
func (t texts) with(path, text string) texts {
	changed := texts{}
	maps.Copy(changed, t)
	changed[path] = text
	return changed
}

// An Analysis is safe for concurrent use. Only the methods that take a context do any work, or wait for any.
type Analysis struct {
	disk    *vfs.FS
	folders []string

	// mu guards what the editor has said, and is held only briefly.
	mu    sync.Mutex
	texts texts
	watch *vfs.Watch
	// suspect is set while the disk may have changed, and has not been looked at.
	suspect bool

	// turn is held by the one call that makes snapshots, and guards the rest.
	turn   chan struct{}
	parsed workspace.Parsed
	// recent holds the snapshots that may be needed again, the latest first.
	recent []*Snapshot
	// readable holds what each open file was when it was last seen not to be half-typed.
	readable map[string]version
}

// New returns the analysis of some folders. There may be none: an open file outside them brings its own project.
func New(folders ...string) *Analysis {
	a := &Analysis{disk: vfs.Disk(), watch: vfs.NewWatch(), turn: make(chan struct{}, 1)}
	for _, folder := range folders {
		a.folders = append(a.folders, a.disk.Real(folder))
	}
	return a
}

// SetText lays an editor's text over a file, which need not exist.
func (a *Analysis) SetText(path, text string) {
	path = a.disk.Real(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.texts = a.texts.with(path, text)
}

// DropText goes back to what is on disk.
func (a *Analysis) DropText(path string) {
	path = a.disk.Real(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.texts = maps.Clone(a.texts)
	delete(a.texts, path)
	a.suspect = true
}

// ChangedOnDisk says that files may have been written, made or removed.
func (a *Analysis) ChangedOnDisk() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.suspect = true
}

// CheckDisk reports whether anything that was read has changed on disk. If so, the next snapshot has the change.
// It holds up no other call.
func (a *Analysis) CheckDisk(ctx context.Context) bool {
	open, watch := a.state()
	isSaved := func(path string) bool {
		_, overlaid := open[path]
		return !overlaid
	}
	if ctx.Err() != nil || !watch.Changed(isSaved) {
		return false
	}
	a.replace(watch)
	return true
}

func (a *Analysis) state() (texts, *vfs.Watch) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.texts, a.watch
}

// replace starts with the disk afresh, unless another call has done so.
func (a *Analysis) replace(stale *vfs.Watch) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watch == stale {
		a.watch = vfs.NewWatch()
	}
}

// Snapshot returns the model of the files exactly as they are now. The error is the context's.
func (a *Analysis) Snapshot(ctx context.Context) (*Snapshot, error) {
	if err := a.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer a.endTurn()
	return a.current(ctx)
}

func (a *Analysis) takeTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case a.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (a *Analysis) endTurn() { <-a.turn }

// mostNewPaths bounds those that a watch gathers after a load. Each state of a half-typed file name adds some.
const mostNewPaths = 10_000

func (a *Analysis) current(ctx context.Context) (*Snapshot, error) {
	a.mu.Lock()
	suspect := a.suspect
	a.suspect = false
	a.mu.Unlock()
	if suspect {
		a.CheckDisk(context.WithoutCancel(ctx))
	}
	if len(a.recent) > 0 && a.recent[0].watch.Size() > 2*a.recent[0].sizeAtLoad+mostNewPaths {
		a.replace(a.recent[0].watch)
	}
	open, watch := a.state()
	return a.snapshotOf(ctx, open, watch)
}

// mostRecent leaves room for the texts as they are, as they were last readable, and as they are mended, and for the
// next keystroke.
const mostRecent = 4

func (a *Analysis) snapshotOf(ctx context.Context, open texts, watch *vfs.Watch) (*Snapshot, error) {
	var wanted *Snapshot
	if i := slices.IndexFunc(a.recent, func(s *Snapshot) bool {
		return s.watch == watch && maps.Equal(s.texts, open)
	}); i >= 0 {
		wanted = a.recent[i]
	} else {
		var err error
		if wanted, err = a.load(ctx, open, watch); err != nil {
			return nil, err
		}
	}
	others := slices.DeleteFunc(a.recent, func(s *Snapshot) bool { return s == wanted || s.watch != watch })
	a.recent = slices.Concat([]*Snapshot{wanted}, others[:min(len(others), mostRecent-1)])
	return wanted, nil
}

func (a *Analysis) load(ctx context.Context, open texts, watch *vfs.Watch) (*Snapshot, error) {
	paths := pathsFor(a.folders, open)
	if len(a.recent) > 0 && a.recent[0].watch == watch && slices.Equal(a.recent[0].paths, paths) {
		return a.recent[0].edited(ctx, open)
	}
	var found *workspace.Workspace
	var err error
	if len(a.recent) > 0 {
		found, err = a.recent[0].Workspace.Reloaded(ctx, paths, watch.Files, open)
	} else {
		options := workspace.Options{Go: true, Places: true, Privacy: true}
		options.Files = watch.Files
		options.Parsed = &a.parsed
		options.Overlay = open
		found, err = workspace.Load(ctx, paths, options)
	}
	if err != nil {
		return nil, err
	}
	return newSnapshot(found, open, origin{paths: paths, watch: watch, sizeAtLoad: watch.Size()}), nil
}
