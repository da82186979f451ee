package impact

import (
	"path/filepath"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A node is something that may differ. It is the same in both versions.
type node struct {
	kind kind
	// name is that of a variable, a pattern of names, or the real path of a file.
	name string
	// place tells a task from the others of its file.
	place int
}

type kind uint8

const (
	variableValue kind = iota
	// readPattern is any variable that fits a computed name, and writtenPattern all of them.
	readPattern
	writtenPattern
	// loopItem is the variable of an include's loop, as the values of other variables see it.
	loopItem
	// fileBytes is a file as it is written, and fileRendered as it is rendered.
	fileBytes
	fileRendered
	// taskGate is whether a task runs, and for which items. taskWork is also what it does then.
	taskGate
	taskWork
	// taskTemplates is the text of the templates that a task renders.
	taskTemplates
	// notice is whether a name is notified, and handlerNotified whether a handler is.
	notice
	handlerNotified
	// playHeader is the keywords of the plays of a playbook or, with a place, the name of a file that one loads.
	playHeader
	special
)

var (
	// anyChange leads to what reads something that cannot be told.
	anyChange = node{kind: special, name: "any change"}
	// allNotices is a computed name that is notified, and anyNotice leads to the handlers whose names are computed.
	allNotices = node{kind: special, name: "all notices"}
	anyNotice  = node{kind: special, name: "any notice"}
	// listing is which files there are.
	listing    = node{kind: special, name: "listing"}
	everything = node{kind: special, name: "everything"}
)

// edited is the place of the tasks that only one version has as they are.
const edited = -1

func variable(name string) node { return node{kind: variableValue, name: name} }

// A side is the graph of one version: an edge leads from a node to one that may differ if that does.
type side struct {
	*ansible.Project
	index       *xref.Index
	runs        []*plan.Run
	inventories [][]string

	edges        map[node][]node
	linked       map[[2]node]bool
	readPatterns map[string]bool
	// places holds those of the tasks of changed files.
	places map[*ansible.Task]int
	// outline digests how the runs are laid out, apart from the edited tasks.
	outline []eval.Digest
	hasExpr bool

	tasksRead     map[*ansible.Task]bool
	templatesRead map[*varfile.File]bool
	// renderedPaths holds the real paths of those.
	renderedPaths map[string]bool
	pathsByBase   func() map[string][]string
}

func newSide(version Version) *side {
	s := &side{
		Project:       version.Index.Project,
		index:         version.Index,
		runs:          version.Runs,
		inventories:   version.Inventories,
		edges:         map[node][]node{},
		linked:        map[[2]node]bool{},
		readPatterns:  map[string]bool{},
		places:        map[*ansible.Task]int{},
		tasksRead:     map[*ansible.Task]bool{},
		templatesRead: map[*varfile.File]bool{},
		renderedPaths: map[string]bool{},
	}
	s.pathsByBase = sync.OnceValue(func() map[string][]string {
		byBase := map[string][]string{}
		for _, path := range s.Paths {
			byBase[filepath.Base(path)] = append(byBase[filepath.Base(path)], path)
		}
		for _, f := range s.Files() {
			byBase[filepath.Base(f.Abs)] = append(byBase[filepath.Base(f.Abs)], f.Abs)
		}
		return byBase
	})
	return s
}

func (s *side) link(from, to node) {
	if edge := [2]node{from, to}; !s.linked[edge] {
		s.linked[edge] = true
		s.edges[from] = append(s.edges[from], to)
	}
}

func (s *side) gate(task *ansible.Task) node {
	place, inChangedFile := s.places[task]
	if !inChangedFile && task.Node != nil {
		const columns = 1 << 12 // two tasks that share a place are only reached together
		place = task.Node.Line*columns + task.Node.Column
	}
	return node{kind: taskGate, name: task.File.Abs, place: place}
}

func (s *side) templates(task *ansible.Task) node {
	templates := s.gate(task)
	templates.kind = taskTemplates
	return templates
}

func (s *side) work(task *ansible.Task) node {
	work := s.gate(task)
	work.kind = taskWork
	return work
}
