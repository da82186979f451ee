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
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Options say what to read.
type Options struct {
	// Go asks for Go source, and Places for the expressions that the settings point at.
	Go, Places bool
	// Piped is the text of the path [Stdin], as [ReadStdin] gives it.
	Piped *Piped
	// Overlay holds texts, by real path, that stand in for those on disk.
	Overlay map[string]string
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
	Entries []project.Entry
	Inputs  []*Input
	// Problems holds the paths that could not be walked, and faults of the settings.
	Problems []error

	paths []string
	// linked holds the entries that have aliases, by real path.
	linked map[string]project.Entry
	// installed holds the answer of [Workspace.Installed] for each folder.
	installed sync.Map
	overlays  func() *kustomize.Overlays
	templates ansible.Templates

	mu       sync.Mutex
	projects map[projectKey]func() (*ansible.Project, error)
}

// IsData reports whether a file's name is that of YAML or JSON.
func IsData(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// IsGo reports whether a file's name is that of Go source.
func IsGo(path string) bool { return filepath.Ext(path) == ".go" }

// Load reads the files on all cores. The error is the context's.
func Load(ctx context.Context, paths []string, options Options) (*Workspace, error) {
	w := &Workspace{
		projects: map[projectKey]func() (*ansible.Project, error){},
		Loader:   varfile.NewLoaderFor(ctx, options.Overlay),
		paths:    slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == Stdin }),
	}
	for _, path := range w.paths {
		w.Loader.AddProject(path)
	}
	w.overlays = sync.OnceValue(w.readOverlays)
	if len(w.paths) > 0 {
		var entries []project.Entry
		ahead := w.readAhead()
		entries, w.Entries, w.Problems = project.DiscoverAll(w.paths, func(path string) bool {
			ahead.offer(path)
			return IsData(path) || options.Go && IsGo(path) || chartOf(w.Loader, path) != ""
		}, w.Loader.Know)
		ahead.stop()
		w.linked = map[string]project.Entry{}
		for _, entry := range w.Entries {
			if entry.Aliases != nil {
				w.linked[w.Loader.Abs(entry.Path)] = entry
			}
		}
		for _, entry := range entries {
			w.Inputs = append(w.Inputs, &Input{Entry: entry})
		}
	}
	if piped := options.Piped; piped != nil {
		switch settings, err := project.SettingsFor(piped.Name); {
		case err != nil:
			w.Problems = append(w.Problems, err)
		case !settings.Excludes(piped.Name):
			w.Inputs = append(
				w.Inputs,
				&Input{Entry: project.Entry{Path: piped.Name, Settings: settings, Named: true}, Piped: piped},
			)
		}
	}
	return w, InParallel(ctx, w.Inputs, func(_ int, in *Input) { in.load(w.Loader, options) })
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
