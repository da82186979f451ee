package workspace

import (
	"maps"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
)

// projects holds those that a workspace has been asked for.
type projects struct {
	mu      sync.Mutex
	openers map[projectKey]func() (*ansible.Project, error)
	opened  map[projectKey]*ansible.Project
	// earlier holds those of an earlier workspace, each until this one has opened its own.
	earlier map[projectKey]*ansible.Project
}

// A projectKey holds all that a project depends on, besides the workspace's files.
type projectKey struct {
	dir, arguments, version string
	onMachine               bool
}

func newProjects() *projects {
	return &projects{
		openers: map[projectKey]func() (*ansible.Project, error){},
		opened:  map[projectKey]*ansible.Project{},
	}
}

// get opens a project once. open is given its earlier version, or nil.
func (p *projects) get(
	key projectKey,
	open func(earlier *ansible.Project) (*ansible.Project, error),
) (*ansible.Project, error) {
	p.mu.Lock()
	if p.openers[key] == nil {
		earlier := p.earlier[key]
		p.openers[key] = sync.OnceValues(func() (*ansible.Project, error) {
			project, err := open(earlier)
			if err == nil {
				p.replace(key, project)
			}
			return project, err
		})
	}
	opener := p.openers[key]
	p.mu.Unlock()
	return opener()
}

func (p *projects) replace(key projectKey, project *ansible.Project) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.opened[key] = project
	delete(p.earlier, key)
}

// next returns the projects of a later workspace. One that was given up before it opened any hands on those before it.
func (p *projects) next() *projects {
	p.mu.Lock()
	defer p.mu.Unlock()
	later := newProjects()
	later.earlier = maps.Clone(p.opened)
	if len(p.opened) == 0 {
		later.earlier = maps.Clone(p.earlier)
	}
	return later
}
