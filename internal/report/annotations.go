package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/lint"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes the findings as workflow commands of GitHub Actions.
func Annotations(w io.Writer, findings []lint.Finding) error {
	out := bufio.NewWriter(w)
	fromTop := repositoryPaths()
	for _, f := range findings {
		message := fullMessage(f)
		for _, other := range f.Related {
			message += fmt.Sprintf("\n%s:%d: %s", fromTop(other.File), other.Line, other.Message)
		}
		columns := ""
		if f.EndLine == f.Line { // GitHub takes columns only within one line
			columns = fmt.Sprintf(",col=%d,endColumn=%d", f.Column, max(f.Column, f.EndColumn-1))
		}
		fmt.Fprintf(
			out,
			"::%s file=%s,line=%d,endLine=%d%s,title=%s::%s\n",
			strings.Replace(string(f.Severity), "note", "notice", 1),
			escapeProperty.Replace(fromTop(f.File)),
			f.Line,
			f.EndLine,
			columns,
			f.Rule,
			escapeData.Replace(message),
		)
	}
	return out.Flush()
}

func fullMessage(f lint.Finding) string {
	if f.Advice == "" {
		return f.Message
	}
	return f.Message + "\nFix: " + f.Advice
}
