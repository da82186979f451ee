package workspace

import (
	"fmt"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/journal"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Recover finishes or undoes each migration that was cut off at, below or above some paths,
// and clears away what killed runs have left there. It returns a note for each migration.
func Recover(paths []string) (notes []string, err error) {
	journals, scratch := config.Leftovers(paths)
	show := varfile.NewLoader(nil).Show
	for _, path := range scratch {
		if err := source.RemoveScratch(path); err != nil {
			return nil, source.SystemError(show(path), "was left by a run that was cut off, and cannot be removed", err)
		}
	}
	for _, path := range journals {
		root := show(filepath.Dir(path))
		outcome, err := journal.Recover(path)
		if err != nil {
			return notes, fmt.Errorf("%s: %w", root, err)
		}
		if outcome != "" {
			notes = append(notes, fmt.Sprintf("an earlier migration of %s was cut off, and is now %s.", root, outcome))
		}
	}
	return notes, nil
}

// Unfinished returns an error if a migration was cut off at, below or above some paths. It writes nothing.
func Unfinished(paths []string) error {
	journals, _ := config.Leftovers(paths)
	for _, path := range journals {
		if err := config.Unfinished(vfs.Disk(), filepath.Dir(path)); err != nil {
			return err
		}
	}
	return nil
}

// UnfinishedAround is [Unfinished] for the project that holds one path. It needs no walk.
func UnfinishedAround(path string) error { return config.Unfinished(vfs.Disk(), path) }
