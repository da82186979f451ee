// Package eval remembers each result with what it really read, and gives it again wherever those reads would give the
// same.
//
// An evaluation asks its surroundings questions, such as which definitions a name has. It is a function of the answers,
// so the questions that it asked are a complete test of whether its result holds elsewhere. Nothing is guessed from the
// text, and a name that is computed is a question like any other.
package eval

import (
	"sync"
	"sync/atomic"
)

// A Read is a question with the answer that it got.
type Read[Q comparable] struct {
	Question Q
	Answer   Digest
}

// A Store holds results by what was evaluated. It is safe for concurrent use, and its zero value is empty.
type Store[Q comparable] struct {
	roots sync.Map // of *node[Q], by key
	// adding is held by writers. Readers take no lock.
	adding sync.Mutex
	nodes  int
}

// Size counts the reads and results that are kept.
func (s *Store[Q]) Size() int {
	s.adding.Lock()
	defer s.adding.Unlock()
	return s.nodes
}

// A node is a point of a decision tree: the next question of the evaluations that have had the same answers so far, or
// their result.
type node[Q comparable] struct {
	question Q
	// first is where firstAnswer leads. Most questions only ever get one answer.
	firstAnswer Digest
	first       *node[Q]
	others      atomic.Pointer[sync.Map] // of *node[Q], by Digest

	result any
}

func (n *node[Q]) isResult() bool { return n.first == nil }

// after returns where an answer leads, or nil.
func (n *node[Q]) after(answer Digest) *node[Q] {
	if answer == n.firstAnswer {
		return n.first
	}
	if others := n.others.Load(); others != nil {
		if next, ok := others.Load(answer); ok {
			return next.(*node[Q])
		}
	}
	return nil
}

// Find returns the result that was stored under a key with the answers that ask gives. It asks only what the evaluation
// itself would, in the same order.
func (s *Store[Q]) Find(key any, ask func(Q) Digest) (result any, ok bool) {
	root, ok := s.roots.Load(key)
	if !ok {
		return nil, false
	}
	for at := root.(*node[Q]); at != nil; at = at.after(ask(at.question)) {
		if at.isResult() {
			return at.result, true
		}
	}
	return nil, false
}

// Add stores a result with all that it read, in order. Nobody may change the result afterwards.
func (s *Store[Q]) Add(key any, reads []Read[Q], result any) {
	s.adding.Lock()
	defer s.adding.Unlock()
	root, ok := s.roots.Load(key)
	if !ok {
		s.roots.Store(key, s.path(reads, result))
		return
	}
	at := root.(*node[Q])
	for i, read := range reads {
		if at.isResult() || at.question != read.Question {
			return // the same answers led to another question, so the tree has no place for it
		}
		next := at.after(read.Answer)
		if next == nil {
			at.others.CompareAndSwap(nil, &sync.Map{})
			at.others.Load().Store(read.Answer, s.path(reads[i+1:], result))
			return
		}
		at = next
	}
}

// path returns a tree with one branch.
func (s *Store[Q]) path(reads []Read[Q], result any) *node[Q] {
	nodes := make([]node[Q], len(reads)+1)
	s.nodes += len(nodes)
	for i, read := range reads {
		nodes[i].question = read.Question
		nodes[i].firstAnswer = read.Answer
		nodes[i].first = &nodes[i+1]
	}
	nodes[len(reads)].result = result
	return &nodes[0]
}
