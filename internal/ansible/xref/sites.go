package xref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (x *Index) addFile(f *varfile.File) {
	x.Incomplete = x.Incomplete || x.Kind(f) == ansible.VarsFile && f.Vars().Sealed != nil
	x.Sites = append(x.Sites, x.Project.Sites(f)...)
	for _, task := range x.TasksIn(f) {
		if task.BareOption() == "" || task.ModuleValue.Kind != yaml.ScalarNode {
			continue
		}
		if site := x.BareArgument(task); site != nil {
			x.Sites = append(x.Sites, site)
		} else if bare := task.Arg(task.BareOption()); bare != nil && bare.Kind == yaml.ScalarNode {
			site := x.SiteOf(f, bare, ansible.Condition)
			site.Task = task
			x.embeddedArguments = append(x.embeddedArguments, site)
		}
	}
}

func (x *Index) indexScalars() map[*yaml.Node]*ansible.Site {
	byScalar := make(map[*yaml.Node]*ansible.Site, len(x.Sites))
	for _, site := range x.Sites {
		if site.Shift == 0 {
			byScalar[site.Scalar] = site
		}
	}
	return byScalar
}

func (x *Index) indexNamedTemplates() {
	for _, site := range x.Sites {
		if len(plan.RenderedNames(site)) == 0 {
			continue
		}
		if step := x.near(site); step != nil {
			for _, f := range step.TemplatesOf(site) {
				x.namedBy[f] = append(x.namedBy[f], site)
			}
		}
	}
}

// near returns a step that looks for files where a site would.
func (x *Index) near(site *ansible.Site) *plan.Step {
	switch {
	case len(x.Steps[site.Task]) > 0:
		return x.Steps[site.Task][0]
	case len(x.Plays[site.Play]) > 0:
		return x.Plays[site.Play][0].Start
	case len(x.renderedAt[site.File]) > 0:
		return x.renderedAt[site.File][0]
	case x.firstStep[x.RoleOf(site.File)] != nil:
		return x.firstStep[x.RoleOf(site.File)]
	case len(x.Runs) > 0 && len(x.Runs[0].Steps) > 0:
		return x.Runs[0].Steps[0]
	}
	return nil
}

// Rendered reports whether a task or another template is seen to render a file, and not just any of several.
func (x *Index) Rendered(f *varfile.File) bool {
	return len(x.namedBy[f]) > 0 ||
		slices.ContainsFunc(x.renderedAt[f], func(step *plan.Step) bool { return len(step.Renders) == 1 })
}

// OnlyIncluded reports whether a template is seen to be included by others, and rendered in no other way.
func (x *Index) OnlyIncluded(f *varfile.File) bool {
	return len(x.namedBy[f]) > 0 && len(x.renderedAt[f]) == 0 &&
		!slices.ContainsFunc(x.namedBy[f], func(site *ansible.Site) bool {
			return site.Form != ansible.WholeFile || strings.Contains(site.Text, "lookup")
		})
}
