package rewrite

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var (
	ansibleExpressionsPass = Pass{
		"ansible-expressions",
		"with --scoped: Jinja in values, conditions and templates becomes expr",
	}
	ansibleNamesPass = Pass{
		"ansible-names",
		"with --scoped: names gain their scope, also where today's winner would win without",
	}
	ansibleSetPass   = Pass{"ansible-set", "with --scoped: set_fact becomes set"}
	ansibleLoadsPass = Pass{
		"ansible-loads",
		"with --scoped: vars_files, include_vars and vars_prompt become lookups",
	}
	ansibleRolesPass = Pass{
		"ansible-roles",
		"with --scoped: a role gains public: true where something outside reads it",
	}

	ansiblePasses = []Pass{ansibleExpressionsPass, ansibleNamesPass, ansibleSetPass, ansibleLoadsPass, ansibleRolesPass}
)

// AnsibleConstruct is the dialect of a site that is no expression, such as a set_fact task.
const AnsibleConstruct Dialect = "ansible"

// migrateAnsible runs the Ansible passes. It returns the inputs that are not Ansible's, which are left to the other
// passes.
func migrateAnsible(found *workspace.Workspace, options Options, result *Result) ([]*workspace.Input, error) {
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
		case !slices.ContainsFunc(ansiblePasses, options.runs):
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
					result.Errors = append(result.Errors, fileError("", err))
				}
				break
			}
			limits, err := limitsOf(found, root, result)
			if err != nil {
				return nil, err
			}
			migration := newAnsibleMigration(project, limits, options)
			migration.open = open
			planned, err := migration.plan()
			if err != nil {
				return nil, err
			}
			project = migration.project
			result.Errors = append(result.Errors, migration.errors...)
			if planned != nil {
				addPlanned(project, planned, result)
			}
		default:
			result.Notes = append(
				result.Notes,
				fmt.Sprintf(
					"the Ansible files in %s were left alone. --scoped migrates them, after which they run through varmigrate compile.",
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

func addPlanned(project *ansible.Project, planned *migrate.Result, result *Result) {
	for _, err := range planned.Errors {
		result.Errors = append(result.Errors, fileError("", err))
	}
	result.Sites = slices.Grow(result.Sites, len(planned.Sites))
	for _, found := range planned.Sites {
		site := Site{
			File:      found.File.Path,
			Line:      found.Line,
			Column:    found.Column,
			Dialect:   Jinja,
			Before:    found.Before,
			Construct: found.Construct,
		}
		if found.Construct != "" {
			site.Dialect = AnsibleConstruct
		}
		switch {
		case found.Refusal != nil:
			site.Status, site.Cause, site.Reason = Skipped, found.Refusal.Cause, (&refusal{found.Refusal.Cause, found.Refusal.Detail}).String()
		case found.Current:
			site.Status = Current
		default:
			site.Status = Rewritten
			site.After = found.After
			site.Check = Rule
		}
		result.Sites = append(result.Sites, site)
	}
	for f, edited := range planned.Edited {
		result.Changes = append(result.Changes, Change{Path: f.Path, Text: edited.Text, Group: project.Root, file: f.File})
	}
	if len(planned.Edited) > 0 {
		result.Notes = append(result.Notes, project.Assumption(), nextSteps(project))
		result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return note == "" })
	}
}
