package report

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/compile"
)

// Faults writes the warnings and errors of a compilation.
func Faults(out *strings.Builder, compiled *compile.Compiled) {
	for _, warning := range compiled.Warnings {
		fmt.Fprintf(out, "warning: %s\n", oneLine(warning.Error()))
	}
	for _, err := range compiled.Errors {
		fmt.Fprintf(out, "error: %s\n", oneLine(err.Error()))
	}
	if len(compiled.Errors) > 0 {
		fmt.Fprintf(out, "%s; nothing was written.\n", count(len(compiled.Errors), "error"))
	}
}

// Compiled writes the summary of a compiled tree.
func Compiled(out *strings.Builder, dir string, written compile.Written, assumed string) {
	Faults(out, &compile.Compiled{Warnings: written.Warnings})
	fmt.Fprintf(out, "Wrote %s to %s; %d of them compiled.\n", count(written.Files, "file"), dir, written.Compiled)
	if len(written.Linked) > 0 {
		fmt.Fprintf(out, "Linked to the source: %s.\n", shortList(written.Linked))
	}
	if written.Kept != "" {
		fmt.Fprintf(
			out,
			"The release that compiled %s before did not record its files' texts, so those that changed are kept in %s.\n",
			dir,
			written.Kept,
		)
	}
	if assumed != "" {
		fmt.Fprintf(out, "Note: %s\n", assumed)
	}
}
