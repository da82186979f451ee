package source

import (
	"strings"

	"go.yaml.in/yaml/v4"

	gaps "github.com/varmigrate/varmigrate/internal/lang/layout"
)

// Folded returns a scalar's value with [gaps.Fold] for each space that is a line break in the file.
func (y *YAML) Folded(scalar *yaml.Node) string {
	if scalar.Style&yaml.LiteralStyle != 0 || !strings.Contains(scalar.Value, " ") {
		return scalar.Value
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	if _, ok := y.bareAt(scalar, y.afterProperties(scalar)); ok {
		return scalar.Value
	}
	l, err := y.layout(scalar)
	if err != nil {
		return scalar.Value // an edit of it reports the error
	}
	if l.folded == "" {
		marked := []byte(scalar.Value)
		for _, p := range l.pieces {
			if p.kind == lineBreak && scalar.Value[p.from:p.to] == " " {
				marked[p.from] = gaps.Fold[0]
			}
		}
		l.folded = string(marked)
	}
	return l.folded
}

// Respell returns the edits that replace a part of a text from [YAML.Folded]. The line breaks of the replacement take
// the places of the old ones, in order, and those are left alone. So each keeps its spelling and its indentation.
func Respell(folded string, start, end int, replacement string) []Edit {
	var edits []Edit
	written := 0
	for at := range len(replacement) {
		c := replacement[at]
		if c != '\n' && c != gaps.Fold[0] {
			continue
		}
		old := strings.IndexByte(folded[start:end], c)
		// A line feed can be written anew, and a fold cannot.
		if old < 0 || c == '\n' && strings.Contains(folded[start:start+old], gaps.Fold) {
			continue
		}
		edits = append(edits, Edit{start, start + old, gaps.Unfolded(replacement[written:at])})
		start += old + 1
		written = at + 1
	}
	return append(edits, Edit{start, end, gaps.Unfolded(replacement[written:])})
}
