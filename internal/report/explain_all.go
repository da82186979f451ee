package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
)

// Variables writes each variable of a host on one line, with its source and its first doubt below it.
func Variables(w io.Writer, all *explain.Variables) error {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all.Variables)) {
		a := all.Variables[name]
		fmt.Fprintf(&out, "%s %s %s", oneLine(name), signOf(a), visible(a.Shown()))
		if len(a.DependsOn) > 0 {
			out.WriteString("  (not certain)")
		}
		out.WriteString("\n")
		if a.Winner != nil {
			fmt.Fprintf(&out, "  from %s  %s\n", visible(placeOf(a.Winner)), visible(levelOf(a.Winner)))
		}
		switch more := len(a.DependsOn) - 1; {
		case more == 0:
			fmt.Fprintf(&out, "  depends on: %s\n", oneLine(a.DependsOn[0]))
		case more > 0:
			fmt.Fprintf(&out, "  depends on: %s (and %d more)\n", oneLine(a.DependsOn[0]), more)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// VariableCount sums up what [Variables] has written.
func VariableCount(w io.Writer, host string, all *explain.Variables) error {
	uncertain := 0
	masked := 0
	for _, answer := range all.Variables {
		if len(answer.DependsOn) > 0 {
			uncertain++
		}
		if answer.Masked {
			masked++
		}
	}
	summary := count(len(all.Variables), "variable") + " on " + oneLine(host)
	if uncertain > 0 {
		summary += fmt.Sprintf("; %d not certain", uncertain)
	}
	if masked > 0 {
		summary += fmt.Sprintf("; %d masked, which --show-secrets shows", masked)
	}
	summary += ".\n"
	for _, reason := range all.Incomplete {
		summary += "There may be more: " + oneLine(reason) + ".\n"
	}
	_, err := io.WriteString(w, summary)
	return err
}
