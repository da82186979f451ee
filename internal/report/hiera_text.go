package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/internal/hiera"
)

// Lookup writes a value that Hiera found for a person to read.
func Lookup(w io.Writer, a *hiera.Answer, masks LookupMasks) error {
	d := describeLookup(a, masks)
	table := &strings.Builder{}
	result := "= " + d.Value.String()
	if d.Undefined {
		result = "is not found"
	}
	if d.Sensitive {
		result += "  (Sensitive)"
	}
	if !d.Certain {
		result += "  (not certain)"
	}
	fmt.Fprintf(table, "%s %s\n", oneLine(a.Key), result)
	if configured, _ := a.Entry.Merge(); d.Options != nil && configured.String() == a.Merge.String() {
		fmt.Fprintf(table, "  Merge: %s, by lookup_options at %s\n", a.Merge, d.Options)
	} else if d.Options != nil {
		fmt.Fprintf(table, "  Merge: %s, in place of lookup_options at %s\n", a.Merge, d.Options)
	} else if a.Merge.Strategy != hiera.First {
		fmt.Fprintf(table, "  Merge: %s\n", a.Merge)
	}
	for _, found := range a.Found {
		verb := "from"
		if found != a.Winner && a.Merge.Strategy == hiera.First {
			verb = "hides"
		}
		fmt.Fprintf(
			table,
			"  %s\t%s\t%s\n",
			verb,
			hieraPlaceAt(found.Source, found.Line).columns(),
			briefly(masks.definition(a, found).String()),
		)
	}
	if a.Merge.Strategy != hiera.First {
		writeHieraParts(table, "Elements", d.Elements)
	}
	writeHieraParts(table, "Removed", d.Removed)
	if len(d.Inputs) > 0 {
		fmt.Fprintln(table, "  Built from:")
		writeHieraInputs(table, d.Inputs, "    ")
	}
	heading := "  Depends on:\n"
	for _, doubt := range a.Doubts {
		fmt.Fprintf(table, "%s    %s:%d: %s\n", heading, doubt.File, doubt.Line, oneLine(doubt.Reason))
		heading = ""
	}
	return writeAligned(w, table.String())
}

func (p hieraPlace) columns() string {
	if p.Module != "" {
		return fmt.Sprintf("%s\t%s (module %s)", p, oneLine(p.Level), p.Module)
	}
	return fmt.Sprintf("%s\t%s", p, oneLine(p.Level))
}

func writeHieraParts(w io.Writer, heading string, parts []hieraPart) {
	if len(parts) > 0 {
		fmt.Fprintf(w, "  %s:\n", heading)
	}
	for _, part := range parts {
		value := briefly(part.Value.String())
		if part.Path != "" {
			value = oneLine(part.Path) + " = " + value
		}
		fmt.Fprintf(w, "    %s\t%s\t%s\n", value, part.columns(), oneLine(part.Why))
	}
}

func writeHieraInputs(w io.Writer, inputs []hieraInput, indent string) {
	for _, input := range inputs {
		if input.Winner == nil {
			fmt.Fprintf(w, "%s%s is not found\t\t\n", indent, oneLine(input.Name))
		} else {
			fmt.Fprintf(
				w,
				"%s%s = %s\t%s\n",
				indent,
				oneLine(input.Name),
				briefly(input.Value.String()),
				input.Winner.columns(),
			)
		}
		writeHieraInputs(w, input.Inputs, indent+"  ")
	}
}
