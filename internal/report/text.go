package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// oneLine makes a user's text safe to show within a line of a terminal.
func oneLine(text string) string { return visible(strings.Join(strings.Fields(text), " ")) }

// visible is oneLine for a text whose blanks count.
func visible(text string) string {
	if !strings.ContainsFunc(text, isInvisible) && utf8.ValidString(text) {
		return text
	}
	var line strings.Builder
	for _, r := range text {
		if isInvisible(r) {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

func isInvisible(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

const (
	namesPerLine = 8
	valueLength  = 60
)

// briefly cuts a value down to fit in a column.
func briefly(value string) string {
	if text := []rune(value); len(text) > valueLength {
		return string(text[:valueLength-len("...")]) + "..."
	}
	return value
}

func shortList(names []string) string {
	if len(names) > namesPerLine {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesPerLine-1], ", "), len(names)-namesPerLine+1)
	}
	return strings.Join(names, ", ")
}

var trailingBlanks = lazy.Regexp(`(?m) +$`)

// writeAligned writes a text whose tabs part columns.
func writeAligned(w io.Writer, text string) error {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text)
	if err = cmp.Or(err, table.Flush()); err == nil {
		_, err = io.WriteString(w, trailingBlanks().ReplaceAllString(aligned.String(), ""))
	}
	return err
}
