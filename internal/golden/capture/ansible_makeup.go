package capture

import (
	"hash/maphash"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// A makeup is a hash of all the definitions that a variable may be built from, in force or not, and of those that their
// conditions read.
// Where two plays give a variable the same makeup, they give each host the same value, so that one need only be asked.
type makeup uint64

type makeupKey struct {
	step *plan.Step
	name string
}

// makeups are worked out on one host for all that are like it.
type makeups struct {
	*resolver
	host  string
	known map[makeupKey]makeup
}

var seed = maphash.MakeSeed()

func hashOf[T comparable](value T) makeup { return makeup(maphash.Comparable(seed, value)) }

func (m *makeups) ofQuestion(q question) makeup {
	atEnd := m.of(q.end, q.name)
	var elsewhere []makeup
	for _, step := range q.elsewhere {
		elsewhere = append(elsewhere, m.of(step, q.name))
	}
	if q.chain == nil && len(elsewhere) > 0 &&
		!slices.ContainsFunc(elsewhere, func(other makeup) bool { return other != atEnd }) {
		return 0 // it is the same inside the role
	}
	return combined(hashOf([2]string{q.name, q.suffix})^atEnd, elsewhere)
}

// combined passes over repeats, since a role that runs in every play sets the same again.
func combined(sum makeup, parts []makeup) makeup {
	for i, part := range parts {
		if !slices.Contains(parts[:i], part) {
			sum = hashOf([2]makeup{sum, part})
		}
	}
	return sum
}

func (m *makeups) of(step *plan.Step, name string) makeup {
	key := makeupKey{step, name}
	if known, ok := m.known[key]; ok {
		return known
	}
	m.known[key] = hashOf(name) // against a cycle
	at := m.world.At(m.host, step)
	var parts []makeup
	for candidate := range at.Candidates(name) {
		if candidate.Guess {
			continue
		}
		reads := m.writtenOf(candidate).reads
		where := step
		if candidate.Load != nil {
			reads = slices.Concat(reads, m.readsIn(candidate.Load.Node, false))
		}
		part := hashOf(struct {
			value any
			level vars.Level
			holds bool
		}{candidate.Value, candidate.Level, candidate.Holds})
		switch {
		case candidate.Level == vars.Magic && name != "hostvars" && name != "groups":
			part = hashOf(jinja.Repr(at.Variable(name, nil).Value))
		case candidate.Level == vars.SetFact || candidate.Level == vars.Register:
			reads = slices.Concat(reads, m.stepReads(candidate.Step))
			where = candidate.Step
			part ^= hashOf(candidate.Step.Task)
		case candidate.Step != nil:
			for _, read := range m.stepReads(candidate.Step) {
				part = hashOf([2]makeup{part, m.of(candidate.Step, read)})
			}
		}
		for _, read := range reads {
			if read != name {
				part = hashOf([2]makeup{part, m.of(where, read)})
			}
		}
		parts = append(parts, part)
	}
	m.known[key] = combined(hashOf(name), parts)
	return m.known[key]
}
