package jinja

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

func init() {
	filters.add(table{
		"to_yaml":      func(c *Call) any { return writeYAML(c, c.Arg(-1, "indent", nil), nil) },
		"to_nice_yaml": func(c *Call) any { return writeYAML(c, c.Arg(0, "indent", 4), false) },
	})
}

// A yamlWriter lays a value out as libyaml does. The Go ports of libyaml indent and fold in ways of their own.
type yamlWriter struct {
	step, width int
	flowStyle   any // true, false, or nil for flow style in collections of scalars alone
	quoteStyle  string
	sorted      bool

	anchors map[any]string // for each list and mapping; empty unless it occurs twice
	named   int
	written map[any]bool

	out       strings.Builder
	column    int
	inFlow    bool
	spaced    bool // the next token needs no space before it
	inMargin  bool // the line holds only indentation and the marks of block collections
	openEnded bool // the last block scalar keeps its trailing blank lines, so the document needs an end mark
}

func writeYAML(c *Call, indent, flowStyle any) string {
	c.Rest(0) // Ansible ignores these
	w := &yamlWriter{
		step: 2, width: 80, spaced: true, inMargin: true,
		anchors: map[any]string{}, written: map[any]bool{},
		flowStyle: c.Arg(-1, "default_flow_style", flowStyle),
		sorted:    Truth(c.Arg(-1, "sort_keys", true)),
	}
	if indent != nil && mustInt(indent) > 1 && mustInt(indent) < 10 {
		w.step = mustInt(indent)
	}
	if given := c.Arg(-1, "width", nil); given != nil {
		switch width := mustInt(given); {
		case width != int(int32(width)):
			fail("the width %d is out of range", width)
		case width < 0:
			w.width = math.MaxInt
		case width > 2*w.step:
			w.width = width
		}
	}
	if style := c.Arg(-1, "default_style", nil); Truth(style) {
		w.quoteStyle = mustString(style)
		if !slices.Contains([]string{`"`, "'", "|"}, w.quoteStyle) {
			fail("the default_style %s is not supported", Repr(style))
		}
	}
	if Truth(c.Arg(-1, "explicit_start", nil)) {
		w.token("---")
	}
	w.findShared(c.Value, 0)
	if w.named > 0 && c.run != nil && c.run.sharingUnknown {
		panic(
			limitError(
				"a list or dictionary occurs twice after +, *, a slice, copy or combine, " +
					"and whether Ansible writes an anchor for it depends on what it has read",
			),
		)
	}
	w.value(c.Value, -1, false, 0)
	w.startLine(0)
	if Truth(c.Arg(-1, "explicit_end", nil)) || w.openEnded {
		w.put("...\n")
	}
	return w.out.String()
}

func (w *yamlWriter) put(text string) {
	w.out.WriteString(text)
	w.column += utf8.RuneCountInString(text)
	w.spaced = false
	w.inMargin = false
}

func (w *yamlWriter) token(text string) {
	if !w.spaced {
		w.put(" ")
	}
	w.put(text)
}

// blockMark writes a mark after which a nested block may start on the same line.
func (w *yamlWriter) blockMark(mark string, indent int) {
	w.startLine(indent)
	w.token(mark)
	w.inMargin = true
}

func (w *yamlWriter) lineBreak(r rune) {
	w.out.WriteRune(r)
	w.column = 0
	w.inMargin = true
}

func (w *yamlWriter) startLine(indent int) {
	checkSize(float64(w.out.Len()))
	if !w.inMargin || w.column > indent || w.column == indent && !w.spaced {
		w.lineBreak('\n')
	}
	w.put(strings.Repeat(" ", indent-w.column))
	w.spaced = true
	w.inMargin = true
}

// value writes v inside a collection that is indented by outer, which is -1 at the top.
func (w *yamlWriter) value(v any, outer int, inMapping bool, depth int) {
	checkDepth(depth)
	checkSize(float64(w.out.Len()))
	_, isMapping := v.(*Mapping)
	_, isList := sequence(v)
	if !isMapping && !isList {
		w.scalar(v, max(outer, 0)+w.step, false)
		return
	}
	if hasIdentity(v) && w.anchors[v] != "" {
		if w.written[v] {
			w.token("*" + w.anchors[v])
			return
		}
		w.token("&" + w.anchors[v])
		w.written[v] = true
	}
	keys, members := w.contents(v)
	if w.usesFlow(members) {
		w.flow(isMapping, keys, members, max(outer, 0)+w.step, depth)
		return
	}
	indent := outer + w.step
	if outer < 0 || isList && inMapping && !w.inMargin {
		indent = max(outer, 0)
	}
	for i, member := range members {
		switch {
		case isList:
			w.blockMark("-", indent)
		case isSimpleYAMLKey(keys[i]):
			w.startLine(indent)
			w.scalar(keys[i], indent, true)
			w.put(":")
		default:
			w.blockMark("?", indent)
			w.scalar(keys[i], indent+w.step, false)
			w.blockMark(":", indent)
		}
		w.value(member, indent, isMapping, depth+1)
	}
}

func (w *yamlWriter) contents(v any) (keys, members []any) {
	mapping, ok := v.(*Mapping)
	if !ok {
		members, _ = sequence(v)
		return nil, members
	}
	keys = w.keysOf(mapping)
	for _, key := range keys {
		members = append(members, mustKey(mapping, key))
	}
	return keys, members
}

// keysOf leaves keys in their order if Python could not sort them.
func (w *yamlWriter) keysOf(mapping *Mapping) []any {
	keys := mapping.Keys()
	if !w.sorted ||
		slices.ContainsFunc(keys, func(key any) bool { return Catch(func() { compare(key, keys[0]) }) != nil }) {
		return keys
	}
	return slices.SortedStableFunc(slices.Values(keys), compare)
}

func (w *yamlWriter) usesFlow(members []any) bool {
	if w.inFlow || len(members) == 0 {
		return true
	}
	if w.flowStyle != nil {
		return Truth(w.flowStyle)
	}
	return w.quoteStyle == "" && !slices.ContainsFunc(members, func(member any) bool {
		_, isList := sequence(member)
		_, isMapping := member.(*Mapping)
		return isList || isMapping
	})
}

func (w *yamlWriter) flow(isMapping bool, keys, members []any, indent, depth int) {
	brackets := "[]"
	wasInFlow := w.inFlow
	if isMapping {
		brackets = "{}"
	}
	wrap := func() {
		if w.column > w.width {
			w.startLine(indent)
		}
	}
	w.token(brackets[:1])
	w.spaced = true
	w.inFlow = true
	for i, member := range members {
		if i > 0 {
			w.put(",")
		}
		wrap()
		switch {
		case !isMapping:
		case isSimpleYAMLKey(keys[i]):
			w.scalar(keys[i], indent, true)
			w.put(":")
		default:
			w.token("?")
			w.scalar(keys[i], indent+w.step, false)
			wrap()
			w.token(":")
		}
		w.value(member, indent, isMapping, depth+1)
	}
	w.put(brackets[1:])
	w.inFlow = wasInFlow
}

func isSimpleYAMLKey(key any) bool {
	text := yamlText(key)
	return len(text) <= 128 && !strings.ContainsFunc(text, isYAMLBreak)
}
