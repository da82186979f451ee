package capture

import (
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// An answered is some cells that come together. Nobody may change them.
type answered struct{ cells []store.Cell }

// noCells is the answer that has none.
var noCells = &answered{}

// An answerPool holds each answer once, for any number of tables. It is safe for concurrent use.
type answerPool struct {
	mu       sync.Mutex
	byDigest map[eval.Digest][]*answered
}

func newAnswerPool() *answerPool { return &answerPool{byDigest: map[eval.Digest][]*answered{}} }

// intern returns the one answer that has these cells.
func (p *answerPool) intern(cells []store.Cell) *answered {
	if len(cells) == 0 {
		return noCells
	}
	var digest eval.Digest
	for _, cell := range cells {
		digest = digest.Then(eval.Of(cell))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, known := range p.byDigest[digest] {
		if slices.Equal(known.cells, cells) {
			return known
		}
	}
	answer := &answered{cells}
	p.byDigest[digest] = append(p.byDigest[digest], answer)
	return answer
}
