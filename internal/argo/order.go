package argo

import (
	"math/big"
	"math/bits"
)

// follows reports whether another step of the same template has finished when s starts.
func (s *step) follows(other *step) bool { return other.group < s.group || s.dependsOn(other) }

// dependsOn reports whether s waits for another task, directly or not.
func (s *step) dependsOn(other *step) bool {
	return s.template.ancestry()[s.index].Bit(other.index) == 1
}

// mostStepsInScope gives the most steps whose results any one step of the template can read.
func (t *template) mostStepsInScope() int {
	most := 0
	before := 0
	for i, s := range t.steps {
		if i > 0 && s.group != t.steps[i-1].group {
			before = i
		}
		ancestors := 0
		for _, word := range t.ancestry()[i].Bits() {
			ancestors += bits.OnesCount(uint(word))
		}
		most = max(most, before+ancestors)
	}
	return most
}

// traceAncestry gives, for each step, a bit for each task that it depends on.
func (t *template) traceAncestry() []big.Int {
	ancestry := make([]big.Int, len(t.steps))
	order := t.parentsFirst()
	// One round settles a DAG. Argo rejects a cycle, but lint still reads it.
	for grew := true; grew; {
		grew = false
		for _, s := range order {
			var all big.Int
			for _, parent := range s.parents() {
				all.Or(&all, &ancestry[parent.index]).SetBit(&all, parent.index, 1)
			}
			if all.Cmp(&ancestry[s.index]) != 0 {
				ancestry[s.index].Set(&all)
				grew = true
			}
		}
	}
	return ancestry
}

func (t *template) parentsFirst() (order []*step) {
	seen := make([]bool, len(t.steps))
	var visit func([]*step)
	visit = func(steps []*step) {
		for _, s := range steps {
			if !seen[s.index] {
				seen[s.index] = true
				visit(s.parents())
				order = append(order, s)
			}
		}
	}
	visit(t.steps)
	return order
}

func (s *step) parents() (parents []*step) {
	for _, name := range s.dependencies {
		if parent := s.template.named[name]; parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}
