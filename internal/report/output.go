// Package report writes results for people and for programs.
package report

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"

	"github.com/varmigrate/varmigrate/internal/parallel"
)

// JSON writes a value as an indented document.
func JSON(w io.Writer, value any) error { return encode(w, value, "  ") }

// JSONLine writes a value on one line.
func JSONLine(w io.Writer, value any) error { return encode(w, value, "") }

func encode(w io.Writer, value any, indent string) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

var diffColours = map[byte]*color.Color{
	'+': color.New(color.FgGreen),
	'-': color.New(color.FgRed),
	'@': color.New(color.FgCyan),
}

// Diffs writes the changes as one patch, in colour if it goes to a terminal.
func Diffs[Change interface{ Diff() string }](w io.Writer, changes []Change) error {
	out := bufio.NewWriterSize(w, 64<<10)
	for _, diff := range parallel.Map(changes, Change.Diff) {
		if w != os.Stdout || color.NoColor {
			_, _ = out.WriteString(diff) // Flush reports a failure
			continue
		}
		for line := range strings.Lines(diff) {
			if paint := diffColours[line[0]]; paint != nil {
				line = paint.Sprint(strings.TrimSuffix(line, "\n")) + "\n"
			}
			_, _ = out.WriteString(line) // Flush reports a failure
		}
	}
	return out.Flush()
}
