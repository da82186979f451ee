package puppet

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Manifest is what one .pp file has to do with Hiera.
type Manifest struct {
	// Calls holds the lookups that name their merge, or whose function does.
	Calls []Call
	// Binds holds the names that it assigns, or takes as parameters.
	Binds map[string]bool
}

// Read fails, with the place, on a string, comment or heredoc that is not closed.
func Read(file *source.File) (*Manifest, error) {
	tokens, err := tokenize(file)
	if err != nil {
		return nil, err
	}
	m := &Manifest{Binds: map[string]bool{}}
	m.scan(tokens, scope{})
	return m, nil
}

// A scope holds the variables whose values are plain from the text.
type scope map[string]string

func (m *Manifest) scan(tokens []token, known scope) {
	r := reader{tokens: tokens, closers: closersOf(tokens), known: known}
	parametersEnd := -1
	definitionEnd := -1
	for i, t := range tokens {
		if i == definitionEnd {
			r.known = known
		}
		switch next := r.at(i + 1); {
		case t.kind == word && (t.value == "class" || t.value == "define" || t.value == "function") && next.kind == word:
			r.known, definitionEnd = r.definition(i)
			if r.at(i + 2).is("(") {
				parametersEnd = r.closers[i+2]
			}
		case t.is("|") && (r.at(i-1).is(")") || r.at(i-2).is(".")) && i > parametersEnd:
			for parametersEnd = i + 1; parametersEnd < len(tokens) && !tokens[parametersEnd].is("|"); parametersEnd++ {
			}
		case t.is("[") && r.at(r.closers[i]+1).is("=") && i > parametersEnd:
			parametersEnd = r.closers[i]
		case t.kind == variable &&
			(next.is("=") || i < parametersEnd && !r.at(i-1).is("=") && !strings.Contains(t.value, "::")):
			m.Binds[t.value] = true
		case t.kind == word && next.is("(") || t.kind == word && r.at(i-1).is("."):
			m.Calls = append(m.Calls, r.calls(i)...)
		}
		for _, part := range t.parts {
			m.scan(part.code, r.known)
		}
	}
}

// A reader finds its way in tokens by their brackets.
type reader struct {
	tokens []token
	// closers gives the index of the bracket that closes the one at an index.
	closers map[int]int
	known   scope
}

func closersOf(tokens []token) map[int]int {
	closers := map[int]int{}
	var open []int
	for i, t := range tokens {
		switch {
		case t.is("(") || t.is("[") || t.is("{"):
			closers[i] = len(tokens)
			open = append(open, i)
		case len(open) > 0 && (t.is(")") || t.is("]") || t.is("}")):
			closers[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
	return closers
}

func (r reader) at(i int) token {
	if i < 0 || i >= len(r.tokens) {
		return token{kind: punctuation}
	}
	return r.tokens[i]
}

// definition gives what is known within the class, type or function at an index, and where it ends.
func (r reader) definition(i int) (scope, int) {
	name := strings.TrimPrefix(r.tokens[i+1].value, "::")
	module, _, _ := strings.Cut(name, "::")
	known := scope{"module_name": module}
	if r.tokens[i].value == "class" {
		known["name"] = name
		known["title"] = name
	}
	for ; i < len(r.tokens) && !r.tokens[i].is("{"); i++ {
		i = max(i, r.closers[i])
	}
	return known, r.closers[i]
}

// A span is the tokens from one index up to another.
type span struct{ from, to int }

// split gives what stands between the commas of the brackets that open at an index.
func (r reader) split(open int) (items []span) {
	from := open + 1
	end := r.closers[open]
	for i := from; i < end; i++ {
		if r.tokens[i].is(",") {
			items = append(items, span{from, i})
			from = i + 1
		}
		i = max(i, r.closers[i])
	}
	if from < end {
		items = append(items, span{from, end})
	}
	return items
}

func (r reader) isBracketed(s span, bracket string) bool {
	return r.at(s.from).is(bracket) && r.closers[s.from] == s.to-1
}

// text gives the string that some tokens are, if that is plain to see.
func (r reader) text(s span) (string, bool) {
	if s.to != s.from+1 {
		return "", false
	}
	t := r.at(s.from)
	switch {
	case t.kind == variable:
		value, ok := r.known[t.value]
		return value, ok
	case t.parts == nil:
		return t.value, t.kind == text || t.kind == word && t.value != "undef"
	}
	var whole strings.Builder
	for i, part := range t.parts {
		whole.WriteString(part.literal)
		if i%2 == 0 {
			continue
		}
		if len(part.code) != 1 || part.code[0].kind > variable || r.known[part.code[0].value] == "" {
			return "", false
		}
		whole.WriteString(r.known[part.code[0].value])
	}
	return whole.String(), true
}
