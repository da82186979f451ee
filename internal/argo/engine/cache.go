package engine

import (
	"fmt"
	"sync"

	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// maxCached bounds the memory of a program that checks for a long time.
const maxCached = 1 << 12

// A cache keeps the answers of one check, since the manifests of a repository repeat their tags and conditions.
// An answer depends on nothing but the check's arguments.
type cache struct {
	sync.Mutex
	answers map[string]func() *verify.Difference
}

func (m *cache) get(
	check func(before, after string, variables []Variable) *verify.Difference,
	before, after string,
	variables []Variable,
) *verify.Difference {
	key := fmt.Sprintf("%q %q %q", before, after, variables)
	m.Lock()
	answer := m.answers[key]
	if answer == nil {
		if m.answers == nil || len(m.answers) >= maxCached {
			m.answers = map[string]func() *verify.Difference{}
		}
		answer = sync.OnceValue(func() *verify.Difference { return check(before, after, variables) })
		m.answers[key] = answer
	}
	m.Unlock()
	return answer()
}
