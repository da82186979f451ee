package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// mayOutliveRole reports whether a name is loaded by include_vars, and has different values in two roles.
func mayOutliveRole(project *ansibleProject, name string) bool {
	levels := project.Levels[name]
	if !levels.Has(vars.IncludeVars) || !levels.Has(vars.RoleVars, vars.RoleDefaults) {
		return false
	}
	definitions := project.Definitions[name]
	first := project.RoleOf(definitions[0].File)
	return slices.ContainsFunc(definitions, func(v *varfile.Var) bool { return project.RoleOf(v.File) != first })
}

// checkOutlivingLoad finds a file that a role loads for itself, and that then beats a later role's own value.
func (c *nameCheck) checkOutlivingLoad(use xref.Use, all []*vars.Candidate) {
	winner := all[0]
	reader := use.Step.Use
	if winner.Level != vars.IncludeVars || winner.Step == nil || winner.Step.Use == nil || reader == nil ||
		use.Chain != nil && !use.Naked() {
		return
	}
	loader := winner.Step.Use
	if c.project.RoleOf(winner.File) != loader.Role || isWithin(reader, loader) || isWithin(loader, reader) {
		return // the file is the project's, or one of the roles calls the other
	}
	at := slices.IndexFunc(all, func(d *vars.Candidate) bool { return c.project.RoleOf(d.File) == reader.Role })
	if at < 0 || all[at].Use != reader || !differ(winner.Var, all[at].Var) {
		return
	}
	own := all[at]
	// A default is there to be overridden, so a role that has no use for the name is taken to load it for the other.
	if own.Level == vars.RoleDefaults && (isPlaceholder(own.Var) || !c.isReadIn(loader)) {
		return
	}
	c.once(winner.Var, own.Var, check.Diagnostic{
		Place: check.AtVar(own.Var),
		Message: fmt.Sprintf(
			"the role %s does not get its own %s, because what %s loads with include_vars stays for the host and wins",
			reader.Role.Name,
			c.name,
			loader.Role.Name,
		),
		Advice:  "start each name with its role's",
		Related: append(relatedTo(*winner, *own), c.readAt(use)),
	})
}

// isWithin reports whether a role is another, or is called by it.
func isWithin(inner, outer *plan.Use) bool {
	for use := inner; use != nil; use = use.Parent {
		if use.Role == outer.Role {
			return true
		}
	}
	return false
}

func (c *nameCheck) isReadIn(use *plan.Use) bool {
	return slices.ContainsFunc(c.project.Reads[c.name], func(read *xref.Read) bool {
		return c.project.RoleOf(read.Site.File) == use.Role
	})
}
