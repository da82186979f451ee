package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// allHosts is hostvars at a step.
type allHosts struct {
	world *World
	step  *plan.Step
}

func (a allHosts) Keys() []string { return append(a.world.Hosts(a.step), "localhost") }

func (a allHosts) Has(host string) bool { return a.world.Knows(host, a.step) }

func (a allHosts) Get(host string) (any, bool) {
	if !a.Has(host) {
		return nil, false
	}
	return jinja.NewView(oneHost{a.world.context(contextKey{Host: host, Step: a.step, hostvars: true})}), true
}

// oneHost is the variables of a host in hostvars.
type oneHost struct{ *Context }

func (h oneHost) Keys() []string {
	h.ask(topic{kind: visibleNames})
	defer h.world.forAllHosts()()
	if h.visible == nil {
		h.visibleFrom = h.world.Track(func() {
			h.visible = slices.DeleteFunc(h.Names(), func(name string) bool {
				if h.withholds(name) {
					h.hidesNames = true
					return true
				}
				return !h.mayHave(name)
			})
		})
	}
	h.world.provenance.Add(h.visibleFrom)
	if h.hidesNames {
		h.doubtPrivateNames()
	}
	return h.visible
}

func (h oneHost) Has(name string) bool {
	defer h.world.forAllHosts()()
	if h.withholds(name) {
		h.doubtPrivateNames()
		return false
	}
	return environment{Context: h.Context}.Has(name, nil)
}

func (h oneHost) Get(name string) (any, bool) {
	defer h.world.forAllHosts()()
	if h.withholds(name) {
		h.doubtPrivateNames()
		return nil, false
	}
	return environment{Context: h.Context}.Read(name, nil)
}

func (h oneHost) withholds(name string) bool { return h.world.ForSnapshot && h.onlyWithheld(name) }

func (h oneHost) doubtPrivateNames() {
	h.world.notePrivate(true)
	h.world.tracing.doubt("the host has private variables")
}

func (h oneHost) mayHave(name string) bool {
	for candidate := range h.Candidates(name) {
		if !candidate.Guess && !candidate.Never() {
			return true
		}
	}
	return false
}
