package migrate

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// A namespace is there to show where a value comes from. Past these limits, it costs the reader more than it shows.
const (
	// maxPassed is how many lines may only hand a name of one load on to a role.
	maxPassed = 3
	// maxFallbackText is how many characters all the readers of one load may gain in fallbacks, as in os.user ?? user.
	maxFallbackText = 200
)

// refuseClutter refuses a load whose conversion would be harder to read than the original. Its readers must have been
// tried.
func (m *migration) refuseClutter(l *load) *Refusal {
	if len(l.Passed) > maxPassed {
		return &Refusal{
			"it is easier to read as it is, since the play would need a line for each name that it passes on to a role",
			fmt.Sprintf("%d names", len(l.Passed)),
		}
	}
	added := 0
	isOwn := func(from scoped.Source) bool { return from.Namespace == l.Namespace }
	for _, read := range m.byNode[l.Node] {
		if !read.canRename() {
			continue
		}
		if m.spansRoles(read, l) {
			return &Refusal{
				"it is easier to read as it is, since another role loads one of its names too, and readers would name both",
				read.describe(),
			}
		}
		if chain := read.inTrial.chain; slices.ContainsFunc(chain, isOwn) {
			added += (len(chain) - 1) * len(l.Namespace+"."+read.Name+" ?? ")
		}
		if added > maxFallbackText {
			return &Refusal{
				"it is easier to read as it is, since its readers would have to list the places that a name may come from",
				read.describe(),
			}
		}
	}
	return nil
}

// spansRoles reports whether a read may get its value from a role's load, or else from that of another role.
func (m *migration) spansRoles(read *naming, l *load) bool {
	role := m.roles[l.File]
	isOwn := func(c *vars.Candidate) bool { return c.Load != nil && c.Load.Node == l.Node }
	isOthers := func(c *vars.Candidate) bool {
		return c.Load != nil && !c.Guess && m.roles[c.Load.File] != nil && m.roles[c.Load.File] != role
	}
	return role != nil && slices.ContainsFunc(read.meanings, func(winners []*vars.Candidate) bool {
		return slices.ContainsFunc(winners, isOwn) && slices.ContainsFunc(winners, isOthers)
	})
}

// describe names a read and its place, for a message.
func (n *naming) describe() string {
	line, _ := n.Site.Position(n.Node.Range().Start)
	return fmt.Sprintf("%s at %s:%d", n.Name, n.Site.File.Path, line)
}
