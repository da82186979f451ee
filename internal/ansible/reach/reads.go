package reach

import (
	"slices"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

// A site is what an [ansible.Site] reads.
type site struct {
	*ansible.Site
	reads []*Read
	// inHostvars holds the names that the site reads through hostvars.
	inHostvars []string
	// bound holds the names that the site sets, and that the templates above it have set. Those that it includes see them
	// too.
	bound     []string
	inherited map[string]bool
	renders   bool
	visited   atomic.Bool
}

var seeOwnResult = []string{"until", "changed_when", "failed_when", "loop_control"}

// readSite changes nothing in the analysis, so that many sites can be read at once.
func (a *Analysis) readSite(written *ansible.Site) *site {
	s := &site{Site: written, renders: len(plan.RenderedNames(written)) > 0, bound: xref.BoundIn(written)}
	seesResult := s.Form == ansible.Condition && s.Task != nil && slices.Contains(seeOwnResult, s.Keyword)
	indexed := a.ReadsIn(written)
	reads := make([]Read, 0, len(indexed))
	for _, read := range indexed {
		switch {
		case read.Route == xref.Direct:
			own := seesResult && s.Task.Registers(read.Name)
			reads = append(reads, Read{Reference: *read.Reference, Site: written, Own: own})
		case read.Route == xref.Hostvars:
			if !read.IsComputed() {
				s.inHostvars = append(s.inHostvars, read.Name)
			}
		case read.IsComputed():
			if a.cautious || read.Route != xref.DebugVar {
				reads = append(reads, a.guesses(read)...)
			}
		default:
			reads = append(reads, Read{Reference: *read.Reference, Site: written, Fixed: true})
		}
	}
	s.reads = make([]*Read, len(reads))
	for i := range reads {
		s.reads[i] = &reads[i]
	}
	return s
}

// guesses gives a read for each loaded name that a computed one may be. No other name is moved by a migration.
func (a *Analysis) guesses(computed xref.Read) []Read {
	var reads []Read
	for _, name := range a.loadable() {
		if computed.MayRead(name) {
			guess := Read{Reference: *computed.Reference, Site: computed.Site, Fixed: true, Guessed: true}
			guess.Name = name
			reads = append(reads, guess)
		}
	}
	return reads
}

// inherit gives the site the names that a template above it has set, and reports whether any was new.
func (s *site) inherit(names []string) (grew bool) {
	if s.inherited == nil {
		s.inherited = map[string]bool{}
	}
	for _, name := range names {
		if !s.inherited[name] {
			s.inherited[name] = true
			s.bound = append(s.bound, name)
			grew = true
		}
	}
	for i := 0; grew && i < len(s.reads); i++ {
		s.reads[i].MaybeLocal = s.reads[i].MaybeLocal || s.inherited[s.reads[i].Name]
	}
	return grew
}
