package passes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/roundtrip"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A migration plans the migration of one project.
type migration struct {
	project *ansible.Project
	open    func(*varfile.Loader) (*ansible.Project, error)
	options migrate.Options
	// failed holds the files that cannot be edited, and errors says why.
	failed map[string]bool
	errors []pass.FileError
	// checks counts the round trips that have found faults.
	checks int
	// nextSteps says how to run the project once it is migrated.
	nextSteps string
}

func newMigration(project *ansible.Project, limits *editLimits, options pass.Options) *migration {
	m := &migration{project: project, failed: map[string]bool{}}
	m.options = migrate.Options{
		Expressions:   options.Runs(expressionsPass),
		Names:         options.Runs(namesPass),
		Set:           options.Runs(setPass),
		Loads:         options.Runs(loadsPass),
		Roles:         options.Runs(rolesPass),
		OnlyChanged:   cmp.Or(options.Qualify, project.Settings.Qualify) == "changed",
		Short:         options.ShortScopes || project.Settings.ShortScopes,
		WithoutLayout: options.WithoutLayout,
		Wanted:        func(f *varfile.File) bool { return !m.failed[f.Abs] && limits.wanted(f) },
		Kept:          limits.kept,
		Held:          map[migrate.Place]*migrate.Refusal{},
		Analysed:      func(analysis *reach.Analysis) { m.nextSteps = nextSteps(analysis) },
	}
	return m
}

// plan returns a migration that compiles back to the original, or nil if the project needs an edit in a file that
// cannot take one. What is left out may be a part of a change that spans files, so all is planned again without it.
func (m *migration) plan() (*migrate.Result, error) {
	for {
		planned := migrate.Plan(m.project, m.options)
		if len(planned.Failed) > 0 {
			if !m.leaveOutFiles(planned.Failed) {
				return nil, nil
			}
		} else if held, err := m.holdFaults(planned); err != nil || !held {
			return planned, err
		}
		var err error
		if m.project, err = m.open(m.project.Loader); err != nil {
			return nil, err
		}
	}
}

// leaveOutFiles returns false if one of the files was left out already.
func (m *migration) leaveOutFiles(failed map[*varfile.File]error) bool {
	byPath := func(a, b *varfile.File) int { return cmp.Compare(a.Path, b.Path) }
	for _, f := range slices.SortedFunc(maps.Keys(failed), byPath) {
		if m.failed[f.Abs] {
			return false
		}
		m.failed[f.Abs] = true
		m.errors = append(m.errors, pass.NewFileError(f.Path, failed[f]))
	}
	return true
}

// holdFaults makes the round trip, and holds back the sites that do not survive it. It reports whether there were any.
func (m *migration) holdFaults(planned *migrate.Result) (bool, error) {
	if len(planned.Edited) == 0 {
		return false, nil
	}
	faults, err := roundtrip.Check(roundtrip.Migration{
		Original: m.project, Edited: planned.Edited, Defined: planned.Defined, Open: m.open,
	})
	if err != nil || len(faults) == 0 {
		return false, err
	}
	count := len(m.options.Held)
	m.checks++
	for _, fault := range faults {
		why := &migrate.Refusal{Cause: fault.Cause, Detail: fault.Detail}
		for _, place := range m.responsible(planned, fault) {
			m.options.Held[place] = cmp.Or(m.options.Held[place], why)
		}
	}
	if len(m.options.Held) == count {
		return false, fmt.Errorf("%s: %s: %s", faults[0].File.Path, faults[0].Cause, faults[0].Detail)
	}
	return true, nil
}

// Each check costs a whole plan, so faults that persist hold back all of their files, and at last all of the project.
const (
	checksForSites = 4
	checksForFiles = 8
)

func (m *migration) responsible(planned *migrate.Result, fault roundtrip.Fault) []migrate.Place {
	switch {
	case m.checks > checksForFiles:
		return planned.Rewritten()
	case m.checks > checksForSites:
		return planned.Responsible(migrate.Place{File: fault.File, Offset: -1})
	}
	return planned.Responsible(migrate.Place{File: fault.File, Node: fault.Node, Offset: fault.Offset})
}
