package config

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/journal"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// CompiledMark is the file that compile leaves in a tree that it made. Such a tree is passed over unless it is named.
const CompiledMark = ".varmigrate-compiled"

// Entry is a file to work on.
type Entry struct {
	Path     string    // cleaned, and relative to the working directory
	Abs      string    // its real path
	Settings *Settings // never nil
	Named    bool      // given on the command line
	Aliases  []Alias
}

// Discover returns the files under paths that wanted accepts, sorted, and each
// once. It passes over .git, virtualenvs, what git ignores and what the settings exclude.
// A file named in paths is held to the settings alone.
//
// A file is listed under its real path, because a diff cannot be applied to a
// link. Links met on the way lead nowhere that the walk does not go anyway.
//
// Each error is a [*source.Error], and the rest is still done.
func Discover(files *vfs.FS, paths []string, wanted func(path string) bool) ([]Entry, []error) {
	entries, _, errs := DiscoverAll(files, paths, wanted, func(string, []fs.DirEntry) {})
	return entries, errs
}

// DiscoverAll is [Discover], and also lists the files whether or not they are wanted.
// It gives listed the real path and the children of each folder, before it asks about those.
func DiscoverAll(
	files *vfs.FS,
	paths []string,
	wanted func(path string) bool,
	listed func(dir string, children []fs.DirEntry),
) (entries, all []Entry, errs []error) {
	loader, err := newSettingsLoader(files)
	if err != nil {
		return nil, nil, []error{err}
	}
	w := walker{
		settingsLoader: loader,
		wanted:         wanted,
		listed:         listed,
		found:          map[string]*candidate{},
		reported:       map[string]bool{},
		links:          map[string][]string{},
		listings:       vfs.Listings{},
		realDirs:       map[string]string{},
	}
	for _, path := range paths {
		w.start(path)
	}
	for _, target := range w.linked {
		if file := w.found[target]; file != nil {
			file.wanted = true
		}
	}
	for path, file := range w.found {
		file.Aliases = w.aliasesOf(path)
	}
	byPath := func(a, b *candidate) int { return strings.Compare(filepath.ToSlash(a.Path), filepath.ToSlash(b.Path)) }
	all = slices.Grow(all, len(w.found))
	for _, file := range slices.SortedFunc(maps.Values(w.found), byPath) {
		all = append(all, file.Entry)
		if file.wanted {
			entries = append(entries, file.Entry)
		}
	}
	return entries, all, w.errors
}

type walker struct {
	*settingsLoader
	wanted   func(path string) bool
	listed   func(dir string, children []fs.DirEntry)
	named    string                // the folder that the walk started from
	found    map[string]*candidate // by real path
	linked   []string              // the targets of links with a wanted name
	links    map[string][]string   // all that were met, by their real targets
	realDirs map[string]string
	// listings holds the folders that were listed to find out what git ignores.
	listings vfs.Listings
	errors   []error
	reported map[string]bool
}

type candidate struct {
	Entry
	wanted bool
}

func (w *walker) start(path string) {
	info, err := w.files.Lstat(path)
	isLink := err == nil && !info.IsDir() && !info.Mode().IsRegular()
	if isLink {
		info, err = w.files.Stat(path)
	}
	if err != nil {
		w.report(source.SystemError(path, "cannot be read", err))
		return
	}
	if info.IsDir() {
		target := w.files.Real(path)
		if _, ok := w.admit(target, target, true); ok {
			w.named = target
			w.reportUnfinished(target)
			w.walk(target, w.ignoreRulesAt(target))
		}
		return
	}
	dir := w.realDir(filepath.Dir(path))
	target := childOf(dir, filepath.Base(path))
	if link := target; isLink {
		// It is excluded by its own name as well as by its target's.
		if _, ok := w.admit(dir, link, false); !ok {
			return
		}
		target = w.files.Real(path)
		if target != link {
			w.links[target] = append(w.links[target], link)
		}
	}
	if settings, ok := w.admit(filepath.Dir(target), target, false); ok {
		entry := Entry{Path: relative(w.workDir, target), Abs: target, Settings: settings, Named: true}
		w.found[target] = &candidate{entry, true}
	}
}

// realDir remembers its answers, since a hook may name thousands of files.
func (w *walker) realDir(dir string) string {
	if w.realDirs[dir] == "" {
		w.realDirs[dir] = w.files.Real(dir)
		w.reportUnfinished(w.realDirs[dir])
	}
	return w.realDirs[dir]
}

// admit returns the settings of dir, if they are sound and do not exclude path.
func (w *walker) admit(dir, path string, isDir bool) (*Settings, bool) {
	settings, err := w.forDir(dir)
	if err != nil {
		w.report(err)
		return nil, false
	}
	return settings, len(settings.excluded) == 0 || !settings.excluded.matchWithParents(path, isDir)
}

func (w *walker) walk(dir string, ignored ignoreRules) {
	shownDir := relative(w.workDir, dir)
	children, unreadable := w.readDir(dir)
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == name })
	}
	if dir != w.named && !has(settingsFile) {
		w.withoutFile[dir] = true
	}
	settings, err := w.forDir(dir)
	if err != nil {
		w.report(err)
		return
	}
	if unreadable != nil {
		w.report(source.SystemError(shownDir, "cannot be read", unreadable))
	} else {
		w.listed(dir, children)
	}
	switch {
	case dir == w.named:
	case has(CompiledMark), IsPythonEnvironment(dir, has):
		return
	case has(".git"):
		ignored = w.ignoreRulesAt(dir)
	case has(".gitignore"):
		ignored = ignored.withFileIn(w.files, dir)
	}
	for _, child := range children {
		path := childOf(dir, child.Name())
		shown := childOf(shownDir, child.Name())
		switch {
		case child.Name() == journal.Folder:
			if journal.IsPending(path) {
				w.report(journal.Unfinished(shownDir))
			}
		case child.Name() == ".git", source.IsScratch(child.Name()):
		case ignored.match(path, child.IsDir()), settings.excluded.match(path, child.IsDir()):
		case child.IsDir():
			w.walk(path, ignored)
		case child.Type()&fs.ModeSymlink != 0:
			target := w.files.Real(path)
			w.links[target] = append(w.links[target], path)
			if w.wanted(shown) {
				w.linked = append(w.linked, target)
			}
		case child.Type().IsRegular() && (w.found[path] == nil || !w.found[path].Named):
			w.found[path] = &candidate{Entry{Path: shown, Abs: path, Settings: settings}, w.wanted(shown)}
		}
	}
}

func (w *walker) readDir(dir string) ([]fs.DirEntry, error) {
	if children, listed := w.listings[dir]; listed {
		return children, nil
	}
	return w.files.ReadDir(dir)
}

func (w *walker) reportUnfinished(dir string) {
	if err := Unfinished(w.files, dir); err != nil {
		w.report(err)
	}
}

func (w *walker) report(err error) {
	if !w.reported[err.Error()] {
		w.reported[err.Error()] = true
		w.errors = append(w.errors, err)
	}
}
