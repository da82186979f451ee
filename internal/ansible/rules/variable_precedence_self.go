package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/check"
)

// checkSelfReferences finds a definition that names itself to pass on another, which it hides.
func checkSelfReferences(p *check.Pass, project *ansibleProject) {
	var names []string
	for _, site := range project.sites {
		if site.Variable == "" {
			continue
		}
		for _, read := range project.ReadsIn(site.Site) {
			if read.Name == site.Variable && len(project.Definitions[read.Name]) > 1 {
				names = append(names, read.Name)
			}
		}
	}
	slices.Sort(names)
	for _, found := range findCycles(project, slices.Compact(names)) {
		if found.hidden == nil {
			continue
		}
		own := found.links[0].Candidate
		p.Report(check.Diagnostic{
			Place: check.AtVar(own.Var),
			Message: fmt.Sprintf(
				"%s reads itself, and not the value in %s that it hides, so Ansible fails on it with a recursive loop",
				own.Name,
				describe(*found.hidden),
			),
			Advice:  "remove it if it only passes the value on; otherwise give one of them another name",
			Related: append(relatedTo(own, *found.hidden), found.failsAt()),
		})
	}
}
