package capture

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

// needs knows which plays need each value of scoped source. A migration chooses a value's scopes for those plays alone.
type needs struct {
	index *xref.Index

	mu sync.Mutex
	// variables holds the name that each scalar with expr in it is a part of.
	variables map[*yaml.Node]string
	plays     map[string]map[playOf]bool
}

type playOf struct {
	*ansible.Play
	book *ansible.Playbook
}

// unneeded reports whether a play never needs a scalar with expr in it.
func (n *needs) unneeded(scalar *yaml.Node, play *plan.Play) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.variables == nil {
		n.variables = map[*yaml.Node]string{}
		n.plays = map[string]map[playOf]bool{}
		for _, site := range n.index.Sites {
			n.variables[site.Scalar] = site.Variable
		}
	}
	name := n.variables[scalar]
	if name == "" || !slices.ContainsFunc(n.index.Runs, func(run *plan.Run) bool { return run.Book == play.Run.Book }) {
		return false
	}
	if n.plays[name] == nil {
		n.plays[name] = map[playOf]bool{}
		for use := range n.index.UsesOf(name) {
			n.plays[name][playOf{use.Step.Play.Play, use.Step.Play.Run.Book}] = true
		}
	}
	return !n.plays[name][playOf{play.Play, play.Run.Book}]
}
