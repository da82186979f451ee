package check

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Options are those of a run that the loaders and rules need.
type Options struct {
	// Paths are as the user gave them, and Piped is what was read for the path "-".
	Paths []string
	Piped *workspace.Piped

	// The rest override the settings.
	Inventories    []string
	ExtraVars      []string
	AnsibleVersion string
	ArgoVersion    string
	Whitespace     string
	WhitespaceFix  string
}

// A Session is one round of linting: a workspace, and the subjects that the hosts find in it.
type Session struct {
	Options
	Context   context.Context
	Workspace *workspace.Workspace
	Loader    *varfile.Loader

	// Errors holds the files that could not be read, and Notes says what was assumed.
	Errors []error
	Notes  []string

	shared *Shared
	// groups holds the subjects. Those of one group are checked one after another.
	groups   [][]any
	asked    map[string]bool
	owned    map[string]bool
	settings map[string]*config.Settings // by folder
	finder   *config.Finder
}

// NewSession starts a session whose only subject is itself, for a rule that runs once.
func NewSession(ctx context.Context, found *workspace.Workspace, options Options) *Session {
	s := &Session{
		Options:   options,
		Context:   ctx,
		Workspace: found,
		Loader:    found.Loader,
		Errors:    slices.Clone(found.Problems),
		shared:    cmp.Or(SharedIn(ctx), &Shared{}),
		asked:     map[string]bool{},
		owned:     map[string]bool{},
		settings:  map[string]*config.Settings{},
		finder:    config.NewFinder(found.Loader.Files),
	}
	s.groups = [][]any{{s}}
	if options.Piped != nil {
		s.asked[s.Loader.Real(options.Piped.Name)] = true
	}
	for _, path := range options.Paths {
		if path != workspace.Stdin {
			s.asked[s.Loader.Real(path)] = true
		}
	}
	return s
}

// AskedPaths yields the real paths of those that were given, in no order.
func (s *Session) AskedPaths() iter.Seq[string] { return maps.Keys(s.asked) }

// Asked reports whether a real path is at or below one of those that were given.
func (s *Session) Asked(path string) bool {
	for ; !s.asked[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// Own records that the file at a real path is the project's own.
func (s *Session) Own(path string) { s.owned[path] = true }

// Owned reports whether a file is neither excluded nor ignored, nor from outside the project.
func (s *Session) Owned(f *varfile.File) bool { return s.owned[f.Abs] }

// Standalone lists the inputs that no [FileOwner] has, or in which the settings name expressions.
func (s *Session) Standalone() []*workspace.Input {
	owners := Subjects[FileOwner](s)
	return slices.DeleteFunc(slices.Clone(s.Workspace.Inputs), func(in *workspace.Input) bool {
		knows := func(owner FileOwner) bool { return owner.Knows(in.Abs) }
		return len(in.Places) == 0 && slices.ContainsFunc(owners, knows)
	})
}

// UseSettings records the settings of a folder.
func (s *Session) UseSettings(dir string, settings *config.Settings) { s.settings[dir] = settings }

// SettingsOf returns the settings that cover a file.
func (s *Session) SettingsOf(f *varfile.File) *config.Settings {
	dir := filepath.Dir(f.Abs)
	if s.settings[dir] == nil {
		s.settings[dir], _ = s.finder.In(s.Loader.Real(dir))
		if s.settings[dir] == nil {
			s.settings[dir] = &config.Settings{} // the walk has reported the fault
		}
	}
	return s.settings[dir]
}

// AllSettings lists the settings that have been met, the outermost first.
func (s *Session) AllSettings() []*config.Settings {
	all := slices.Collect(maps.Values(s.settings))
	slices.SortFunc(all, func(a, b *config.Settings) int { return len(a.Dir) - len(b.Dir) })
	return slices.Compact(all)
}

// RepositoryOf returns the folder whose files may refer to a path: its repository, or else the working directory.
func (s *Session) RepositoryOf(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if s.Loader.IsRepository(dir) {
			return dir
		}
	}
	if ansible.Inside(path, s.Loader.Real(".")) {
		return s.Loader.Real(".")
	}
	return filepath.Dir(path)
}
