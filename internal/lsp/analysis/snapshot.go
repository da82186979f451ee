package analysis

import (
	"maps"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A Snapshot is one state of the files. It is safe for concurrent use.
type Snapshot struct {
	// Workspace must not be linked: that is for its [workspace.Workspace.Unlinked].
	Workspace *workspace.Workspace

	// paths are those that lint would be given.
	paths []string
	roots func() []workspace.Root

	mu      sync.Mutex
	indexes map[*ansible.Project]*xref.Index
}

func newSnapshot(found *workspace.Workspace, paths []string) *Snapshot {
	return &Snapshot{
		Workspace: found,
		paths:     paths,
		roots:     sync.OnceValue(func() []workspace.Root { return found.AnsibleRoots() }),
		indexes:   map[*ansible.Project]*xref.Index{},
	}
}

// pathsFor lists the real paths of the folders, and of the open files that lie in none of them.
func pathsFor(folders []string, texts map[string]string) []string {
	disk := vfs.Disk()
	var paths []string
	for _, folder := range folders {
		paths = append(paths, disk.Real(folder))
	}
	for _, path := range slices.Sorted(maps.Keys(texts)) {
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
	abs := s.Workspace.Loader.Real(path)
	for _, root := range s.roots() {
		if ansible.Inside(abs, root.Dir) {
			project, err := s.Workspace.Open(root, ansible.Options{})
			if err != nil {
				return nil, err
			}
			return s.indexOf(project), nil
		}
	}
	return nil, nil
}

func (s *Snapshot) indexOf(project *ansible.Project) *xref.Index {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[project] == nil {
		s.indexes[project] = xref.New(project)
	}
	return s.indexes[project]
}
