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
	var options, compilers, needs []string
	var optionalCompilers []string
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
		switch {
		case template:
			options = append(options, "exprlib.Pongo2Template")
		case site.Plain:
			compilers = append(compilers, ruleCompiler(site.Library))
		case isLibrary(site.Library):
			options = append(options, libraryOption(site.Library))
		}
		if site.Dialect != rewrite.Pongo2 && site.Status == rewrite.Rewritten && !site.Plain {
			optionalCompilers = append(optionalCompilers, ruleCompiler(string(site.Dialect)))
		}
		needs = append(needs, site.Needs...)
	}
	var notes strings.Builder
	if rewritten > 0 || len(options) > 0 || len(compilers) > 0 || len(needs) > 0 {
		var with string
		switch {
		case len(options) > 0:
			with = ", compiled with " + distinct(options)
		case len(compilers) == 0:
			with = "; no library is needed"
		}
		fmt.Fprintf(
			&notes,
			"Note: the program that reads these expressions must switch to expr in the same release%s.\n",
			with,
		)
		adapter := "exprlib.GovaluateFunction adapts a function that was written for govaluate"
		switch {
		case len(compilers) > 0:
			adapter = "exprlib.Functions takes the map that govaluate was given"
			fmt.Fprintf(
				&notes,
				"Note: it must compile the plain rules with %s; stock expr may give other results for them.\n",
				distinct(compilers),
			)
		case len(optionalCompilers) > 0:
			fmt.Fprintf(&notes, "Note: or, with no declared types, it can use %s.\n", distinct(optionalCompilers))
		}
		if len(needs) > 0 {
			fmt.Fprintf(&notes, "Note: it must supply %s; %s.\n", oneLine(distinct(needs)), adapter)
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

// ruleCompiler says what runs the rules of govaluate or of its fork, in either form.
func ruleCompiler(library string) string {
	if library == string(rewrite.GovaluateCasbin) {
		return "exprlib.CompileGovaluate and its option exprlib.Casbin()"
	}
	return "exprlib.CompileGovaluate"
}

func libraryOption(library string) string {
	library = strings.TrimSuffix(library, "-casbin") // one option serves both
	return "exprlib." + strings.ToUpper(library[:1]) + library[1:] + "()"
}

func distinct(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
