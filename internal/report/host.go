package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/rewrite"
)

// hostNotes says what the user's own program must do about the expressions that the settings name.
func hostNotes(sites []rewrite.Site) string {
	var rewritten, skipped int
	var options, needs []string
	for _, site := range sites {
		if site.Manual ||
			!slices.Contains([]rewrite.Dialect{rewrite.Govaluate, rewrite.GovaluateCasbin, rewrite.Pongo2}, site.Dialect) {
			continue
		}
		template := site.Dialect == rewrite.Pongo2 && pongo2.IsTemplate(site.Before)
		switch site.Status {
		case rewrite.Skipped:
			if !template { // a skipped template still runs as it is
				skipped++
			}
			continue
		case rewrite.Rewritten:
			rewritten++
		}
		if template {
			options = append(options, "exprlib.Pongo2Template")
		} else if isLibrary(site.Library) {
			options = append(options, libraryOption(site.Library))
		}
		needs = append(needs, site.Needs...)
	}
	var notes strings.Builder
	if rewritten > 0 || len(options) > 0 || len(needs) > 0 {
		with := "; no library is needed"
		if len(options) > 0 {
			with = ", compiled with " + distinct(options)
		}
		fmt.Fprintf(
			&notes,
			"Note: the program that reads these expressions must switch to expr in the same release%s.\n",
			with,
		)
		if len(needs) > 0 {
			fmt.Fprintf(
				&notes,
				"Note: it must supply %s; exprlib.GovaluateFunction adapts a function that was written for govaluate.\n",
				oneLine(distinct(needs)),
			)
		}
		notes.WriteString(
			"Note: once it has switched, remove expressions from .varmigrate.yaml, " +
				"or new rules in expr may be read as the old dialect.\n",
		)
	}
	if skipped > 0 {
		fmt.Fprintf(
			&notes,
			"Note: translate %s by hand before the program switches, and end each with /* expr */.\n",
			count(skipped, "skipped expression"),
		)
	}
	return notes.String()
}

func isLibrary(name string) bool { return name != "" && name != "none" }

func libraryOption(library string) string {
	return "exprlib." + strings.ToUpper(library[:1]) + library[1:] + "()"
}

func distinct(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
