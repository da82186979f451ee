package rewrite

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/pass/driver"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Stock is what turns scoped source back into stock Ansible, where it lies. Nothing has been written yet.
type Stock struct {
	// Changes holds the files that are edited, and Added those that are new. Both are empty if there are errors.
	Changes []Change
	Added   []AddedFile
	// Errors holds the places whose behaviour could not be kept.
	Errors, Warnings []FileError
	// Notes says what was assumed, and why anything is added.
	Notes []string
}

// An AddedFile is one that stock Ansible needs in order to do what the scoped source did.
type AddedFile struct{ Path, Text string }

// Diff returns the file as a unified diff that git apply accepts.
func (a AddedFile) Diff() string {
	_, rest, _ := strings.Cut(source.New(a.Path, "").Diff(a.Text), "\n")
	return "--- /dev/null\n" + rest
}

// ToStock works out the way back for the Ansible project in a folder. Of the options, it takes Inventories, ExtraVars
// and AnsibleVersion. The error is for bad options, a cancelled context, or a folder that is not one whole project.
func ToStock(ctx context.Context, dir string, options Options) (*Stock, error) {
	chosen, err := options.validated()
	if err != nil {
		return nil, err
	}
	found, err := workspace.Load(ctx, []string{dir}, workspace.Options{Privacy: true})
	if err != nil {
		return nil, err
	}
	planned, err := driver.ToStock(found, dir, chosen)
	if err != nil {
		return nil, err
	}
	result := newResult(&planned.Result)
	stock := &Stock{Changes: result.Changes, Errors: result.Errors, Notes: result.Notes}
	for _, added := range planned.Added {
		stock.Added = append(stock.Added, AddedFile{Path: added.File.Path, Text: added.Text})
	}
	slices.SortFunc(stock.Added, func(a, b AddedFile) int { return cmp.Compare(a.Path, b.Path) })
	for _, warning := range planned.Warnings {
		stock.Warnings = append(stock.Warnings, FileError(warning))
	}
	return stock, nil
}

// Write makes all the changes or none, as [Result.Write] does for a project. It adds to Errors what went wrong.
// The new files come first, since they do nothing until the others name them.
func (s *Stock) Write(ctx context.Context) {
	var created []string
	for _, added := range s.Added {
		paths, err := added.create()
		created = append(created, paths...)
		if err != nil {
			failure := fileError(added.Path, source.SystemError(added.Path, "was not written", err))
			failure.Message += noneChanged
			s.Errors = append(s.Errors, failure)
			removeAll(created)
			return
		}
	}
	result := &Result{Changes: s.Changes}
	if unwritten := result.Write(ctx); len(unwritten) == len(s.Changes) {
		removeAll(created)
	}
	s.Errors = append(s.Errors, result.Errors...)
}

// create returns the paths that it has made, a folder before its file. It replaces nothing.
func (a AddedFile) create() (created []string, err error) {
	if dir := filepath.Dir(a.Path); os.Mkdir(dir, 0o777) == nil {
		created = append(created, dir)
	}
	if _, err := os.Lstat(a.Path); err == nil {
		return created, os.ErrExist
	}
	if err := source.Save(a.Path, a.Text); err != nil {
		return created, err
	}
	return append(created, a.Path), nil
}

func removeAll(paths []string) {
	for _, path := range slices.Backward(paths) {
		_ = os.Remove(path) // what stays is named by nothing, and the next run takes it over
	}
}
