package jinja

import (
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

// regexTimeLimit bounds one use of a pattern, since backtracking can take exponential time.
const regexTimeLimit = 5 * time.Second

// A pythonRegex is a compiled pattern of Python's re. It is safe for concurrent use.
type pythonRegex struct {
	syntax regexTranslator
	first  *regexp2.Regexp
	// advancing refuses an empty match at its start. Python looks for such a match after each empty one.
	advancing *regexp2.Regexp
}

// A regexSource says what to compile. Its mode is search, match or fullmatch.
type regexSource struct{ pattern, flags, mode string }

const regexCacheSize = 512

var regexCache = struct {
	sync.Mutex
	compiled map[regexSource]*pythonRegex
}{compiled: map[regexSource]*pythonRegex{}}

func (s regexSource) compile() *pythonRegex {
	regexCache.Lock()
	defer regexCache.Unlock()
	if p, ok := regexCache.compiled[s]; ok {
		return p
	}
	anchored, ok := map[string]string{"search": `%s`, "match": `\A%s`, "fullmatch": `\A%s\z`}[s.mode]
	if !ok {
		fail("the match_type %s is not search, match or fullmatch", Repr(s.mode))
	}
	p := &pythonRegex{
		syntax: regexTranslator{pattern: s.pattern, rest: s.pattern, flags: s.flags, names: map[string]int{}},
	}
	translated := fmt.Sprintf(anchored, p.syntax.translate())
	build := func(text string) *regexp2.Regexp {
		compiled, err := regexp2.Compile(text, regexp2.None)
		if err != nil {
			fail("the pattern %s is not valid", Repr(s.pattern))
		}
		compiled.MatchTimeout = regexTimeLimit
		return compiled
	}
	p.first = build(translated)
	p.advancing = build(translated + `(?!\G)`)
	if len(regexCache.compiled) >= regexCacheSize {
		clear(regexCache.compiled)
	}
	regexCache.compiled[s] = p
	return p
}

// reader reads other text that may refer to the groups of the pattern.
func (p *pythonRegex) reader(text string) *regexTranslator {
	return &regexTranslator{pattern: text, rest: text, names: p.syntax.names, groups: p.syntax.groups}
}

// matches is Python's finditer.
func (p *pythonRegex) matches(text []rune) iter.Seq[*regexp2.Match] {
	return func(yield func(*regexp2.Match) bool) {
		deadline := time.Now().Add(regexTimeLimit)
		for engine, from := p.first, 0; ; {
			match, err := engine.FindRunesMatchStartingAt(text, from)
			if err != nil || time.Now().After(deadline) {
				panic(
					limitError(
						fmt.Sprintf(
							"the pattern %s ran for more than %v, which is the limit",
							Repr(p.syntax.pattern),
							regexTimeLimit,
						),
					),
				)
			}
			if match == nil || !yield(match) {
				return
			}
			engine = p.first
			from = match.Index + match.Length
			if match.Length == 0 {
				engine = p.advancing
			}
		}
	}
}

// search returns the first match, or nil.
func (p *pythonRegex) search(text string) *regexp2.Match {
	for match := range p.matches([]rune(text)) {
		return match
	}
	return nil
}
