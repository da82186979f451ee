package xref

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// StepsOfSite lists the steps that evaluate a site of a task, a play or a template. For a template those include the
// steps of the tasks and templates that name it.
func (x *Index) StepsOfSite(site *ansible.Site) []*plan.Step {
	steps := slices.Clone(x.evaluating(site))
	for _, outer := range x.SitesLeadingTo(site.File) {
		for _, step := range x.evaluating(outer) {
			if !slices.Contains(steps, step) {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// SitesLeadingTo lists the sites that include or look up a template, directly or through other templates.
func (x *Index) SitesLeadingTo(template *varfile.File) []*ansible.Site {
	sites := slices.Clone(x.namedBy[template])
	for i := 0; i < len(sites); i++ {
		for _, outer := range x.namedBy[sites[i].File] {
			if !slices.Contains(sites, outer) {
				sites = append(sites, outer)
			}
		}
	}
	return sites
}
