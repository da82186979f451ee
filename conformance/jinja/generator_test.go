package jinja

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A generator expands the forms of the grammar. It sometimes leaves out brackets that a form needs,
// or fills a hole with the wrong type or an undefined name, and it damages a few of its results.
type generator struct{ *rand.Rand }

var (
	hole = regexp.MustCompile(`<[a-z]+>`)
	word = regexp.MustCompile(`'[^']*'|\w+|\*\*|//|[<>=!]=|\S`)
	// bindings finds the operators in a form, from the loosest to the tightest.
	bindings = []*regexp.Regexp{
		regexp.MustCompile(` if `),
		regexp.MustCompile(` or `),
		regexp.MustCompile(` and `),
		regexp.MustCompile(`^not `),
		regexp.MustCompile(`> (==|!=|<=?|>=?|in|not in) `),
		regexp.MustCompile(` [-+] `),
		regexp.MustCompile(` ~ `),
		regexp.MustCompile(
			` (\*|//?|%) `,
		),
		regexp.MustCompile(` \*\* `),
		regexp.MustCompile(` is `),
		regexp.MustCompile(` \| |^[-+]`),
	}
	bracketed = regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}`)
)

func (g generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

func (g generator) percent(chance int) bool { return g.IntN(100) < chance }

func (g generator) sample() sample {
	text := g.expand("any", 1+g.IntN(4), 0)
	if g.percent(6) {
		text = g.damage(text)
	}
	var members []string
	words := word.FindAllString(text, -1)
	for _, v := range variables {
		for _, name := range strings.Fields(v.names) {
			if slices.Contains(words, name) && !g.percent(2) {
				members = append(members, fmt.Sprintf("%q: %s", name, g.pick(alternatives(v.values))))
			}
		}
	}
	return sample{text, []byte("{" + strings.Join(members, ", ") + "}")}
}

// alternatives splits a list of forms or values, which a line end or a semicolon separates.
func alternatives(list string) []string {
	all := strings.FieldsFunc(list, func(r rune) bool { return r == '\n' || r == ';' })
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// binding says how tightly a form holds together: len(bindings) if nothing can come between its parts.
func binding(form string) int {
	for bracketed.MatchString(form) {
		form = bracketed.ReplaceAllString(form, "_")
	}
	if at := slices.IndexFunc(
		bindings,
		func(operator *regexp.Regexp) bool { return operator.MatchString(form) },
	); at >= 0 {
		return at
	}
	return len(bindings)
}

// expand returns an expression of a kind, for a place that needs the given binding.
func (g generator) expand(kind string, depth, needed int) string {
	if words, ok := vocabulary[kind]; ok {
		return g.pick(alternatives(words))
	}
	if kind == "any" && g.percent(85) || g.percent(3) {
		kind = g.pick(kinds)
	}
	form := g.pick(alternatives(grammar[kind].leaves))
	switch {
	case depth <= 0 && g.percent(3):
		form = g.pick(alternatives(undefinedForms))
	case depth > 0 && g.percent(18):
		form = strings.ReplaceAll(g.pick(alternatives(anyKindForms)), "<same>", "<"+kind+">")
	case depth > 0:
		form = g.pick(alternatives(grammar[kind].forms))
	}
	own := binding(form)
	var text strings.Builder
	done := 0
	for _, span := range hole.FindAllStringIndex(form, -1) {
		before := form[:span[0]]
		after := form[span[1]:]
		inner := own
		switch {
		case strings.HasPrefix(after, ".") || strings.HasPrefix(after, "["):
			inner = len(bindings)
		case strings.HasPrefix(after, " |"):
			inner = len(bindings) - 1
		case nesting(before) > 0:
			inner = 0
		}
		text.WriteString(form[done:span[0]] + g.expand(form[span[0]+1:span[1]-1], depth-1-g.IntN(2), inner))
		done = span[1]
	}
	text.WriteString(form[done:])
	if own < needed && g.percent(85) || g.percent(2) {
		return "(" + text.String() + ")"
	}
	return text.String()
}

func nesting(text string) (depth int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		depth += strings.Count(text, pair[:1]) - strings.Count(text, pair[1:])
	}
	return depth
}

// damage drops, doubles, replaces or precedes one token.
func (g generator) damage(text string) string {
	spans := word.FindAllStringIndex(text, -1)
	span := spans[g.IntN(len(spans))]
	token := text[span[0]:span[1]]
	stray := g.pick(strings.Fields(strayTokens))
	return text[:span[0]] + g.pick([]string{" ", token + " " + token, stray, stray + " " + token}) + text[span[1]:]
}
