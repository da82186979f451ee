package report

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/lint"
)

// Rules lists the rules, one a line.
func Rules(w io.Writer, rules []lint.Rule) error {
	var out strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&out, "%-24s %-8s %s\n", rule.Name, rule.Severity, strings.ReplaceAll(rule.Summary, "`", ""))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Rule describes a rule and its example, in Markdown that also reads well as it is.
func Rule(w io.Writer, rule lint.Rule) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s. Level: %s.\n\n%s\n\n```yaml\n", rule.Name, rule.Summary, rule.Severity, rule.Doc)
	for _, file := range txtar.Parse([]byte(rule.Example)).Files {
		fmt.Fprintf(&out, "# %s\n%s", file.Name, file.Data)
	}
	out.WriteString("```\n")
	if rule.Harm != "" {
		fmt.Fprintf(&out, "\n%s\n", rule.Harm)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
