// Package workspace reads the paths that a command is given, and finds what each host has in them.
package workspace

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/argo/kustomize"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Options say what to read.
type Options struct {
	// Go asks for Go source, and Places for the expressions that the settings point at.
	Go, Places bool
	// Privacy says that the caller will ask which files are private. git is then run while a project is settled.
	Privacy bool
	// Piped is the text of the path [Stdin], as [ReadStdin] gives it.
	Piped *Piped
	// Files is where to read from, if that is not the disk.
	Files *vfs.FS
	// Screen, if it is set, keeps the text of private files from all that uses the workspace.
	Screen *varfile.Screen
	// Parsed may be shared with the workspace of another version of the same files.
	Parsed *Parsed
	// Overlay holds texts, by real path, that stand in for those of Files.
	Overlay map[string]string
}

// Parsed holds what workspaces have parsed, so that another version of the files parses only the texts that differ.
// The zero value is empty, and it is safe for concurrent use.
type Parsed struct {
	files     varfile.Parses
	templates ansible.Templates
}

// Piped is what was read from standard input.
type Piped struct {
	Name string
	File *source.File
	Err  error
}

// ReadStdin reads standard input if it is one of the paths, and else returns nil.
func ReadStdin(paths []string, name string, in io.Reader) *Piped {
	if !slices.Contains(paths, Stdin) {
		return nil
	}
	piped := &Piped{Name: cmp.Or(name, Stdin)}
	if in == nil {
		piped.Err = &source.Error{Path: piped.Name, Message: "there is no standard input to read"}
	} else {
		piped.File, piped.Err = source.ReadFrom(piped.Name, in)
	}
	return piped
}

// A Workspace holds the files at and below some paths.
type Workspace struct {
	// Loader has read each file once, for all hosts.
	Loader *varfile.Loader
	// Entries holds every file at and below the paths, and Inputs those that were read: YAML, JSON, the templates of
	// charts, and any that was named.
	Entries []config.Entry
	Inputs  []*Input
	// Problems holds the paths that could not be walked, and faults of the settings.
	Problems []error

	paths []string
	// linked holds the entries that have aliases, by real path.
	linked map[string]config.Entry
	// installed holds the answer of [Workspace.Installed] for each folder.
	installed sync.Map
	overlays  func() *kustomize.Overlays
	options   Options
	templates *ansible.Templates
	projects  *projects
}

// IsData reports whether a file's name is that of YAML or JSON.
func IsData(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// IsGo reports whether a file's name is that of Go source.
func IsGo(path string) bool { return filepath.Ext(path) == ".go" }

// Load reads the files on all cores. The error is the context's.
func Load(ctx context.Context, paths []string, options Options) (*Workspace, error) {
	reading := varfile.Options{Files: options.Files, Overlay: options.Overlay, Screen: options.Screen}
	templates := &ansible.Templates{}
	if options.Parsed != nil {
		reading.Parses = &options.Parsed.files
		templates = &options.Parsed.templates
	}
	w := &Workspace{
		templates: templates,
		projects:  newProjects(),
		options:   options,
		Loader:    reading.NewLoader(),
		paths:     slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == Stdin }),
	}
	for _, path := range w.paths {
		w.Loader.AddProject(path)
	}
	w.overlays = sync.OnceValue(w.readOverlays)
	if len(w.paths) > 0 {
		var entries []config.Entry
		ahead := w.readAhead()
		entries, w.Entries, w.Problems = config.DiscoverAll(w.Loader.Files, w.paths, func(path string) bool {
			ahead.offer(path)
			return IsData(path) || options.Go && IsGo(path) || chartOf(w.Loader, path) != ""
		}, w.Loader.Know)
		ahead.stop()
		w.linked = map[string]config.Entry{}
		for _, entry := range w.Entries {
			if entry.Aliases != nil {
				w.linked[entry.Abs] = entry
			}
		}
		for _, entry := range entries {
			w.Inputs = append(w.Inputs, &Input{Entry: entry})
		}
	}
	if piped := options.Piped; piped != nil {
		switch settings, err := w.Loader.SettingsFor(piped.Name); {
		case err != nil:
			w.Problems = append(w.Problems, err)
		case !settings.Excludes(w.Loader.Files, piped.Name):
			entry := config.Entry{Path: piped.Name, Abs: w.Loader.Real(piped.Name), Settings: settings, Named: true}
			w.Inputs = append(w.Inputs, &Input{Entry: entry, Piped: piped})
		}
	}
	return w, InParallel(ctx, w.Inputs, func(_ int, in *Input) { in.load(w.Loader, options) })
}

// Unlinked returns a workspace that shares all that this one has read and opened, but has workflows of its own, since
// [Link] may be called only once for those.
func (w *Workspace) Unlinked() *Workspace {
	twin := &Workspace{
		Loader:    w.Loader,
		Entries:   w.Entries,
		Inputs:    slices.Clone(w.Inputs),
		Problems:  slices.Clone(w.Problems),
		paths:     w.paths,
		linked:    w.linked,
		options:   w.options,
		templates: w.templates,
		projects:  w.projects,
	}
	twin.overlays = sync.OnceValue(twin.readOverlays)
	parallel.Each(w.Inputs, func(i int, in *Input) {
		if in.Manifest != nil || in.Template != nil {
			twin.Inputs[i] = &Input{Entry: in.Entry, Piped: in.Piped}
			twin.Inputs[i].load(w.Loader, w.options)
		}
	})
	return twin
}

// InParallel does some work for each file, on all cores, until the context ends.
func InParallel(ctx context.Context, inputs []*Input, work func(int, *Input)) error {
	parallel.Each(inputs, func(i int, in *Input) {
		if ctx.Err() == nil {
			progress.Stage(ctx, "file %d of %d", i+1, len(inputs))
			work(i, in)
		}
	})
	return ctx.Err()
}
