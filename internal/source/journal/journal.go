// Package journal lets the next run finish or undo a migration whose process was killed between two writes.
//
// Before the first write, the old and new texts of all files go to a folder at the top of the project, which git
// ignores.
// The folder is removed after the last write.
package journal

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// Folder is the name of a journal.
const Folder = ".varmigrate-journal"

const (
	changesFile = "changes.json"
	// progressFile grows by a byte before each write.
	progressFile = "progress"
	format       = 1
)

// A Change is one file of a migration.
type Change struct {
	// Path is relative to the project, and has slashes.
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

type record struct {
	Format  int            `json:"format"`
	Changes []storedChange `json:"changes"`
}

// A storedChange has texts that are not UTF-8 as bytes, since a JSON string cannot hold them.
type storedChange struct {
	Change
	OldBytes []byte `json:"oldBytes,omitempty"`
	NewBytes []byte `json:"newBytes,omitempty"`
}

func newRecord(changes []Change) record {
	r := record{Format: format}
	for _, change := range changes {
		stored := storedChange{Change: change}
		if !utf8.ValidString(change.Old) || !utf8.ValidString(change.New) {
			stored = storedChange{Change{Path: change.Path}, []byte(change.Old), []byte(change.New)}
		}
		r.Changes = append(r.Changes, stored)
	}
	return r
}

func (s storedChange) restored() Change {
	return Change{Path: s.Path, Old: s.Old + string(s.OldBytes), New: s.New + string(s.NewBytes)}
}

// A Journal covers the writes of one migration.
type Journal struct {
	dir      string
	progress *os.File
	unlock   func()
}

// Begin records the changes to the project at root, which must then be written in their order.
func Begin(root string, changes []Change) (*Journal, error) {
	j := &Journal{dir: filepath.Join(root, Folder), unlock: source.LockShared(root)}
	if err := os.Mkdir(j.dir, 0o700); err != nil {
		j.unlock()
		return nil, err
	}
	if err := j.record(changes); err != nil {
		_ = j.End() // the first error is the cause
		return nil, err
	}
	return j, nil
}

// record gives the file of changes its name last, so that it is whole if it is there.
func (j *Journal) record(changes []Change) (err error) {
	if err := source.HideFromGit(j.dir); err != nil {
		return err
	}
	if j.progress, err = os.Create(filepath.Join(j.dir, progressFile)); err != nil {
		return err
	}
	draft, err := os.Create(filepath.Join(j.dir, "draft"))
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(draft)
	encoder.SetEscapeHTML(false)
	if err := cmp.Or(encoder.Encode(newRecord(changes)), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(j.dir, changesFile))
}

// Next notes that the next file is about to be written.
func (j *Journal) Next() error {
	_, err := j.progress.WriteString(".")
	return err
}

// Keep leaves the journal to the next run.
func (j *Journal) Keep() {
	_ = j.progress.Close() // it has no buffer
	j.unlock()
}

// End removes the journal, once the files are all new or all old.
func (j *Journal) End() error {
	defer j.unlock()
	_ = j.progress.Close() // it has no buffer
	return source.RemoveHidden(j.dir)
}

// Above returns the journal of a project that holds an absolute folder, or "". It does not look above a repository.
func Above(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, Folder); IsPending(path) {
			return path
		}
		if gitfiles.IsTop(dir) || filepath.Dir(dir) == dir {
			return ""
		}
	}
}

// IsPending reports whether a path is a journal whose migration may have begun.
func IsPending(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	_, err := os.Lstat(filepath.Join(path, changesFile))
	return !os.IsNotExist(err)
}

// Unfinished returns the error by which a command that only reads tells of a journal. shown is the project's folder.
func Unfinished(shown string) error {
	const message = "a migration was cut off here, or is still running, so only some files may be migrated; " +
		"run varmigrate rewrite --scoped -w again, or compile --in-place if it was that, which first finishes or undoes it"
	return &source.Error{Path: shown, Message: message}
}
