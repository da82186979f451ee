package jinja

import (
	"slices"
	"strings"
)

func init() {
	filters.add(table{"pprint": func(c *Call) any { return prettyPrint(withSortedKeys(c.Value, 0), 0, 0) }})
}

const prettyWidth = 80

func withSortedKeys(v any, depth int) any {
	checkDepth(depth)
	if mapping, ok := v.(*Mapping); ok {
		sorted := &Mapping{}
		for _, key := range slices.SortedStableFunc(slices.Values(mapping.Keys()), compare) {
			sorted.Set(key, withSortedKeys(mustKey(mapping, key), depth+1))
		}
		return sorted
	}
	items, ok := sequence(v)
	if !ok {
		return v
	}
	copied := make(Tuple, len(items))
	for i, item := range items {
		copied[i] = withSortedKeys(item, depth+1)
	}
	if _, isTuple := v.(Tuple); isTuple {
		return copied
	}
	return NewList(copied...)
}

// prettyPrint lays v out from a column, and leaves room on its last line for the closers that follow.
func prettyPrint(v any, column, closers int) string {
	flat := Repr(v)
	if column+Length(flat)+closers <= prettyWidth {
		return flat
	}
	if text, ok := v.(string); ok && text != "" {
		return prettyString(text, column, closers)
	}
	mapping, isMapping := v.(*Mapping)
	if _, isSequence := sequence(v); !isSequence && !isMapping {
		return flat
	}
	items, closer := Items(v), flat[len(flat)-1:]
	if closer == ")" && len(items) == 1 {
		closer = ",)"
	}
	lines := make([]string, len(items))
	for i, item := range items {
		label, after := "", 1
		if isMapping {
			label, item = Repr(item)+": ", mustKey(mapping, item)
		}
		if i == len(items)-1 {
			after = closers + len(closer)
		}
		lines[i] = label + prettyPrint(item, column+1+Length(label), after)
	}
	return flat[:1] + joinTexts(lines, ",\n"+repeatText(" ", column+1)) + closer
}

// prettyString writes adjacent literals, which end at line ends and between words.
func prettyString(text string, column, closers int) string {
	alone := column == 0
	if alone {
		column, closers = 1, 1
	}
	var literals []string
	lines := splitLines(text, true)
	for i, line := range lines {
		start, end := 0, 0
		for word := range (regexSource{pattern: `\S+\s*|\s+`, mode: "search"}).compile().matches([]rune(line)) {
			next, room := end+len(word.String()), prettyWidth-column
			if i == len(lines)-1 && next == len(line) {
				room -= closers
			}
			if end > start && Length(Repr(line[start:next])) > room {
				literals, start = append(literals, Repr(line[start:end])), end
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
