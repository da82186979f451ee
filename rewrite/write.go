package rewrite

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/journal"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Write makes the changes until the context ends. Those of a group are made all together or not at all:
// if the process is killed among them, the next "varmigrate rewrite -w" finishes or undoes them.
// It adds to Errors what went wrong, and returns the paths that were not written.
func (r *Result) Write(ctx context.Context) (unwritten []string) {
	var order []string
	groups := map[string][]Change{}
	for _, change := range r.Changes {
		if groups[change.Group] == nil {
			order = append(order, change.Group)
		}
		groups[change.Group] = append(groups[change.Group], change)
	}
	for _, group := range order {
		if group != "" {
			unwritten = append(unwritten, r.writeProject(ctx, group, groups[group])...)
			continue
		}
		for _, change := range groups[group] {
			if err := writeUnlessEnded(ctx, change); err != nil {
				r.Errors = append(r.Errors, *err)
				unwritten = append(unwritten, change.Path)
			}
		}
	}
	return unwritten
}

func writeUnlessEnded(ctx context.Context, change Change) *FileError {
	failure := FileError{File: change.Path, Message: "not written: interrupted"}
	if ctx.Err() != nil || errors.As(change.Write(), &failure) {
		return &failure
	}
	return nil
}

const noneChanged = "; the project's files depend on each other, so none of them is changed"

// writeProject writes the files of the project at a real path, or puts back those that it has written.
func (r *Result) writeProject(ctx context.Context, root string, changes []Change) (unwritten []string) {
	journalError := func(outcome string, err error) *FileError {
		shown := varfile.NewLoader(nil).Show(filepath.Join(root, journal.Folder))
		return new(fileError(shown, source.SystemError(shown, outcome, err)))
	}
	log, err := beginJournal(root, changes)
	if err != nil {
		failure := journalError("was not written", err)
		failure.Message += noneChanged
		r.Errors = append(r.Errors, *failure)
		return pathsOf(changes)
	}
	for i, change := range changes {
		var failure *FileError
		if err := log.Next(); err != nil {
			failure = journalError("was not written", err)
		} else if failure = writeUnlessEnded(ctx, change); failure == nil {
			continue
		}
		failure.Message += noneChanged
		r.Errors = append(r.Errors, *failure)
		unwritten = append(r.undo(changes[:i]), pathsOf(changes[i:])...)
		break
	}
	if len(unwritten) > 0 && len(unwritten) < len(changes) {
		log.Keep()
	} else if err := log.End(); err != nil {
		r.Errors = append(r.Errors, *journalError("was not removed", err))
	}
	return unwritten
}

func beginJournal(root string, changes []Change) (*journal.Journal, error) {
	loader := varfile.NewLoader(nil)
	var recorded []journal.Change
	for _, change := range changes {
		path, err := filepath.Rel(root, loader.Abs(change.Path))
		if err != nil {
			return nil, err
		}
		recorded = append(recorded, journal.Change{Path: filepath.ToSlash(path), Old: change.file.Text, New: change.Text})
	}
	return journal.Begin(root, recorded)
}

// undo returns the paths that it has put back.
func (r *Result) undo(written []Change) (undone []string) {
	for _, change := range written {
		if failure, failed := errors.AsType[FileError](change.Undo()); failed {
			failure.Message = "is migrated, and could not be put back: " + failure.Message
			r.Errors = append(r.Errors, failure)
		} else {
			undone = append(undone, change.Path)
		}
	}
	return undone
}

func pathsOf(changes []Change) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}
