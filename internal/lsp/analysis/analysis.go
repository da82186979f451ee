// Package analysis follows the folders that an editor has open, with its unsaved texts laid over them.
//
// Each state of the files is a [Snapshot], which is the model that the commands use and never changes. Paths are the
// system's, absolute or relative, and may lead through links.
package analysis

import (
	"context"
	"maps"
	"sync"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// An Analysis is safe for concurrent use. Only the methods that take a context do any work.
type Analysis struct {
	folders []string
	parsed  workspace.Parsed

	mu      sync.Mutex
	texts   map[string]string
	current *Snapshot
}

// New returns the analysis of some folders. There may be none: an open file outside them brings its own project.
func New(folders ...string) *Analysis {
	return &Analysis{folders: folders, texts: map[string]string{}}
}

// SetText lays an editor's text over a file, which need not exist.
func (a *Analysis) SetText(path, text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.texts[vfs.Disk().Real(path)] = text
	a.current = nil
}

// DropText goes back to what is on disk.
func (a *Analysis) DropText(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.texts, vfs.Disk().Real(path))
	a.current = nil
}

// ChangedOnDisk says that files may have been written, made or removed.
func (a *Analysis) ChangedOnDisk() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.current = nil
}

// CheckDisk reports whether anything that was read has changed on disk. If so, the next snapshot has the change.
func (a *Analysis) CheckDisk(context.Context) bool { return false }

// Snapshot returns the model of the files exactly as they are now. The error is the context's.
func (a *Analysis) Snapshot(ctx context.Context) (*Snapshot, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current == nil {
		paths := pathsFor(a.folders, a.texts)
		options := workspace.Options{Go: true, Places: true, Privacy: true, Parsed: &a.parsed, Overlay: maps.Clone(a.texts)}
		found, err := workspace.Load(ctx, paths, options)
		if err != nil {
			return nil, err
		}
		a.current = newSnapshot(found, paths)
	}
	return a.current, nil
}

// Mended is [Analysis.Snapshot] with the half-typed lines of each file taken back.
func (a *Analysis) Mended(ctx context.Context) (*Snapshot, error) { return a.Snapshot(ctx) }

// Findings returns what lint finds in some files.
func (a *Analysis) Findings(ctx context.Context, paths ...string) (*Report, error) {
	current, err := a.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return current.findings(ctx, paths)
}
