package varfile

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Screen keeps the text of private files from the loaders of a run whose results others will read.
// What was never seen cannot show in a result, however that was computed. It is safe for concurrent use.
type Screen struct {
	*Origins
	// Today is set for a run on a past revision, and is the work tree's. What is private there is private in the past
	// too, and is read there, so that both sides see the same.
	Today *Origins

	mu       sync.Mutex
	withheld map[string]Privacy
}

// Withheld returns the files that have been withheld so far, by real path.
func (s *Screen) Withheld() map[string]Privacy {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.withheld)
}

// layoutFiles hold no values. They say where the public files are, so they are always read.
var layoutFiles = []string{"ansible.cfg", "hiera.yaml", "environment.conf"}

// pass returns a file, or what stands for it if it is private.
func (s *Screen) pass(f *File) *File {
	f.origins = s.Origins
	privacy := f.Privacy()
	named := f
	if s.Today != nil && (privacy == Filtered || s.Today.Of(f.Abs) != Public) {
		if text, err := s.Today.files.Read(f.Abs); err == nil {
			named = NewFile(source.New(f.Path, text.Text), f.Abs)
			privacy = cmp.Or(s.Today.Of(f.Abs), privacy)
			named.privacy = privacy
		}
	}
	if slices.Contains(layoutFiles, filepath.Base(f.Abs)) {
		return named
	}
	// A committed vault shows nothing but ciphertext, and a file that is missing is still an error.
	if privacy == Public || privacy == Encrypted && f.Vaulted() || errors.Is(f.Err, fs.ErrNotExist) {
		return f
	}
	s.mu.Lock()
	if s.withheld == nil {
		s.withheld = map[string]Privacy{}
	}
	s.withheld[f.Abs] = privacy
	s.mu.Unlock()
	if outline := outlineOf(s.files, named); outline != "" {
		standIn := NewFile(source.New(f.Path, outline), f.Abs)
		standIn.privacy = privacy
		return standIn
	}
	return withhold(f, privacy, named.Vars)
}

// withhold returns a file without text. Of the variables that it defines, it keeps the names alone.
func withhold(f *File, privacy Privacy, defined func() *Set) *File {
	empty := NewFile(source.New(f.Path, ""), f.Abs)
	empty.privacy = privacy
	empty.withheld = func() *Set {
		if defined().Sealed != nil {
			return &Set{Sealed: empty}
		}
		names := map[string]bool{}
		for _, v := range defined().All() {
			names[v.Name] = true
		}
		set := &Set{}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			opaque := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!vault", Line: 1, Column: 1}
			set.Add(&Var{Name: name, File: empty, Line: 1, Value: opaque})
		}
		return set
	}
	return empty
}

// Withheld reports whether a [Screen] has kept the file's text back.
func (f *File) Withheld() bool { return f.withheld != nil }

// Screened returns variables from a text that the loader has not read, without their values if those are withheld.
func (l *Loader) Screened(f *File, set *Set) *Set {
	if l.screen == nil || f.Privacy() != Typed {
		return set
	}
	return withhold(f, Typed, func() *Set { return set }).Vars()
}
