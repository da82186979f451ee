package helm

import (
	"slices"
	"strconv"
	"strings"
)

// printers holds the functions that pass their arguments' text on.
var printers = map[string]func(args [][]*piece) ([]*piece, bool){
	"print": func(args [][]*piece) ([]*piece, bool) {
		// It puts a blank between two operands if neither is a string, which only adds to what is unknown.
		return slices.Concat(args...), true
	},
	"printf": printf,
	"quote": func(args [][]*piece) ([]*piece, bool) {
		return quoted(slices.Concat(args...)), len(args) == 1
	},
	"squote": func(args [][]*piece) ([]*piece, bool) {
		return between("'", slices.Concat(args...)), len(args) == 1
	},
	"indent":  func(args [][]*piece) ([]*piece, bool) { return indented("", args) },
	"nindent": func(args [][]*piece) ([]*piece, bool) { return indented("\n", args) },
}

func between(mark string, pieces []*piece) []*piece {
	return slices.Concat([]*piece{{kind: added, text: mark}}, pieces, []*piece{{kind: added, text: mark}})
}

func quoted(pieces []*piece) []*piece {
	for _, p := range pieces {
		p.convert(goEscaped, func(text string) (string, bool) {
			plain, err := strconv.Unquote(`"` + text + `"`)
			return plain, err == nil && goEscaped(plain) == text
		})
	}
	return between(`"`, pieces)
}

// maxIndent keeps a stand-in in proportion to its template.
const maxIndent = 200

func indented(lead string, args [][]*piece) ([]*piece, bool) {
	if len(args) != 2 || len(args[0]) != 1 {
		return nil, false
	}
	width, err := strconv.Atoi(args[0][0].text)
	if err != nil || width < 0 || width > maxIndent {
		return nil, false
	}
	pad := strings.Repeat(" ", width)
	for _, p := range args[1] {
		p.convert(
			func(char string) string { return strings.Replace(char, "\n", "\n"+pad, 1) },
			func(text string) (string, bool) {
				return strings.ReplaceAll(text, "\n"+pad, "\n"), strings.Count(text, "\n") == strings.Count(text, "\n"+pad)
			},
		)
	}
	return append([]*piece{{kind: added, text: lead + pad}}, args[1]...), true
}

func printf(args [][]*piece) (pieces []*piece, ok bool) {
	if len(args) == 0 || len(args[0]) != 1 || args[0][0].kind != literal {
		return nil, false
	}
	format := args[0][0]
	args = args[1:]
	format.spellThrough(func(text string) (string, bool) { return strings.ReplaceAll(text, "%", "%%"), true })
	run := format.slice(0, 0)
	run.offsets = slices.Clone(run.offsets)
	for at := 0; ; {
		plain, rest, found := strings.Cut(format.text[at:], "%")
		run.text = run.text + plain
		run.offsets = append(run.offsets, format.offsets[at+1:at+len(plain)+1]...)
		at += len(plain) + len("%s")
		switch {
		case !found:
			return append(pieces, run), len(args) == 0
		case strings.HasPrefix(rest, "%"):
			run.text = run.text + "%"
			run.offsets = append(run.offsets, format.offsets[at])
			continue
		case rest == "" || len(args) == 0:
			return nil, false
		case rest[0] == 'q':
			args[0] = quoted(args[0])
		case rest[0] != 's' && rest[0] != 'v' && (rest[0] != 'd' || len(args[0]) != 1 || args[0][0].known()):
			return nil, false
		}
		pieces = append(append(pieces, run), args[0]...)
		args = args[1:]
		run = format.slice(at, at)
		run.offsets = slices.Clone(run.offsets)
	}
}
