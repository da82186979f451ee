package reach

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A list is the candidates of a name in one or more places that are alike.
type list struct {
	name       *name
	candidates []*vars.Candidate
	// earlier holds the loads that it leaves out, if any. Such a list is like no other.
	earlier *vars.EarlierLoads
	hash    uint64
	// foundBy has a bit for the ordinal of each read that has logged it.
	foundBy []uint64
	// shared is the first like it that any walker has found.
	shared *list
	// values holds those of the candidates that read something, once they have been gone through in the play valuesIn.
	// With many inventories, most candidates do not.
	values   []lazyValue
	valuesIn *ansible.Play
	// distant holds the loads that are left out, though their values may be evaluated too.
	distant *vars.EarlierLoads
}

// A lazyValue is the sites of a definition, and the load of its file, if any.
type lazyValue struct {
	sites []*site
	from  *plan.Load
}

// lists holds each list once, by its hash.
type lists map[uint64]*list

// A candidateKey is what sets a candidate apart, whichever run it is of.
type candidateKey struct {
	v           *varfile.Var
	file        *varfile.File
	via, load   *yaml.Node
	level       vars.Level
	holds, sure bool
}

func keyOfCandidate(c *vars.Candidate) candidateKey {
	key := candidateKey{v: c.Var, level: c.Level, holds: !c.Never(), sure: c.Sure}
	if c.Value == nil || c.Guess { // these are made up for each question
		key.v = nil
		key.file = c.File
	}
	if c.Via != nil {
		key.via = c.Via.Call.Task.Node
	}
	if c.Load != nil {
		key.load = c.Load.Node
	}
	return key
}

func alike(a, b *vars.Candidate) bool { return keyOfCandidate(a) == keyOfCandidate(b) }

func (l *list) isLike(candidates []vars.Candidate) bool {
	if len(l.candidates) != len(candidates) {
		return false
	}
	for i := range candidates {
		if !alike(l.candidates[i], &candidates[i]) {
			return false
		}
	}
	return true
}

var seed = maphash.MakeSeed()

// intern returns the list of some candidates. A new one shares its weakest candidates with the previous list of that
// name, if any: from one step to the next, definitions are as a rule only added on top.
func (all lists) intern(n *name, candidates []vars.Candidate, previous *list) *list {
	if previous != nil && previous.isLike(candidates) {
		return previous
	}
	hash := maphash.Comparable(seed, n)
	for i := range candidates {
		if i > 0 && candidates[i].Level.OfInventory() && candidates[i-1].Level.OfInventory() {
			continue // these are the same in every context
		}
		hash = bits.RotateLeft64(hash, 7)*31 + maphash.Comparable(seed, keyOfCandidate(&candidates[i]))
	}
	if known := all[hash]; known != nil && known.name == n && known.isLike(candidates) {
		return known
	}
	found := &list{name: n, candidates: make([]*vars.Candidate, len(candidates)), hash: hash}
	fresh := len(candidates)
	if previous != nil {
		for _, old := range slices.Backward(previous.candidates) {
			if fresh == 0 || *old != candidates[fresh-1] {
				break
			}
			fresh--
			found.candidates[fresh] = old
		}
	}
	candidates = slices.Clone(candidates[:fresh])
	for i := range candidates {
		found.candidates[i] = &candidates[i]
	}
	all[hash] = found
	return found
}

func abridgedList(n *name, candidates []vars.Candidate, earlier *vars.EarlierLoads) *list {
	found := &list{name: n, candidates: make([]*vars.Candidate, len(candidates)), earlier: earlier}
	candidates = slices.Clone(candidates)
	for i := range candidates {
		found.candidates[i] = &candidates[i]
	}
	return found
}

// share returns the first list like a walker's own.
func (all lists) share(own *list) *list {
	if own.earlier != nil {
		return own
	}
	if own.shared == nil {
		own.shared = all[own.hash]
		if own.shared == nil || own.shared.name != own.name ||
			!slices.EqualFunc(own.shared.candidates, own.candidates, alike) {
			own.shared = own
			all[own.hash] = own
		}
	}
	return own.shared
}
