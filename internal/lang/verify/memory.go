package verify

import (
	"fmt"
	"sync"
)

// maxRemembered bounds the memory of a program that checks for a long time.
const maxRemembered = 1 << 12

// A memory keeps the answers of one check, since the manifests of a repository repeat their tags and conditions.
// An answer depends on nothing but the check's arguments.
type memory struct {
	sync.Mutex
	answers map[string]func() *Difference
}

func (m *memory) recall(
	check func(before, after string, variables []Variable) *Difference,
	before, after string,
	variables []Variable,
) *Difference {
	key := fmt.Sprintf("%q %q %q", before, after, variables)
	m.Lock()
	answer := m.answers[key]
	if answer == nil {
		if m.answers == nil || len(m.answers) >= maxRemembered {
			m.answers = map[string]func() *Difference{}
		}
		answer = sync.OnceValue(func() *Difference { return check(before, after, variables) })
		m.answers[key] = answer
	}
	m.Unlock()
	return answer()
}
