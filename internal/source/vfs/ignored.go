package vfs

import (
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// Listings holds the children of some folders.
type Listings map[string][]fs.DirEntry

// mostAskedByName keeps git's command line short.
const mostAskedByName = 50

// IgnoredForWalk is [FS.Ignored] for a caller that goes on to list the folders below dir. git would list them all too,
// though only what it does not track can be ignored. So they are listed once, here, and git is asked about the rest.
func (f *FS) IgnoredForWalk(dir string) (map[string]bool, Listings, error) {
	trees, onDisk := f.git.(*workTrees)
	if !onDisk {
		ignored, err := f.Ignored(dir)
		return ignored, nil, err
	}
	listings := Listings{}
	ignored, err := trees.ignored.get(dir, func(dir string) (map[string]bool, error) {
		tracked, err := f.trackedWhileListing(dir, listings)
		if err != nil {
			return nil, err
		}
		folders := foldersOf(dir, tracked)
		f.listAll(folders, listings)
		untracked := listings.others(dir, folders, tracked)
		if len(tracked) == 0 || len(untracked) > mostAskedByName {
			return gitfiles.Ignored(dir)
		}
		return gitfiles.IgnoredAmong(dir, untracked)
	})
	return ignored, listings, err
}

// trackedWhileListing is [gitfiles.Tracked], and lists folders from the top down until git has answered.
func (f *FS) trackedWhileListing(dir string, listings Listings) (tracked []string, err error) {
	var answered atomic.Bool
	parallel.Do(func() {
		defer answered.Store(true)
		tracked, err = gitfiles.Tracked(dir)
	}, func() {
		for queue := []string{dir}; len(queue) > 0 && !answered.Load(); queue = queue[1:] {
			children, unreadable := f.ReadDir(queue[0])
			if unreadable != nil {
				continue
			}
			listings[queue[0]] = children
			for _, child := range children {
				if child.IsDir() && !strings.HasPrefix(child.Name(), ".") {
					queue = append(queue, pathIn(queue[0], child))
				}
			}
		}
	})
	return tracked, err
}

func pathIn(dir string, child fs.DirEntry) string {
	return strings.TrimSuffix(dir, separator) + separator + child.Name()
}

// foldersOf gives dir and the folders between it and some files below it.
func foldersOf(dir string, files []string) map[string]bool {
	folders := map[string]bool{dir: true}
	for _, path := range files {
		for len(path) > len(dir) {
			path = path[:max(strings.LastIndex(path, separator), len(dir))]
			if folders[path] {
				break
			}
			folders[path] = true
		}
	}
	return folders
}

// listAll adds the listings of some folders, as far as they can be read.
func (f *FS) listAll(folders map[string]bool, listings Listings) {
	var missing []string
	for folder := range folders {
		if _, listed := listings[folder]; !listed {
			missing = append(missing, folder)
		}
	}
	children := make([][]fs.DirEntry, len(missing))
	errs := make([]error, len(missing))
	parallel.Each(missing, func(i int, folder string) { children[i], errs[i] = f.ReadDir(folder) })
	for i, folder := range missing {
		if errs[i] == nil {
			listings[folder] = children[i]
		}
	}
}

// others returns what is at or below dir besides some folders and files. A folder stands for all that it holds.
func (l Listings) others(dir string, folders map[string]bool, files []string) (others []string) {
	isFile := make(map[string]bool, len(files))
	for _, path := range files {
		isFile[path] = true
	}
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		children, listed := l[queue[0]]
		if !listed || !folders[queue[0]] {
			others = append(others, queue[0])
			continue
		}
		for _, child := range children {
			switch path := pathIn(queue[0], child); {
			case child.Name() == ".git":
			case child.IsDir():
				queue = append(queue, path)
			case !isFile[path]:
				others = append(others, path)
			}
		}
	}
	return others
}
