package jinja

import (
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	filters.add(
		table{
			"regex_replace": regexReplace,
			"regex_search":  regexSearch,
			"regex_findall": regexFindAll,
			"regex_escape":  regexEscape,
		},
	)
	tests.add(table{
		"match":  func(c *Call) any { return regexTest(c, "match") },
		"search": func(c *Call) any { return regexTest(c, "search") },
		"regex":  func(c *Call) any { return regexTest(c, mustString(c.Arg(3, "match_type", "search"))) },
	})
}

// regexOf compiles a pattern with the flags that the call has at the given places.
func regexOf(c *Call, pattern any, mode string, ignoreCaseAt, multilineAt int) *pythonRegex {
	source := regexSource{pattern: mustString(pattern), mode: mode}
	if Truth(c.Arg(ignoreCaseAt, "ignorecase", false)) {
		source.flags += "i"
	}
	if Truth(c.Arg(multilineAt, "multiline", false)) {
		source.flags += "m"
	}
	return source.compile()
}

func regexTest(c *Call, mode string) bool {
	return regexOf(c, c.Arg(0, "pattern", ""), mode, 1, 2).search(Str(c.Value)) != nil
}

func regexReplace(c *Call) any {
	pattern := regexOf(c, c.Arg(0, "pattern", ""), "search", 2, 3)
	replacement := pattern.readReplacement(mustString(c.Arg(1, "replacement", "")))
	limit := mustInt(c.Arg(4, "count", 0))
	text := []rune(Str(c.Value))
	var out strings.Builder
	copied := 0
	count := 0
	for match := range pattern.matches(text) {
		if limit != 0 && count >= limit {
			break
		}
		out.WriteString(string(text[copied:match.Index]))
		for _, part := range replacement {
			out.WriteString(part.text)
			if part.text == "" {
				out.WriteString(match.GroupByNumber(part.group).String())
			}
			checkSize(float64(out.Len()))
		}
		copied = match.Index + match.Length
		count = count + 1
	}
	if expected := c.Arg(5, "mandatory_count", 0); Truth(expected) && !equal(expected, count) {
		fail("expected %s matches, found %d", Repr(expected), count)
	}
	return out.String() + string(text[copied:])
}

var regexGroupArgument = lazy.Regexp(`^\\(?:g<(\S+)>|(\d+))`)

func regexSearch(c *Call) any {
	pattern := regexOf(c, c.required(0, "regex"), "search", -1, -1)
	wanted := c.Rest(1)
	c.RestNamed() // Ansible ignores these
	match := pattern.search(Str(c.Value))
	groups := &List{}
	for _, argument := range wanted {
		reference := regexGroupArgument().FindStringSubmatch(mustString(argument))
		if reference == nil {
			fail("%s does not name a group", Repr(argument))
		}
		if match == nil {
			continue
		}
		if reference[1] != "" && !isPythonIdentifier(reference[1]) {
			fail("no group is named %s", Repr(reference[1]))
		}
		var text any
		group := match.GroupByNumber(pattern.reader(reference[0]).groupNumber(reference[1] + reference[2]))
		if len(group.Captures) > 0 {
			text = group.String()
		}
		groups.Items = append(groups.Items, text)
	}
	switch {
	case match == nil:
		return nil
	case len(wanted) == 0:
		return match.String()
	default:
		return groups
	}
}

func regexFindAll(c *Call) any {
	found := &List{}
	size := 0
	for match := range regexOf(c, c.required(0, "regex"), "search", 2, 1).matches([]rune(Str(c.Value))) {
		var texts Tuple
		for _, group := range match.Groups() {
			texts = append(texts, group.String())
			size = size + group.Length
		}
		checkSize(float64(size / len(texts)))
		if len(texts) > 2 {
			found.Items = append(found.Items, texts[1:])
		} else {
			found.Items = append(found.Items, texts[len(texts)-1])
		}
	}
	return found
}

func regexEscape(c *Call) any {
	dialect := Str(c.Arg(0, "re_type", "python"))
	special, ok := map[string]string{"python": "()[]{}?*+-|^$\\.&~# \t\n\r\v\f", "posix_basic": `[].^$*\`}[dialect]
	if !ok {
		fail("the re_type %s is not python or posix_basic", Repr(dialect))
	}
	var out strings.Builder
	for _, r := range Str(c.Value) {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// A replacementPart is literal text, or else the group with that number.
type replacementPart struct {
	text  string
	group int
}

// readReplacement reads the replacement of re.sub.
func (p *pythonRegex) readReplacement(replacement string) (parts []replacementPart) {
	t := p.reader(replacement)
	for t.rest != "" {
		part := replacementPart{}
		switch r := t.next(); {
		case r != '\\':
			part.text = string(r)
		case t.take("g<"):
			part.group = t.groupNumber(t.takeUntil(">"))
		case !regexOctal().MatchString(t.rest) && regexGroupNumber().MatchString(t.rest):
			part.group = t.groupNumber(t.takeMatch(regexGroupNumber())[0])
		case regexHex().MatchString(t.rest):
			t.reject("a bad escape")
		case t.rest != "" && !asciiAlphanumeric(rune(t.rest[0])) && t.rest[0] != '\\':
			part.text = `\`
		default:
			part.text = string(t.escapedCharacter(regexOctal()))
		}
		parts = append(parts, part)
	}
	return parts
}
