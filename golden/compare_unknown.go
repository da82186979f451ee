package golden

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// followInputs lists the values that cannot be known and read one that changed, and then those that read these.
func (p *pair) followInputs() {
	type listing struct {
		hosts  store.Set
		inputs []string
		file   string
	}
	listed := map[string]*listing{}
	reached := maps.Clone(p.changed)
	for grown := len(p.changed) > 0; grown; {
		grown = false
		for _, v := range p.now.Values {
			if v.Kind != store.Doubt {
				continue
			}
			variable := store.Variable(v.Name)
			reads := strings.Split(v.Text, "\t")
			for _, read := range reads {
				hosts := reached[read]
				if !hosts.Empty() && slices.Contains(reads, "hostvars") {
					hosts = v.Hosts
				}
				hosts = hosts.And(v.Hosts).Minus(p.changed[variable])
				if hosts.Empty() {
					continue
				}
				if listed[variable] == nil {
					listed[variable] = &listing{file: v.From}
				}
				l := listed[variable]
				grown = grown || !hosts.Minus(reached[variable]).Empty()
				l.hosts = l.hosts.Or(hosts)
				l.inputs = append(l.inputs, read)
				reached[variable] = reached[variable].Or(hosts)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		l := listed[name]
		p.Unknown = append(
			p.Unknown,
			UnknownChange{name, slices.Compact(slices.Sorted(slices.Values(l.inputs))), p.show(l.file), p.where(l.hosts)},
		)
	}
}
