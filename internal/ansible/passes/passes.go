// Package passes holds Ansible's passes. For each project it plans a migration with package migrate,
// and holds back whatever does not compile back to the original.
package passes

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var (
	expressionsPass = pass.Pass{
		Name: "ansible-expressions",
		Doc:  "with --scoped: Jinja in values, conditions and templates becomes expr",
	}
	namesPass = pass.Pass{
		Name: "ansible-names",
		Doc:  "with --scoped: names gain their scope, also where today's winner would win without",
	}
	setPass   = pass.Pass{Name: "ansible-set", Doc: "with --scoped: set_fact becomes set"}
	loadsPass = pass.Pass{
		Name: "ansible-loads",
		Doc:  "with --scoped: vars_files, include_vars and vars_prompt become lookups",
	}
	rolesPass = pass.Pass{
		Name: "ansible-roles",
		Doc:  "with --scoped: a role gains public: true where something outside reads it",
	}

	// All lists the passes.
	All = []pass.Pass{expressionsPass, namesPass, setPass, loadsPass, rolesPass}
)

// Run runs the Ansible passes. It returns the inputs that are not Ansible's, which are left to the other
// passes.
func Run(found *workspace.Workspace, options pass.Options, result *pass.Result) ([]*workspace.Input, error) {
	inputs := slices.Clone(found.Inputs)
	for _, root := range found.AnsibleRoots() {
		open := func(loader *varfile.Loader) (*ansible.Project, error) {
			return found.Open(root, ansible.Options{
				Inventories: options.Inventories, ExtraVars: options.ExtraVars, Version: options.AnsibleVersion, Loader: loader,
			})
		}
		project, err := open(found.Loader)
		if err != nil {
			return nil, err
		}
		if project.Empty() {
			continue
		}
		switch {
		case !slices.ContainsFunc(All, options.Runs):
		case options.Scoped || project.Settings.Scoped || plan.HoldsScopedSource(project):
			if conflict := project.MachineConflict(); conflict != "" && !options.IgnoreMachine {
				left := fmt.Sprintf(
					"the Ansible files in %s were left alone, because %s.",
					project.Loader.Show(root.Dir),
					conflict,
				)
				result.Notes = append(result.Notes, left)
				break
			}
			if foreign := plan.ForeignTags(project); len(foreign) > 0 {
				for _, err := range foreign {
					result.Errors = append(result.Errors, pass.NewFileError("", err))
				}
				break
			}
			limits, err := limitsOf(found, root, result)
			if err != nil {
				return nil, err
			}
			migration := newMigration(project, limits, options)
			migration.open = open
			planned, err := migration.plan()
			if err != nil {
				return nil, err
			}
			project = migration.project
			result.Errors = append(result.Errors, migration.errors...)
			if planned != nil {
				migration.addPlanned(planned, result)
			}
		default:
			result.Notes = append(
				result.Notes,
				fmt.Sprintf(
					"the Ansible files in %s were left alone. "+
						"--scoped migrates them, after which they run through varmigrate compile.",
					project.Loader.Show(root.Dir),
				),
			)
		}
		inputs = slices.DeleteFunc(inputs, func(in *workspace.Input) bool {
			return in.Piped == nil && len(in.Places) == 0 && project.Kind(in.File) != 0
		})
	}
	return inputs, nil
}

func (m *migration) addPlanned(planned *migrate.Result, result *pass.Result) {
	for _, err := range planned.Errors {
		result.Errors = append(result.Errors, pass.NewFileError("", err))
	}
	result.Sites = slices.Grow(result.Sites, len(planned.Sites))
	for _, found := range planned.Sites {
		site := pass.Site{
			File:      found.File.Path,
			Line:      found.Line,
			Column:    found.Column,
			Dialect:   pass.Jinja,
			Before:    found.Before,
			Construct: found.Construct,
		}
		if found.Construct != "" {
			site.Dialect = pass.AnsibleConstruct
		}
		switch {
		case found.Refusal != nil:
			why := pass.Refusal{Cause: found.Refusal.Cause, Detail: found.Refusal.Detail}
			site.Status = pass.Skipped
			site.Cause = why.Cause
			site.Reason = why.String()
		case found.Current:
			site.Status = pass.Current
		default:
			site.Status = pass.Rewritten
			site.After = found.After
			site.Check = pass.Rule
		}
		result.Sites = append(result.Sites, site)
	}
	for f, edited := range planned.Edited {
		result.Changes = append(result.Changes, pass.Change{File: f.File, Text: edited.Text, Group: m.project.Root})
	}
	if len(planned.Edited) > 0 {
		result.Notes = append(result.Notes, m.project.Assumption(), m.nextSteps)
		result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return note == "" })
	}
}
