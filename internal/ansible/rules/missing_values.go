package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// isOptionalInput reports whether nothing defines a name, and some code is written for the case that it is missing.
func (p *ansibleProject) isOptionalInput(name string) bool {
	if len(p.Definitions[name]) > 0 || p.PluginMayGive(name) || isBuiltIn(name) {
		return false
	}
	global, _ := jinjanames.IsGlobal(name)
	return !global && p.isGuardedSomewhere(name)
}

// mayLack reports whether a site's task is seen to run without a name that some code takes to be optional.
func (site *ansibleSite) mayLack(name string) bool {
	project := site.project
	levels := project.Levels[name]
	if levels == 0 {
		return project.isOptionalInput(name)
	}
	givenByCallers := xref.Of(vars.PlayVars, vars.BlockVars, vars.TaskVars, vars.RoleParams, vars.IncludeParams)
	if levels&^givenByCallers != 0 || project.PluginMayGive(name) || !project.isGuardedSomewhere(name) {
		return false
	}
	cursor := project.NewCursor()
	return slices.ContainsFunc(project.Steps[site.Task], func(step *plan.Step) bool {
		return step.Use != nil && !step.Play.Run.Invented && len(cursor.At(step, false).AppendCandidates(nil, name)) == 0
	})
}

func (p *ansibleProject) isGuardedSomewhere(name string) bool {
	return slices.ContainsFunc(p.Reads[name], func(read *xref.Read) bool {
		site := p.siteOf[read.Site]
		// An assertion that it is defined makes it a required one.
		isRequired := site == nil || site.Task != nil && (site.Task.Module == "assert" || site.Task.Module == "fail")
		return !isRequired && !read.MaybeLocal && site.isGuardedItself(read)
	})
}

// isGuardedItself reports whether a read goes straight into default or a test of whether it is defined.
func (site *ansibleSite) isGuardedItself(read *xref.Read) bool {
	parent := site.parentOf(read.Node)
	name, _, _ := types.Applied(parent)
	return parent != nil && name != "mandatory" && isGuardedIn(parent, read.Node)
}

// conditionsOver lists the conditions under which a step runs. With inherited it leaves out those of dynamic includes,
// where Ansible never comes to the step if they are false.
func conditionsOver(step *plan.Step, inherited bool) (conditions []string) {
	for at := range step.Lineage() {
		if at.Task == nil {
			continue
		}
		if inherited && at != step && at.Task.Dynamic() {
			break
		}
		for _, condition := range ansible.Listed(at.Task.Keyword("when")) {
			conditions = append(conditions, condition.Value)
		}
	}
	return conditions
}

// isUnderCondition reports whether a condition over a site's task mentions a name, as one would that guards it.
func (site *ansibleSite) isUnderCondition(name string) bool {
	return slices.ContainsFunc(site.project.Steps[site.Task], func(step *plan.Step) bool {
		return slices.ContainsFunc(conditionsOver(step, false), func(condition string) bool {
			return condition != site.Value && strings.Contains(condition, name)
		})
	})
}
