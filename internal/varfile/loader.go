// Package varfile reads Ansible's files, each once, and the variables that they define.
package varfile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// A Loader reads files. It is safe for concurrent use.
type Loader struct {
	// Files is where it reads from.
	Files *vfs.FS

	workDir string
	mu      sync.Mutex
	// entries holds each path as it was asked for, and listings the children of the folders that a walk has read, by real
	// path.
	entries  map[string]*entry
	listings map[string][]fs.DirEntry
	overlay  map[string]string
	origins  *Origins
	screen   *Screen
	parses   *Parses
}

// Options say what a loader reads. The zero value reads the disk.
type Options struct {
	Files *vfs.FS
	// Overlay holds texts, by real path, that stand in for those of Files.
	Overlay map[string]string
	// Screen, if it is set, keeps back the text of private files.
	Screen *Screen
	// Parses may be shared with the loader of another version of the files.
	Parses *Parses
}

// NewLoader returns a loader of the disk. The texts in overlay, by real path, stand in for those there.
func NewLoader(overlay map[string]string) *Loader { return Options{Overlay: overlay}.NewLoader() }

// NewLoader returns a loader that has read nothing yet.
func (o Options) NewLoader() *Loader {
	if o.Files == nil {
		o.Files = vfs.Disk()
	}
	workDir, _ := o.Files.WorkDir() // without one, paths are shown whole
	return &Loader{
		Files:    o.Files.WithTexts(o.Overlay),
		workDir:  workDir,
		entries:  map[string]*entry{},
		listings: map[string][]fs.DirEntry{},
		overlay:  o.Overlay,
		origins:  NewOrigins(o.Files),
		screen:   o.Screen,
		parses:   o.Parses,
	}
}

// Abs joins a path to the working directory, and resolves no link in it.
func (l *Loader) Abs(path string) string { return l.Files.Abs(path) }

// Know notes the children that a walk has found in a folder, which saves asking the system about them. They are in
// order.
func (l *Loader) Know(realDir string, children []fs.DirEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listings[realDir] = children
}

// Overlaid lists the real paths whose texts do not come from disk.
func (l *Loader) Overlaid() []string { return slices.Collect(maps.Keys(l.overlay)) }

// An entry is what is at a path, with links followed. All the paths that lead to one place share one.
type entry struct {
	real          string
	isDir, isFile bool
	readOnce      sync.Once
	file          *File
}

func (l *Loader) entryAt(path string) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.find(path)
}

func (l *Loader) find(path string) *entry {
	found := l.entries[path]
	if found != nil {
		return found
	}
	if abs := l.Abs(path); abs != path {
		found = l.find(abs)
	} else {
		found = l.look(abs)
	}
	l.entries[path] = found
	return found
}

// look asks about the last part of a path alone.
func (l *Loader) look(abs string) *entry {
	dir, name := filepath.Split(abs)
	if name == "" {
		return &entry{real: abs, isDir: true}
	}
	if len(dir) > len(filepath.VolumeName(dir))+1 {
		dir = dir[:len(dir)-1]
	}
	parent := l.find(dir)
	if parent.real != dir {
		return l.find(filepath.Join(parent.real, name))
	}
	if !parent.isDir {
		return &entry{real: abs}
	}
	mode, exists := l.modeOf(abs, dir, name)
	if exists && mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		if resolved, broken := l.Files.Resolve(abs); broken == nil && resolved != abs {
			return l.find(resolved)
		}
		info, err := l.Files.Stat(abs)
		exists = err == nil
		if exists {
			mode = info.Mode()
		}
	}
	// What cannot be seen is not there.
	return &entry{real: abs, isDir: exists && mode.IsDir(), isFile: exists && mode.IsRegular()}
}

func (l *Loader) modeOf(abs, dir, name string) (mode fs.FileMode, exists bool) {
	children, listed := l.listings[dir]
	if at, found := slices.BinarySearchFunc(
		children,
		name,
		func(child fs.DirEntry, name string) int { return strings.Compare(child.Name(), name) },
	); found {
		return children[at].Type(), true
	}
	if listed && runtime.GOOS == "linux" { // elsewhere a name may match in another case
		return 0, false
	}
	info, err := l.Files.Lstat(abs)
	if err != nil {
		return 0, false
	}
	return info.Mode(), true
}

// Real returns the absolute path with its links resolved.
func (l *Loader) Real(path string) string { return l.entryAt(path).real }

// Show returns a path as it is shown to the user.
func (l *Loader) Show(abs string) string {
	rest, ok := strings.CutPrefix(abs, l.workDir)
	if ok && l.workDir != "" && len(rest) > 1 && os.IsPathSeparator(rest[0]) {
		return rest[1:]
	}
	if shown, err := filepath.Rel(l.workDir, abs); err == nil {
		return shown
	}
	return abs
}

// Load reads a file, or returns it as it was read before, also by another path.
func (l *Loader) Load(path string) *File {
	found := l.entryAt(path)
	found.readOnce.Do(func() {
		found.file = l.read(found.real)
		found.file.origins = l.origins
		if l.screen != nil {
			found.file = l.screen.pass(found.file)
		}
	})
	return found.file
}

func (l *Loader) read(abs string) *File {
	shown := l.Show(abs)
	text, err := l.Files.Read(shown)
	f := FromRead(shown, abs, text, err)
	if errors.Is(f.Err, source.ErrNotUTF8) {
		info, err := l.Files.Stat(abs)
		f.Executable = err == nil && info.Mode()&0o111 != 0
	}
	if l.parses != nil && err == nil {
		l.parses.share(f)
	}
	return f
}

// ReadDir lists a folder, in order. The caller must not change the result.
func (l *Loader) ReadDir(dir string) ([]fs.DirEntry, error) {
	l.mu.Lock()
	children, listed := l.listings[l.find(dir).real]
	l.mu.Unlock()
	if listed {
		return children, nil
	}
	return l.Files.ReadDir(dir)
}

// SettingsFor returns the settings for a file or folder, which need not exist.
func (l *Loader) SettingsFor(path string) (*config.Settings, error) {
	return config.SettingsFor(l.Files, path)
}

// Discover is [config.Discover] for the loader's files.
func (l *Loader) Discover(paths []string, wanted func(path string) bool) ([]config.Entry, []error) {
	return config.Discover(l.Files, paths, wanted)
}

// IsDir reports whether path is a folder, or a link to one.
func (l *Loader) IsDir(path string) bool { return l.entryAt(path).isDir }

// IsFile reports whether path is a regular file, or a link to one.
func (l *Loader) IsFile(path string) bool { return l.entryAt(path).isFile }

// IsRepository reports whether a folder is the root of a git repository or submodule.
func (l *Loader) IsRepository(dir string) bool {
	found := l.entryAt(filepath.Join(dir, ".git"))
	return found.isDir || found.isFile
}
