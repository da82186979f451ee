package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
)

// Explanation writes the answers about ref for a person to read.
func Explanation(w io.Writer, ref string, answers []*explain.Answer) error {
	var out strings.Builder
	for i, answer := range answers {
		if i > 0 {
			out.WriteString("\n")
		}
		writeAnswer(&out, ref, answer)
	}
	return writeAligned(w, out.String())
}

// signOf gives the word between a name and its answer.
func signOf(a *explain.Answer) string {
	if a.Undefined || a.Error != "" || a.Unresolved && a.Value.String() == "null" {
		return "has"
	}
	return "="
}

func writeAnswer(out *strings.Builder, ref string, a *explain.Answer) {
	certainty := ""
	if len(a.DependsOn) > 0 {
		certainty = "  (not certain)"
	}
	fmt.Fprintf(out, "%s %s %s on %s%s\n", ref, signOf(a), oneLine(a.Shown()), shortList(a.Hosts), certainty)
	if a.Note != "" {
		fmt.Fprintf(out, "  Note: %s\n", oneLine(a.Note))
	}
	for _, source := range a.Sources {
		remark := ""
		if len(a.Sources) > 1 {
			remark = "on " + shortList(source.Hosts)
		}
		if source.Definition != nil {
			fmt.Fprintf(
				out,
				"  from\t%s\t%s\t%s\t%s\n",
				placeOf(source.Definition),
				levelOf(source.Definition),
				shortValue(a.Written),
				remark,
			)
		}
	}
	for _, other := range a.Others {
		verb := "hides"
		switch {
		case other.Doubt:
			continue
		case other.MayWin:
			verb = "or"
		case a.Winner == nil:
			verb = "not"
		}
		fmt.Fprintf(
			out,
			"  %s\t%s\t%s\t%s\t%s\n",
			verb,
			placeOf(&other.Definition),
			levelOf(&other.Definition),
			shortValue(other.Value),
			oneLine(other.Why),
		)
	}
	if len(a.Inputs) > 0 {
		out.WriteString("  Built from:\n")
		writeInputs(out, a.Inputs, "    ")
	}
	heading := "  Depends on:\n"
	for _, other := range a.Others {
		if other.Doubt {
			fmt.Fprintf(out, "%s    %s\n", heading, oneLine(other.Why))
			heading = ""
		}
	}
}

func writeInputs(out *strings.Builder, inputs []explain.Input, indent string) {
	for _, input := range inputs {
		switch {
		case input.Known:
			fmt.Fprintf(out, "%s%s = %s", indent, input.Name, cmp.Or(shortValue(input.Value), "null"))
		case input.Winner == nil:
			fmt.Fprintf(out, "%s%s is undefined", indent, input.Name)
		default:
			fmt.Fprintf(out, "%s%s", indent, input.Name)
		}
		if input.Winner != nil {
			fmt.Fprintf(out, "\t%s\t%s", placeOf(input.Winner), levelOf(input.Winner))
		} else {
			out.WriteString("\t\t")
		}
		out.WriteString("\n")
		writeInputs(out, input.Inputs, indent+"  ")
	}
}

func placeOf(d *explain.Definition) string {
	switch {
	case d.File != "":
		return fmt.Sprintf("%s:%d", d.File, d.Line)
	case d.Scope == "Global":
		return "the command line"
	}
	return "Ansible"
}

func levelOf(d *explain.Definition) string {
	if d.Owner != "" && !strings.Contains(d.File, d.Owner) {
		return d.Level + " (" + d.Owner + ")"
	}
	return d.Level
}

func shortValue(value explain.Value) string {
	if text := value.String(); text != "null" {
		return briefly(text)
	}
	return ""
}
