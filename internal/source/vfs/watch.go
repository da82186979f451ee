package vfs

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// A Watch is the disk for a program that runs long. It puts each question to the system or to git once, and can tell
// later whether an answer has changed. Only the texts of files are not kept. It is safe for concurrent use.
type Watch struct {
	// Files reads through the watch.
	Files *FS

	stats    answers[fs.FileInfo]
	lstats   answers[fs.FileInfo]
	links    answers[string]
	listings answers[[]fs.DirEntry]
	stamps   answers[stamp]
	ignored  answers[map[string]bool]
	filters  answers[map[string]gitfiles.Filtered]
}

// NewWatch returns a watch that has been asked nothing.
func NewWatch() *Watch {
	w := &Watch{}
	w.Files = New(watched{w}, watched{w})
	return w
}

// Size counts the paths that have been looked for.
func (w *Watch) Size() int { return w.stats.count() + w.lstats.count() + w.stamps.count() }

// Changed reports whether the disk would now give another answer. It passes over the texts that do not matter.
func (w *Watch) Changed(matters func(path string) bool) bool {
	sameMode := func(a, b fs.FileInfo) bool { return a.Mode() == b.Mode() }
	sameChild := func(a, b fs.DirEntry) bool { return a.Name() == b.Name() && a.Type() == b.Type() }
	for path, known := range w.stamps.all() {
		if was, _ := known(); matters(path) && !was.holdsFor(path) {
			return true
		}
	}
	return w.listings.differ(os.ReadDir, func(a, b []fs.DirEntry) bool { return slices.EqualFunc(a, b, sameChild) }) ||
		w.lstats.differ(os.Lstat, sameMode) ||
		w.stats.differ(os.Stat, sameMode) ||
		w.links.differ(os.Readlink, func(a, b string) bool { return a == b })
}

// answers holds those to one question, by path.
type answers[T any] struct {
	mu     sync.Mutex
	byPath map[string]func() (T, error)
}

func (a *answers[T]) get(path string, ask func(string) (T, error)) (T, error) {
	a.mu.Lock()
	answer := a.byPath[path]
	if answer == nil {
		answer = sync.OnceValues(func() (T, error) { return ask(path) })
		if a.byPath == nil {
			a.byPath = map[string]func() (T, error){}
		}
		a.byPath[path] = answer
	}
	a.mu.Unlock()
	return answer()
}

func (a *answers[T]) all() map[string]func() (T, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.byPath)
}

func (a *answers[T]) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.byPath)
}

func (a *answers[T]) differ(ask func(string) (T, error), same func(a, b T) bool) bool {
	for path, known := range a.all() {
		was, wasErr := known()
		now, err := ask(path)
		if (err == nil) != (wasErr == nil) || err == nil && !same(was, now) {
			return true
		}
	}
	return false
}

// A stamp stands for the text of a file.
type stamp struct {
	info fs.FileInfo // nil if there is no such file
	// digest is set for a file that is so new that another write might leave its time as it is.
	digest []byte
}

// coarsestClock is the step in which the least exact file systems keep times.
const coarsestClock = 2 * time.Second

func stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	taken := stamp{info: info}
	if time.Since(info.ModTime()) < coarsestClock && info.Mode().IsRegular() && info.Size() <= source.MaxSize {
		taken.digest = digestOf(path)
	}
	return taken, nil
}

func digestOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	digest := sha256.New()
	_, _ = io.Copy(digest, file) // what is cut short differs from the whole
	return digest.Sum(nil)
}

func (s stamp) holdsFor(path string) bool {
	now, err := os.Stat(path)
	if err != nil || s.info == nil {
		return err != nil && s.info == nil
	}
	return os.SameFile(now, s.info) && now.Mode() == s.info.Mode() &&
		(now.IsDir() || now.Size() == s.info.Size() && now.ModTime().Equal(s.info.ModTime())) &&
		(s.digest == nil || bytes.Equal(s.digest, digestOf(path)))
}

// stamp comes before a file is read, so that a write between the two counts as a change.
func (w *Watch) stamp(path string) { _, _ = w.stamps.get(path, stampOf) } // a missing file has a stamp too

// gitPatterns are the files in a work tree that git's answers rest on.
var gitPatterns = []string{".gitignore", ".gitattributes"}

// stampRepository covers what git reads to answer for a folder. The patterns below it are met in listings.
func (w *Watch) stampRepository(dir string) {
	top := gitfiles.Top(dir)
	if top == "" {
		return
	}
	for ; len(dir) >= len(top) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range gitPatterns {
			w.stamp(filepath.Join(dir, name))
		}
	}
	own := pointedAt(filepath.Join(top, ".git"), "gitdir:", filepath.Join(top, ".git"))
	common := pointedAt(filepath.Join(own, "commondir"), "", own)
	w.stamp(filepath.Join(own, "index"))
	for _, name := range []string{"config", "info/exclude", "info/attributes"} {
		w.stamp(filepath.Join(common, name))
	}
}

// pointedAt returns the folder that a file names, as those of a submodule or a linked worktree do.
func pointedAt(path, prefix, otherwise string) string {
	file, err := source.Read(path)
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(file.Text, prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

// watched is the [fs.FS] and the [Git] of a watch.
type watched struct{ *Watch }

var _ fs.ReadLinkFS = watched{}

func (w watched) Open(name string) (fs.File, error) {
	w.stamp(pathOf(name))
	return disk{}.Open(name)
}

func (w watched) Stat(name string) (fs.FileInfo, error) { return w.stats.get(pathOf(name), os.Stat) }

func (w watched) Lstat(name string) (fs.FileInfo, error) { return w.lstats.get(pathOf(name), os.Lstat) }

func (w watched) ReadLink(name string) (string, error) { return w.links.get(pathOf(name), os.Readlink) }

func (w watched) ReadDir(name string) ([]fs.DirEntry, error) {
	children, err := w.listings.get(pathOf(name), func(dir string) ([]fs.DirEntry, error) {
		children, err := os.ReadDir(dir)
		for _, child := range children {
			if slices.Contains(gitPatterns, child.Name()) {
				w.stamp(filepath.Join(dir, child.Name()))
			}
		}
		return children, err
	})
	return slices.Clone(children), err
}

func (w watched) Ignored(dir string) (map[string]bool, error) {
	w.stampRepository(dir)
	return w.ignored.get(dir, gitfiles.Ignored)
}

func (w watched) Filters(top string) (map[string]gitfiles.Filtered, error) {
	w.stampRepository(top)
	return w.filters.get(top, gitfiles.Filters)
}
