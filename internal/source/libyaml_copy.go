package source

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A patchedCopy is a file's text, changed where the YAML library refuses what libyaml reads. Its lines are the file's.
type patchedCopy struct {
	text string
	// padded holds, by line, the column where padding was put in.
	padded map[int]int
}

const (
	// padding moves a colon past any indentation, and keeps its key within libyaml's 1024 characters.
	padding = 256
	// dashStandIn takes the place of a lone dash, as in [+, -].
	dashStandIn = "x"
)

// version12 matches a %YAML 1.2 directive with the start of its document.
var version12 = lazy.Regexp(`(?m)^(\x{feff}?%YAML[ \t]+1\.)2((?:[ \t].*)?\r?\n(?:[ \t]*(?:[%#].*)?\r?\n)*---)`)

// mend removes the cause of an error, and reports whether it could.
func (c *patchedCopy) mend(problem *yaml.LoadError) bool {
	text := c.text
	mark := problem.Mark
	at := newLineIndex(text, yamlBreak).offset(mark.Line, mark.Column)
	before := text[:at]
	rest := text[at:]
	switch message := problem.Message; {
	case message == "found incompatible YAML document":
		c.text = version12().ReplaceAllString(text, "${1}1${2}")
	case message == "found a comment without preceding whitespace" && strings.HasPrefix(rest, "#"):
		end := lineEnd(rest, 0)
		c.text = before + strings.Repeat(" ", end) + rest[end:]
	case message == "found character that cannot start any token" && strings.HasPrefix(rest, "-"):
		c.text = before + dashStandIn + rest[1:]
	case message == "mapping values are not allowed in this context" && c.padded[mark.Line] == 0:
		// Inside brackets, libyaml asks for no indentation. Elsewhere the error comes again.
		c.text = before + strings.Repeat(" ", padding) + rest
		c.padded[mark.Line] = mark.Column
	}
	return c.text != text
}

// columnInFile returns the column that a place in the copy has in the file.
func (c *patchedCopy) columnInFile(line, column int) int {
	if start := c.padded[line]; start > 0 && column > start {
		return max(column-padding, start)
	}
	return column
}

// restore makes nodes that were read from the copy those of the file.
func (c *patchedCopy) restore(y *YAML, nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Column = c.columnInFile(n.Line, n.Column)
		if n.Kind == yaml.ScalarNode && n.Value == dashStandIn &&
			strings.HasPrefix(y.File.Text[y.afterProperties(n):], "-") {
			n.Value = "-"
		}
		c.restore(y, n.Content)
	}
}
