package source

import (
	"strings"
	"unicode/utf8"
)

// A segment is a part of an edited value, with its old spelling if it has one.
type segment struct {
	kind     pieceKind
	value    string
	spelling string
}

// segments cuts a scalar's pieces at the edits, which must be sorted and valid.
func (l *layout) segments(text, value string, edits []Edit) []segment {
	out := make([]segment, 0, 2*len(edits)+1)
	pieces := l.pieces
	keep := func(from, to int) {
		for ; len(pieces) > 0 && pieces[0].from <= to; pieces = pieces[1:] {
			p := pieces[0]
			start := max(p.from, from)
			end := min(p.to, to)
			switch {
			case start == p.from && end == p.to:
				out = append(out, segment{p.kind, value[start:end], text[p.start:p.end]})
			case start < end && p.kind == verbatim:
				out = append(out, segment{verbatim, value[start:end], value[start:end]})
			case start < end:
				out = append(out, segment{kind: fresh, value: value[start:end]})
			}
			if p.to > to {
				return
			}
		}
	}
	done := 0
	// A scalar that is spelt as its value has no line breaks or escapes to keep.
	bare := len(pieces) == 1 && pieces[0].kind == verbatim && l.style&blockStyles == 0 &&
		!strings.ContainsFunc(value, mustEscape)
	for i := range edits {
		parts := edits[i : i+1]
		if !bare {
			parts = narrow(value, edits[i])
		}
		for _, e := range parts {
			keep(done, e.Start)
			if e.Text != "" {
				out = append(out, segment{kind: fresh, value: e.Text})
			}
			done = e.End
		}
	}
	keep(done, len(value))
	return out
}

// narrow reduces an edit to the words that it changes, so that the author's
// line breaks and escapes between them survive.
func narrow(value string, e Edit) []Edit {
	before := words(value[e.Start:e.End])
	after := words(e.Text)
	var edits []Edit
	at := e.Start
	done := 0
	advance := func(to int) int {
		for ; done < to; done++ {
			at += len(before[done])
		}
		return at
	}
	for _, d := range compare(before, after) {
		edits = append(edits, Edit{advance(d.oldStart), advance(d.oldEnd), strings.Join(after[d.newStart:d.newEnd], "")})
	}
	return edits
}

// words splits text into runs of letters and digits, and single other
// characters. A space joins the operator before it, which ties a line break
// after && to that operator and not to any other space.
func words(text string) (out []string) {
	for text != "" {
		size := strings.IndexFunc(text, func(r rune) bool { return !isWordRune(r) })
		switch {
		case size < 0:
			size = len(text)
		case size == 0:
			_, size = utf8.DecodeRuneInString(text)
			if strings.HasPrefix(text, "&& ") || strings.HasPrefix(text, "|| ") {
				size = len("&& ")
			} else if strings.HasPrefix(text, " && ") || strings.HasPrefix(text, " || ") {
				size = len(" && ")
			}
		}
		out = append(out, text[:size])
		text = text[size:]
	}
	return out
}

func isWordRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}
