package config

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/journal"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// Leftovers returns the real paths of what killed runs have left at, below or above some paths:
// journals, and the scratch folders of single writes.
func Leftovers(paths []string) (journals, scratch []string) {
	files := vfs.Disk()
	listed := map[string]bool{}
	note := func(dir string, children []fs.DirEntry) {
		if listed[dir] {
			return
		}
		listed[dir] = true
		for _, child := range children {
			switch {
			case child.Name() == journal.Folder:
				journals = append(journals, childOf(dir, child.Name()))
			case source.IsScratch(child.Name()):
				scratch = append(scratch, childOf(dir, child.Name()))
			}
		}
	}
	walk := func(paths ...string) { DiscoverAll(files, paths, func(string) bool { return false }, note) }
	walk(paths...)
	asked := map[string]bool{}
	for _, path := range paths {
		dir := files.Real(path)
		if !listed[dir] {
			dir = filepath.Dir(dir)
		}
		if asked[dir] {
			continue
		}
		asked[dir] = true
		if !listed[dir] {
			children, _ := files.ReadDir(dir) // the command itself reports what cannot be read
			note(dir, children)
		}
		if found := journal.Above(dir); found != "" && !slices.Contains(journals, found) {
			walk(filepath.Dir(found))
			journals = append(journals, found)
		}
	}
	slices.Sort(journals)
	return slices.Compact(journals), scratch
}

// Unfinished returns an error for the migration that was cut off in a project that holds a path, or nil.
func Unfinished(files *vfs.FS, path string) error {
	found := journal.Above(files.Real(path))
	if found == "" {
		return nil
	}
	return journal.Unfinished(relative(files.Real("."), filepath.Dir(found)))
}
