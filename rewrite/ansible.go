package rewrite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/migrate"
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
		given := ansible.Options{Inventories: options.Inventories, ExtraVars: options.ExtraVars, Version: options.AnsibleVersion}
		projects, err := workspace.Analyse(found, root, given, func(opened workspace.Opened) (projectResult, error) { return rewriteProject(found, opened, options) })
		if err != nil {
			return nil, err
		}
		for _, p := range projects {
			result.add(&p.Result)
			if !p.Empty() {
				inputs = slices.DeleteFunc(inputs, func(in *workspace.Input) bool { return in.Piped == nil && len(in.Places) == 0 && p.Kind(in.File) != 0 })
			}
		}
	}
	return inputs, nil
}

type projectResult struct {
	*ansible.Project
	Result
}

func (r *Result) add(other *Result) {
	if len(r.Sites) == 0 && len(other.Sites) > 0 {
		r.Sites = other.Sites
	} else {
		r.Sites = append(r.Sites, other.Sites...)
	}
	r.Changes, r.Errors, r.Notes = append(r.Changes, other.Changes...), append(r.Errors, other.Errors...), append(r.Notes, other.Notes...)
}

func rewriteProject(found *workspace.Workspace, opened workspace.Opened, options Options) (result projectResult, err error) {
	switch result.Project = opened.Project; {
	case opened.Empty() || !slices.ContainsFunc(ansiblePasses, options.runs):
	case options.Scoped || opened.Settings.Scoped || opened.HoldsScopedSource():
		result.Project, err = migrateProject(opened, editable(found, opened.Asked, &result.Result), options, &result.Result)
	default:
		result.Notes = []string{fmt.Sprintf("the Ansible files in %s were left alone. --scoped migrates them, after which they run through varmigrate compile.", opened.Loader.Show(opened.Root))}
	}
	return result, err
}

func migrateProject(opened workspace.Opened, mayEdit func(abs string) bool, options Options, result *Result) (*ansible.Project, error) {
	failed := map[string]bool{}
	project, settings := opened.Project, opened.Settings
	chosen := migrate.Options{
		Expressions: options.runs(ansibleExpressionsPass), Names: options.runs(ansibleNamesPass), Set: options.runs(ansibleSetPass),
		Loads: options.runs(ansibleLoadsPass), Roles: options.runs(ansibleRolesPass),
		OnlyChanged: cmp.Or(options.Qualify, settings.Qualify) == "changed", Short: options.ShortScopes || settings.ShortScopes,
		Wanted: func(f *varfile.File) bool { return !failed[f.Abs] && mayEdit(f.Abs) },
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
		if project, err = opened.Again(); err != nil {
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
