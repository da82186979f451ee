package jinja

import "strings"

func init() { filters.add(table{"pprint": func(c *Call) any { return prettyPrint(c.Value, 0, 0) }}) }

const prettyWidth = 80

// prettyPrint lays v out from a column, and leaves room on its last line for the closers that follow.
// Lists and mappings stay on one line, unsorted: Ansible wraps them in types that Python's pprint does not know.
func prettyPrint(v any, column, closers int) string {
	flat := Repr(v)
	if column+lengthOf(flat)+closers <= prettyWidth {
		return flat
	}
	if text, ok := v.(string); ok && text != "" {
		return prettyString(text, column, closers)
	}
	items, ok := v.(Tuple)
	if !ok {
		return flat
	}
	closer := ")"
	if len(items) == 1 {
		closer = ",)"
	}
	lines := make([]string, len(items))
	for i, item := range items {
		after := 1
		if i == len(items)-1 {
			after = closers + len(closer)
		}
		lines[i] = prettyPrint(item, column+1, after)
	}
	return "(" + joinTexts(lines, ",\n"+repeatText(" ", column+1)) + closer
}

// prettyString writes adjacent literals, which end at line ends and between words.
func prettyString(text string, column, closers int) string {
	alone := column == 0
	if alone {
		column = 1
		closers = 1
	}
	var literals []string
	lines := splitLines(text, true)
	for i, line := range lines {
		start := 0
		end := 0
		for word := range (regexSource{pattern: `\S+\s*|\s+`, mode: "search"}).compile().matches([]rune(line)) {
			next := end + len(word.String())
			room := prettyWidth - column
			if i == len(lines)-1 && next == len(line) {
				room -= closers
			}
			if end > start && lengthOf(Repr(line[start:next])) > room {
				literals = append(literals, Repr(line[start:end]))
				start = end
			}
			end = next
		}
		literals = append(literals, Repr(line[start:]))
	}
	joined := joinTexts(literals, "\n"+strings.Repeat(" ", column))
	if alone && len(literals) > 1 {
		return "(" + joined + ")"
	}
	return joined
}
