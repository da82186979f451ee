package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const quotedPattern = `"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`

var (
	// assignment matches the start of name=x, name: x, "name" => x, --name x and <name>x.
	assignment = lazy.Regexp(`--([\w-]+)[ \t]+|<([\w.-]+)>|(\w+(?:(?:[.-]|::)\w+)*)["']?[ \t]*(=>|=|:(?:[ \t]|$)|:["'])`)
	// comparison matches name == 'x', name in ['x'] and name | default('x'), and mirrored 'x' == name.
	comparison = lazy.Regexp(`([\w.-]+)["'\]} ]*(?:[=!]=|\?\?|\b(?:not )?in\b|\|\s*(?:default|d)\()\s*(` +
		quotedPattern + `|\[[^\]\n]+\]|\d{3,})`)
	mirrored = lazy.Regexp(`(` + quotedPattern + `)\s*[=!]=["'{ ]*([\w.-]+)`)
	// directive matches a line such as "password x", and pair define('DB_PASSWORD', 'x').
	directive = lazy.Regexp(`(?i)(?:^\s*|\blogin\s+\S+\s+)([\w.-]*(?:password|passphrase|secret|token|auth_pass))` +
		`[ \t]+(` + quotedPattern + `|[^\s=:{]\S*);?\s*$`)
	pair = lazy.Regexp(`(?i)\b(?:define|setenv|put|set)\(\s*["']([\w.-]+)["']\s*,\s*(` + quotedPattern + `)`)

	quoted       = lazy.Regexp(quotedPattern)
	leadingValue = lazy.Regexp(`^(?:` + quotedPattern + `|(?:\{\{.*?\}\}|\S)+)`)
	tag          = lazy.Regexp(`(?s)\{\{.*?\}\}|\{%.*?%\}|%\{.*?\}`)
	tightTag     = lazy.Regexp(`^\{\{\w+\}\}$`)
	tagConstant  = lazy.Regexp(quotedPattern + `|\b\d{3,}\b`)
)

// MaskText is [MaskShapes], and also masks what a text gives to a covered name or compares one with, as in password=x.
func (n *Names) MaskText(text string) string {
	return masking(text, withoutTags(text, n.spansIn(text)))
}

// spansIn finds the secrets in any text: a command line, a template, an INI file, YAML that does not parse.
func (n *Names) spansIn(text string) []ast.Span {
	spans := shapeSpans(text)
	named := false // whether the last line was such as "name: DB_PASSWORD"
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		mentions := n.Mentioned(line)
		if !mentions && !named {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		for _, match := range matchesIn(line, assignment, "=", ":", "--", "<") {
			name := group(line, match, 1) + group(line, match, 2) + group(line, match, 3)
			if n.Covers(name) || slices.Contains(namedKeys, name) {
				spans = append(spans, assignedConstants(text, start, line, match)...)
			}
		}
		for _, match := range matchesIn(line, comparison, "==", "!=", "??", "in", "default(", "d(") {
			if n.Mentioned(group(line, match, 1)) {
				spans = append(spans, unquoted(text, ast.Span{Start: start + match[4], End: start + match[5]}))
			}
		}
		for _, match := range [][]int{directive().FindStringSubmatchIndex(line), pair().FindStringSubmatchIndex(line)} {
			if match != nil && n.Covers(group(line, match, 1)) {
				spans = append(spans, unquoted(text, ast.Span{Start: start + match[4], End: start + match[5]}))
			}
		}
		for _, match := range matchesIn(line, mirrored, "==", "!=") {
			if n.Mentioned(group(line, match, 2)) {
				spans = append(spans, unquoted(text, ast.Span{Start: start + match[2], End: start + match[3]}))
			}
		}
		named = mentions &&
			slices.ContainsFunc(namingKeys, func(key string) bool { return strings.Contains(line, key+":") })
	}
	return joined(spans)
}

// matchesIn finds a pattern that cannot match without one of some signs, which are far cheaper to look for.
func matchesIn(line string, pattern func() *regexp.Regexp, signs ...string) [][]int {
	if !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) }) {
		return nil
	}
	return pattern().FindAllStringSubmatchIndex(line, -1)
}

func group(text string, match []int, i int) string {
	if match[2*i] < 0 {
		return ""
	}
	return text[match[2*i]:match[2*i+1]]
}

