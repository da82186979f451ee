package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// shortestPause is the least time between two looks at the disk.
	shortestPause = time.Second
	// pauseFactor keeps those looks to a small share of one core, however large the folders are.
	pauseFactor = 100
	// longestPause bounds that, since a look may also have waited for other work.
	longestPause = 5 * time.Second
)

// followDisk looks for changes, since some clients cannot watch files, and the others watch only their own folders.
func (s *server) followDisk(ctx context.Context) {
	pause := shortestPause
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.diskCheckDue:
		case <-time.After(pause):
		}
		started := time.Now()
		// A bug is in the log, and the next look starts afresh.
		_ = s.guarded(func() error {
			s.checkDisk(ctx, s.currentView())
			return nil
		})
		pause = min(max(shortestPause, pauseFactor*time.Since(started)), longestPause)
	}
}

func (s *server) checkDisk(ctx context.Context, v *view) {
	if len(v.documents) > 0 && v.analysis.CheckDisk(ctx) {
		s.findingsDue.raise()
	}
}

// askToWatch asks for all files, since a template or an inventory may have any name.
func (s *server) askToWatch(ctx context.Context) {
	if !s.client.Workspace.DidChangeWatchedFiles.DynamicRegistration {
		return
	}
	params := registrationParams{Registrations: []registration{{
		ID:              "files",
		Method:          "workspace/didChangeWatchedFiles",
		RegisterOptions: watchedFilesOptions{Watchers: []fileSystemWatcher{{GlobPattern: "**/*"}}},
	}}}
	// The answer changes nothing: if the client refuses, followDisk is enough.
	_, _ = s.conn.DispatchCall(ctx, "client/registerCapability", params)
}

// didChangeWatchedFiles lets findings that are under way finish, or a log that keeps growing would starve them.
func (s *server) didChangeWatchedFiles(params didChangeWatchedFilesParams) {
	v := s.currentView()
	matters := func(changed textDocumentIdentifier) bool {
		return v.document(changed.URI) == nil && !strings.Contains(filepath.ToSlash(changed.URI.path()), "/.git/")
	}
	if slices.ContainsFunc(params.Changes, matters) {
		v.analysis.ChangedOnDisk()
		s.findingsDue.raise()
	}
}
