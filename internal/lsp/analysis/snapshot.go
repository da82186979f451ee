package analysis

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A Snapshot is one state of the files. It is safe for concurrent use.
type Snapshot struct {
	// Workspace must not be linked: that is for its [workspace.Workspace.Unlinked].
	Workspace *workspace.Workspace

	origin
	texts texts
	roots func() []workspace.Root

	mu      sync.Mutex
	indexes map[*ansible.Project]func() *xref.Index
	// found holds the findings of the files that have been linted.
	found  map[*varfile.File][]Finding
	errors []rewrite.FileError
}

// An origin is what the snapshots from one walk of the disk have in common.
type origin struct {
	// paths are those that lint would be given.
	paths      []string
	watch      *vfs.Watch
	sizeAtLoad int
}

func newSnapshot(found *workspace.Workspace, open texts, from origin) *Snapshot {
	return &Snapshot{
		Workspace: found,
		origin:    from,
		texts:     open,
		roots:     sync.OnceValue(func() []workspace.Root { return found.AnsibleRoots() }),
		indexes:   map[*ansible.Project]func() *xref.Index{},
		found:     map[*varfile.File][]Finding{},
	}
}

// edited returns the snapshot of the same disk with other texts over it.
func (s *Snapshot) edited(ctx context.Context, open texts) (*Snapshot, error) {
	found, err := s.Workspace.Edited(ctx, open)
	if err != nil {
		return nil, err
	}
	return newSnapshot(found, open, s.origin), nil
}

// pathsFor lists the folders, and the open files that lie in none of them.
func pathsFor(folders []string, open texts) []string {
	paths := slices.Clone(folders)
	for _, path := range slices.Sorted(maps.Keys(open)) {
		if !slices.ContainsFunc(paths, func(dir string) bool { return ansible.Inside(path, dir) }) {
			paths = append(paths, path)
		}
	}
	return paths
}

// File returns the file at a path, with its unsaved text. Its Err is set if it cannot be read.
func (s *Snapshot) File(path string) *varfile.File { return s.Workspace.Loader.Load(path) }

// Input returns what the hosts other than Ansible have in a file, or nil.
func (s *Snapshot) Input(path string) *workspace.Input {
	f := s.File(path)
	for _, in := range s.Workspace.Inputs {
		if in.File == f {
			return in
		}
	}
	return nil
}

// Index returns that of the Ansible project which holds a path, or nil if there is none. The error is for bad settings.
func (s *Snapshot) Index(path string) (*xref.Index, error) {
	project, err := s.project(path)
	if project == nil {
		return nil, err
	}
	return s.indexOf(project), nil
}

func (s *Snapshot) project(path string) (*ansible.Project, error) {
	abs := s.Workspace.Loader.Real(path)
	for _, root := range s.roots() {
		if ansible.Inside(abs, root.Dir) {
			return s.Workspace.Open(root, ansible.Options{})
		}
	}
	return nil, nil
}

func (s *Snapshot) indexOf(project *ansible.Project) *xref.Index {
	s.mu.Lock()
	if s.indexes[project] == nil {
		s.indexes[project] = sync.OnceValue(func() *xref.Index { return xref.New(project) })
	}
	index := s.indexes[project]
	s.mu.Unlock()
	return index()
}