// assignedConstants is assignedValue, but within a tag the value is an expression, of which only the constants count.
func assignedConstants(text string, offset int, line string, match []int) []ast.Span {
	value := assignedValue(text, offset, line, match)
	before := line[:match[0]]
	opened := max(strings.LastIndex(before, "{{"), strings.LastIndex(before, "{%"))
	if opened <= max(strings.LastIndex(before, "}}"), strings.LastIndex(before, "%}")) {
		return []ast.Span{value}
	}
	if strings.Count(before[opened:], "'")%2 == 1 || strings.Count(before[opened:], `"`)%2 == 1 {
		if group(line, match, 4) == "=" { // it is in a string, as in 'password=x'
			return []ast.Span{value}
		}
	}
	if value.Start > 0 && strings.ContainsAny(text[value.Start-1:value.Start], `"'`) { // one string, without its quotes
		return []ast.Span{value}
	}
	return constantsIn(text, value)
}

// assignedValue gives the value after a match of assignment in a line, which is at an offset of the text.
func assignedValue(text string, offset int, line string, match []int) ast.Span {
	sign := group(line, match, 4)
	after := match[1]
	if strings.HasPrefix(sign, ":") {
		after = match[8] + 1
	}
	rest := strings.TrimLeft(line[after:], " \t")
	start := offset + len(line) - len(rest)
	opensLine := strings.Trim(line[:match[0]], " \t-#\"'") == ""
	switch {
	case sign == "=" && strings.HasPrefix(line[after:], "="): // a comparison
		return ast.Span{}
	case strings.HasPrefix(sign, ":") && opensLine:
		return ast.Span{Start: start, End: blockEnd(text, offset+len(line), match[0])}
	case sign != "" && sign != "=", strings.Contains(line[match[0]:after], " ="), group(line, match, 2) != "":
		return ast.Span{Start: start, End: offset + len(line)}
	case sign == "=" && opensLine && !strings.Contains(rest, "="): // as in an INI file, where a blank ends no value
		return ast.Span{Start: start, End: offset + len(line)}
	}
	value := leadingValue().FindString(rest)
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		if !quoted().MatchString(value) { // the quote is never closed
			value = rest
		}
	}
	return unquoted(text, ast.Span{Start: start, End: start + len(value)})
}

// blockEnd returns the end of the lines after an offset that belong to a YAML key in some column.
func blockEnd(text string, end, column int) int {
	offset := end
	for line := range strings.Lines(text[end:]) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case content == "" || strings.HasPrefix(content, "{%") && indent <= column:
		case indent > column || indent == column && strings.HasPrefix(content, "- "):
			end = offset + len(strings.TrimRight(line, "\r\n"))
		default:
			return end
		}
		offset += len(line)
	}
	return end
}

func unquoted(text string, span ast.Span) ast.Span {
	if part := span.In(text); part != "" && quoted().FindString(part) == part {
		return ast.Span{Start: span.Start + 1, End: span.End - 1}
	}
	return span
}

// withoutTags takes the tags out of secret spans, but not the constants in those tags. What a tag reads is no secret,
// and is what most findings are about.
func withoutTags(text string, spans []ast.Span) []ast.Span {
	var kept []ast.Span
	keep := func(start, end int) {
		if strings.Trim(text[start:end], " \t\r\n\"'") != "" {
			kept = append(kept, ast.Span{Start: start, End: end})
		}
	}
	for _, span := range spans {
		done := span.Start
		for _, at := range tag().FindAllStringIndex(span.In(text), -1) {
			start := span.Start + at[0]
			end := span.Start + at[1]
			if tightTag().MatchString(text[start:end]) && end-start < span.End-span.Start {
				continue // a{{b}}c may be a password that only looks like a template
			}
			keep(done, start)
			kept = append(kept, constantsIn(text, ast.Span{Start: start, End: end})...)
			done = end
		}
		keep(done, span.End)
	}
	return kept
}

// constantsIn lists the strings and long numbers in an expression, apart from the strings that name something.
func constantsIn(text string, expression ast.Span) []ast.Span {
	var constants []ast.Span
	for _, at := range tagConstant().FindAllStringIndex(expression.In(text), -1) {
		inner := unquoted(text, ast.Span{Start: expression.Start + at[0], End: expression.Start + at[1]})
		before := text[max(expression.Start, inner.Start-len("lookup( '")):inner.Start]
		if inner.Start < inner.End && !namesSomething().MatchString(before) {
			constants = append(constants, inner)
		}
	}
	return constants
}

// namesSomething matches what stands before a string that is a key, or the name of a lookup.
var namesSomething = lazy.Regexp(`(?:[\w\]]\[|(?:lookup|query|hiera|alias)\( ?)["']$`)
