// Package gittree reads a revision out of git, in place of the work tree. It touches neither the work tree nor the
// index, and runs no filter, so nothing is decrypted.
package gittree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// Top returns the top of the work tree that a folder is in.
func Top(ctx context.Context, dir string) (string, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("--base needs git and a repository: %w", err)
	}
	return filepath.EvalSymlinks(strings.TrimSuffix(top, "\n"))
}

// A Revision is the machine's files as they would be if a revision were checked out. No revision changes what lies
// outside the repository, nor what git ignores, such as installed roles and private inventories, so those are the
// disk's.
type Revision struct {
	Files *vfs.FS
	// Absent holds the commit of each submodule that is not checked out, and so has no files here, by real path.
	Absent map[string]string

	top   string
	layer *vfs.Layer
	// repositories holds the repository and its submodules, by their tops.
	repositories map[string]*repository
	// fromDisk holds the files and whole folders below top that show through.
	fromDisk map[string]bool
}

type repository struct {
	blobs    *blobReader
	filtered map[string]gitfiles.Filtered
	ignored  map[string]bool
	// entries holds the revision's files, links and submodules, by real path.
	entries map[string]gitfiles.TreeEntry
	// unchanged holds the files that [Revision.Changed] has found on the disk, byte for byte.
	unchanged map[string]bool
}

// read takes a file from the disk where it can, since git gives only one at a time and must unpack it.
func (r *repository) read(path string, entry gitfiles.TreeEntry) (string, error) {
	if r.unchanged[path] {
		if text, ok := readWithID(path, entry.ID); ok {
			return text, nil
		}
	}
	return r.blobs.read(entry.ID, entry.Name)
}

// Open lays a revision over the repository at top. A file is read from git when it is opened.
// The disk supplies those of the real paths in needed that the revision lacks.
func Open(ctx context.Context, top, revision string, needed []string) (*Revision, error) {
	tree, err := git(ctx, top, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("git knows no revision %q; check its name, or in a shallow clone, fetch it first", revision)
	}
	r := &Revision{top: top, repositories: map[string]*repository{}, fromDisk: map[string]bool{}}
	r.Absent = map[string]string{}
	r.layer = vfs.NewLayer(vfs.Disk(), r.hides)
	if err := r.addRepository(ctx, top, strings.TrimSpace(tree)); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	for _, path := range needed {
		r.showThrough(path)
	}
	r.Files = vfs.New(r.layer, r)
	return r, nil
}

// Close ends git. It fails if git could not give a file that was asked for, since what was made of the rest is then
// incomplete.
func (r *Revision) Close() error {
	var errs []error
	for _, repository := range r.repositories {
		errs = append(errs, repository.blobs.close())
	}
	return errors.Join(errs...)
}

// The modes by which git tells a link and a submodule from a file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
	programMode   = "100755"
)

func fileMode(gitMode string) fs.FileMode {
	switch gitMode {
	case linkMode:
		return fs.ModeSymlink | 0o777
	case programMode: // which makes an inventory a dynamic one
		return 0o755
	}
	return 0o644
}

func (r *Revision) addRepository(ctx context.Context, top, tree string) error {
	listing, err := git(ctx, top, "ls-tree", "-r", "-z", "--full-tree", tree)
	if err != nil && top != r.top {
		const advice = "its commit at the base is not in this clone; fetch it with 'git -C %s fetch --depth=1 origin %s'"
		return fmt.Errorf(advice, top, tree)
	}
	if err != nil {
		return err
	}
	// This needs a temporary folder, which may lie in the work tree, so it is done before anything walks that.
	filtered, err := gitfiles.FiltersInTree(top, listing)
	if err != nil {
		return fmt.Errorf("git cannot tell which files of %s are filtered: %w", tree, err)
	}
	blobs, err := startBlobReader(ctx, top)
	if err != nil {
		return err
	}
	r.repositories[top] = &repository{blobs: blobs, filtered: filtered, entries: map[string]gitfiles.TreeEntry{}}
	r.layer.AddFolder(top)
	for entry := range gitfiles.TreeEntries(listing) {
		path := filepath.Join(top, entry.Name)
		r.repositories[top].entries[path] = entry
		switch {
		case !filepath.IsLocal(entry.Name):
			return fmt.Errorf("the revision has a file outside its repository: %q", entry.Name)
		case entry.Mode != submoduleMode:
			r.layer.Add(path, fileMode(entry.Mode), func() (string, error) { return r.repositories[top].read(path, entry) })
		case gitfiles.IsTop(path): // it is checked out
			if err := r.addRepository(ctx, path, entry.ID); err != nil {
				return fmt.Errorf("the submodule %s: %w", entry.Name, err)
			}
		default:
			r.Absent[path] = entry.ID
		}
	}
	return r.addIgnored(top)
}

// addIgnored lets what a repository ignores show through. The revision's own file stays, if it has one of that name.
func (r *Revision) addIgnored(top string) error {
	ignored, err := gitfiles.Ignored(top)
	for path := range ignored {
		if !r.showThrough(path) {
			delete(ignored, path)
		}
	}
	r.repositories[top].ignored = ignored
	r.fromDisk[filepath.Join(top, ".git")] = true
	return err
}

// showThrough takes a file or folder from the disk, and reports whether the revision leaves room for it.
func (r *Revision) showThrough(path string) bool {
	if !r.hides(path) {
		return true
	}
	r.fromDisk[path] = !r.layer.Holds(path) && r.layer.AddFolder(filepath.Dir(path))
	return r.fromDisk[path]
}

// hides reports whether only the revision can have something at a real path.
func (r *Revision) hides(path string) bool {
	for ; path != r.top; path = filepath.Dir(path) {
		if r.fromDisk[path] || path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// Ignored implements [vfs.Git].
func (r *Revision) Ignored(dir string) (map[string]bool, error) {
	if repository := r.repositories[r.Files.Top(dir)]; repository != nil && r.hides(dir) {
		return repository.ignored, nil
	}
	return gitfiles.Ignored(dir)
}

// Filters implements [vfs.Git].
func (r *Revision) Filters(top string) (map[string]gitfiles.Filtered, error) {
	if repository := r.repositories[top]; repository != nil {
		return repository.filtered, nil
	}
	return gitfiles.Filters(top)
}
