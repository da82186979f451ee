package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/migrate"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var (
	ansibleExpressionsPass = Pass{"ansible-expressions", "with --scoped: Jinja in values, conditions and templates becomes expr"}
	ansibleNamesPass       = Pass{"ansible-names", "with --scoped: names gain their scope, also where today's winner would win without"}
	ansibleSetPass         = Pass{"ansible-set", "with --scoped: set_fact becomes set"}
	ansibleLoadsPass       = Pass{"ansible-loads", "with --scoped: vars_files, include_vars and vars_prompt become lookups"}
	ansibleRolesPass       = Pass{"ansible-roles", "with --scoped: a role gains public: true where something outside reads it"}

	ansiblePasses = []Pass{ansibleExpressionsPass, ansibleNamesPass, ansibleSetPass, ansibleLoadsPass, ansibleRolesPass}
)

// AnsibleConstruct is the dialect of a site that is no expression, such as a set_fact task.
const AnsibleConstruct Dialect = "ansible"

// migrateAnsible runs the Ansible passes. It returns the inputs that are not Ansible's, which are left to the other passes.
func migrateAnsible(found *workspace.Workspace, options Options, result *Result) ([]*workspace.Input, error) {
	inputs := slices.Clone(found.Inputs)
	for _, root := range found.AnsibleRoots() {
		open := func() (*ansible.Project, error) {
			return found.Open(root, ansible.Options{Inventories: options.Inventories, ExtraVars: options.ExtraVars, Version: options.AnsibleVersion})
		}
		project, err := open()
		if err != nil {
			return nil, err
		}
		if project.Empty() {
			continue
		}
		switch {
		case !slices.ContainsFunc(ansiblePasses, options.runs):
		case options.Scoped || project.Settings.Scoped || plan.HoldsScopedSource(project):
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
			if project, err = migrateProject(open, project, limits, options, result); err != nil {
				return nil, err
			}
		default:
			result.Notes = append(result.Notes, fmt.Sprintf("the Ansible files in %s were left alone. --scoped migrates them, after which they run through varmigrate compile.", project.Loader.Show(root.Dir)))
		}
		inputs = slices.DeleteFunc(inputs, func(in *workspace.Input) bool {
			return in.Piped == nil && len(in.Places) == 0 && project.Kind(in.File) != 0
		})
	}
	return inputs, nil
}

func migrateProject(open func() (*ansible.Project, error), project *ansible.Project, limits *editLimits, options Options, result *Result) (*ansible.Project, error) {
	failed, settings := map[string]bool{}, project.Settings
	chosen := migrate.Options{
		Expressions: options.runs(ansibleExpressionsPass), Names: options.runs(ansibleNamesPass), Set: options.runs(ansibleSetPass),
		Loads: options.runs(ansibleLoadsPass), Roles: options.runs(ansibleRolesPass),
		OnlyChanged: cmp.Or(options.Qualify, settings.Qualify) == "changed", Short: options.ShortScopes || settings.ShortScopes,
		Wanted: func(f *varfile.File) bool { return !failed[f.Abs] && limits.wanted(f) },
		Kept:   limits.kept,
	}
	planned := migrate.Plan(project, chosen)
	// A file that cannot be edited may be a part of a change that spans others, so all is planned again without it.
	for len(planned.Failed) > 0 {
		for _, f := range slices.SortedFunc(maps.Keys(planned.Failed), func(a, b *varfile.File) int { return cmp.Compare(a.Path, b.Path) }) {
			if failed[f.Abs] {
				return project, nil // the others need an edit in it
			}
			failed[f.Abs], result.Errors = true, append(result.Errors, fileError(f.Path, planned.Failed[f]))
		}
		var err error
		if project, err = open(); err != nil {
			return nil, err
		}
		planned = migrate.Plan(project, chosen)
	}
	addPlanned(project, planned, result)
	return project, nil
}

func addPlanned(project *ansible.Project, planned *migrate.Result, result *Result) {
	for _, err := range planned.Errors {
		result.Errors = append(result.Errors, fileError("", err))
	}
	result.Sites = slices.Grow(result.Sites, len(planned.Sites))
	for _, found := range planned.Sites {
		site := Site{File: found.File.Path, Line: found.Line, Column: found.Column, Dialect: Jinja, Before: found.Before, Construct: found.Construct}
		if found.Construct != "" {
			site.Dialect = AnsibleConstruct
		}
		switch {
		case found.Refusal != nil:
			site.Status, site.Cause, site.Reason = Skipped, found.Refusal.Cause, (&refusal{found.Refusal.Cause, found.Refusal.Detail}).String()
		case found.Current:
			site.Status = Current
		default:
			site.Status, site.After, site.Check = Rewritten, found.After, Rule
		}
		result.Sites = append(result.Sites, site)
	}
	for f, text := range planned.Texts {
		result.Changes = append(result.Changes, Change{Path: f.Path, Text: text, Group: project.Root, file: f.File})
	}
	if len(planned.Texts) > 0 {
		result.Notes = append(result.Notes, project.Assumption(), nextSteps(project))
		result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return note == "" })
	}
}
