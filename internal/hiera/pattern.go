package hiera

import (
	"fmt"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

// rubySyntax spells what Ruby has and regexp2 lacks: hex digits, and a repeat of a repeat.
var rubySyntax = strings.NewReplacer(
	`\\`,
	`\\`,
	`\*`,
	`\*`,
	`\+`,
	`\+`,
	`\h`,
	`[0-9a-fA-F]`,
	`**`,
	`*`,
	`++`,
	`+`,
	`*+`,
	`*`,
)

// A pattern is one of Ruby's regular expressions.
type pattern struct {
	compiled *regexp2.Regexp
	err      error
	known    map[string]bool
}

func (e *environment) pattern(text string) *pattern {
	if e.patterns[text] == nil {
		p := &pattern{known: map[string]bool{}}
		if p.compiled, p.err = regexp2.Compile(rubySyntax.Replace(text), regexp2.RE2|regexp2.Multiline); p.err != nil {
			p.err = fmt.Errorf("%s cannot be read as a regular expression", text)
		} else {
			p.compiled.MatchTimeout = time.Second
		}
		e.patterns[text] = p
	}
	return e.patterns[text]
}

func (p *pattern) matches(text string) bool {
	found, ok := p.known[text]
	if !ok && p.err == nil {
		found, p.err = p.compiled.MatchString(text)
		p.known[text] = found
	}
	return found
}

func (p *pattern) strip(text string) string {
	if p.matches(text) {
		text, p.err = p.compiled.Replace(text, "", -1, -1)
	}
	return text
}
