package source

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// spellFlow spells the new value of a plain or quoted scalar. It is
// plain only if mayBePlain, and in JSON only double quotes will do.
func (l *layout) spellFlow(segments []segment, value string, mayBePlain, json bool) string {
	joinUnsafeBreaks(segments, value)
	style := yaml.DoubleQuotedStyle
	switch {
	case mayBePlain && fitsPlain(value, l.inFlow) && !needsEscapes(segments):
		style = 0
	case !json && !needsEscapes(segments):
		style = chooseQuotes(l.style, segments, value)
	}

	quote := map[yaml.Style]string{yaml.SingleQuotedStyle: "'", yaml.DoubleQuotedStyle: `"`}[style]
	var out strings.Builder
	out.Grow(len(value) + 2*len(quote))
	out.WriteString(quote)
	for i, s := range segments {
		text := s.value
		switch {
		case s.kind == lineBreak, s.kind != fresh && style == l.style:
			text = s.spelling
		case style == yaml.SingleQuotedStyle:
			text = strings.ReplaceAll(text, "'", "''")
		case style == yaml.DoubleQuotedStyle && (s.kind == fresh || strings.ContainsAny(text, `"\`)):
			text = escapeDouble(text)
		}
		if i > 0 && segments[i-1].kind == continuation && text != "" && isBlank(text[0]) {
			out.WriteByte('\\') // or the blank would be read as indentation
		}
		out.WriteString(text)
	}
	out.WriteString(quote)
	return out.String()
}

// chooseQuotes picks the quotes that need the least escaping, and keeps the
// author's unless the edit brings that quote character in.
func chooseQuotes(old yaml.Style, segments []segment, value string) yaml.Style {
	gains := func(quote string) bool {
		return slices.ContainsFunc(segments, func(s segment) bool {
			return s.kind == fresh && strings.Contains(s.value, quote)
		})
	}
	switch {
	case old == yaml.DoubleQuotedStyle && (!gains(`"`) || strings.Contains(value, "'")):
		return old
	case old == yaml.SingleQuotedStyle && !gains("'"):
		return old
	case strings.ContainsAny(value, `"\`):
		return yaml.SingleQuotedStyle
	}
	return yaml.DoubleQuotedStyle
}

// needsEscapes reports whether only double quotes can hold the segments, or
// keep an escape that the author chose.
func needsEscapes(segments []segment) bool {
	return slices.ContainsFunc(segments, func(s segment) bool {
		switch s.kind {
		case fresh:
			return strings.ContainsFunc(s.value, mustEscape)
		case escape:
			return s.spelling != "''" && s.spelling != `\"` && s.spelling != `\\`
		}
		return s.kind == continuation
	})
}

// joinUnsafeBreaks gives up each line break that would no longer mean what it
// did: a fold swallows the blanks around it, and --- in the first column ends
// the document.
func joinUnsafeBreaks(segments []segment, value string) {
	at := 0
	for i, s := range segments {
		at += len(s.value)
		if s.kind != lineBreak && s.kind != continuation {
			continue
		}
		unsafe := !isBlank(s.spelling[len(s.spelling)-1]) && startsWithMarker(value[at:])
		if s.kind == lineBreak && i > 0 {
			before := segments[i-1]
			unsafe = unsafe || before.kind == continuation || before.value == "" ||
				before.kind != escape && isBlank(before.value[len(before.value)-1])
		}
		if s.kind == lineBreak && i+1 < len(segments) {
			after := segments[i+1]
			unsafe = unsafe || after.kind == lineBreak ||
				after.kind != escape && after.kind != continuation && isBlank(after.value[0])
		}
		if unsafe {
			segments[i].kind = fresh
		}
	}
}

func startsWithMarker(text string) bool {
	return strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")
}

// escapeDouble uses only the escapes that YAML and JSON share.
func escapeDouble(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '"' || r == '\\' || mustEscape(r) }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			out.Write([]byte{'\\', `"\nrt`[i]})
		} else if mustEscape(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func mustEscape(r rune) bool {
	return r < ' ' || r >= 0x7f && r < 0xa0 || isUnicodeBreak(r) || r == 0xfeff || r == 0xfffe || r == 0xffff
}

// Quote spells a string as a scalar on one line, for a block or a flow collection alike.
func Quote(text string) string {
	switch {
	case fitsPlain(text, true) && plainTag(text) == stringTag && !strings.ContainsFunc(text, mustEscape):
		return text
	case strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, mustEscape):
		return "'" + text + "'"
	}
	return `"` + escapeDouble(text) + `"`
}

// QuoteLine is [Quote] for a line of key=value arguments. It needs no quotes for a comma or bracket unless it is in a
// flow collection.
func QuoteLine(text string, inFlow bool) string {
	if !inFlow && fitsPlain(text, false) && !strings.ContainsFunc(text, mustEscape) {
		return text
	}
	return Quote(text)
}
