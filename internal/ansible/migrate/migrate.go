// Package migrate holds the passes that turn an Ansible project into scoped source.
//
// They share one rule: every read keeps, in every place where it is evaluated, the list of definitions that may win.
// compile can then erase the scopes again.
package migrate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/equivalence"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Options choose the passes, and how names are written.
type Options struct {
	Expressions, Names, Set, Loads, Roles bool
	// OnlyChanged qualifies a name only where its winner would change, and Short writes H for Host.
	OnlyChanged, Short bool
	// WithoutLayout prints each expression from its tree alone.
	WithoutLayout bool
	// Wanted reports whether a file was asked for. A play outside those is still marked, and its roles made public, as
	// they need.
	Wanted func(*varfile.File) bool
	// Kept says why a file takes no edit at all, or returns nil. If the file is wanted, its sites are reported as
	// skipped.
	Kept func(*varfile.File) *Refusal
	// Held holds the sites that must stay as they are, with the reasons.
	Held map[Place]*Refusal
	// Analysed, if set, may look at the costly analysis of the project, before the passes change it.
	Analysed func(*reach.Analysis)
}

// A Site is an expression or a construct, and what became of it.
type Site struct {
	Place
	Line, Column int
	// Construct names what it is, such as set_fact, and is empty for an expression.
	Construct     string
	Before, After string
	Current       bool
	Refusal       *Refusal
}

// A Refusal says why something stays as it is. Cause is the same for all of its kind.
type Refusal struct{ Cause, Detail string }

// A Result holds the new texts of a project's files.
type Result struct {
	Sites []*Site
	// Edited holds the new state of each file that changes.
	Edited map[*varfile.File]*varfile.File
	// Defined holds the values of set_fact that add to a variable which is sure to be defined.
	Defined map[*yaml.Node]bool
	// Errors holds the files that do not parse, and Failed those whose edits would not read back as intended.
	Errors []error
	Failed map[*varfile.File]error

	// These index the sites that are rewritten, once a fault is looked for among them.
	rewritten map[*varfile.File][]Place
	loads     map[Place]bool
}

type migration struct {
	*reach.Analysis
	Options
	Result

	equivalence equivalence.Rules

	files  []*fileTags
	tagsIn map[*yaml.Node][]*tag
	// namings has one for each read, by its number.
	namings []naming
	// byNode holds the reads that may find a definition of each load or role entry, and mayWinAt those at which a load's
	// may win.
	byNode, mayWinAt map[*yaml.Node][]*naming
	// contested holds, for a load, a read at which it is one of too many that may win.
	contested map[*yaml.Node]*naming
	// roles holds the role of each file.
	roles map[*varfile.File]*ansible.Role
	// kept says why each of some files takes no edit.
	kept map[*varfile.File]*Refusal
	// structural holds the edits of each file that need a [source.Editor].
	structural map[*varfile.File][]func(*source.Editor)
	// replaced holds the scalars that a structural edit rewrites, so that their tags need no edit of their own.
	replaced map[*yaml.Node]bool
	// converted holds the modules that have been dealt with, since an alias may bring one into several tasks.
	converted map[*yaml.Node]bool
	moves     map[*ansible.Play][]move
	// taken says whose each namespace is.
	taken     map[string]string
	inPlugins map[string]string
	// trial counts the sets of loads that have been tried.
	trial  int
	doubts map[*varfile.File][]*plan.Doubt
}

// Plan works out the migration of a project. It writes nothing.
func Plan(project *ansible.Project, options Options) *Result {
	analysis, err := reach.Follow(xref.Over(project, plan.Private(project)), true)
	if err != nil {
		return &Result{Errors: []error{err}}
	}
	if options.Analysed != nil {
		options.Analysed(analysis)
	}
	m := &migration{
		Analysis:    analysis,
		Options:     options,
		equivalence: equivalence.In(project),
		Result: Result{
			Edited: map[*varfile.File]*varfile.File{}, Defined: map[*yaml.Node]bool{}, Failed: map[*varfile.File]error{},
		},
		namings:    make([]naming, len(analysis.Reads)),
		contested:  map[*yaml.Node]*naming{},
		byNode:     map[*yaml.Node][]*naming{},
		mayWinAt:   map[*yaml.Node][]*naming{},
		roles:      map[*varfile.File]*ansible.Role{},
		structural: map[*varfile.File][]func(*source.Editor){},
		replaced:   map[*yaml.Node]bool{},
		converted:  map[*yaml.Node]bool{},
		moves:      map[*ansible.Play][]move{},
		tagsIn:     map[*yaml.Node][]*tag{},
		taken:      map[string]string{},
	}
	for _, f := range project.Files() {
		m.roles[f] = project.RoleOf(f)
	}
	m.noteMeanings()
	m.findKept()
	m.findTags()
	m.publishRoles()
	m.refuseUnnameable()
	m.convertLoads()
	m.qualify()
	m.convertPrompts()
	m.convertSetFacts()
	m.editTags()
	m.markPlays()
	m.reportStrays()
	parallel.Do(m.sortSites, m.write)
	result := m.Result // a copy, which lets the analysis be freed
	return &result
}

func (m *migration) sortSites() {
	slices.SortStableFunc(m.Sites, func(a, b *Site) int {
		if a.File != b.File {
			return cmp.Compare(a.File.Path, b.File.Path)
		}
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
}

func (m *migration) editable(f *varfile.File) bool { return m.takesEdits(f) && m.Wanted(f) }

func (m *migration) restructure(f *varfile.File, edit func(*source.Editor)) {
	m.structural[f] = append(m.structural[f], edit)
}

func (m *migration) note(f *varfile.File, at *yaml.Node, construct, before, after string, refusal *Refusal) {
	m.Sites = append(m.Sites, &Site{
		Place: Place{f, at, noOffset}, Line: at.Line, Column: at.Column,
		Construct: construct, Before: before, After: after, Refusal: refusal,
	})
}

// markPlays adds scoped: true to each play that may read scoped source. Stock Ansible rejects that key before any task
// runs.
func (m *migration) markPlays() {
	scopedFiles := map[*varfile.File]bool{}
	for _, f := range m.files {
		scopedFiles[f.file] = slices.ContainsFunc(f.tags, func(t *tag) bool { return t.refusal == nil })
	}
	for f := range m.structural {
		scopedFiles[f] = true
	}
	for _, book := range m.Project.Playbooks {
		for _, play := range book.Plays {
			reaches := false
			for f := range m.Touched[play] {
				reaches = scopedFiles[f]
				if reaches {
					break
				}
			}
			if reaches && source.Get(play.Node, "scoped") == nil && m.takesEdits(book.File) {
				_, hosts := source.Key(play.Node, "hosts")
				mark := func(e *source.Editor) {
					e.Add(play.Node, hosts, "scoped: true")
					if absent := m.absentRoles(play); len(absent) > 0 {
						e.Add(play.Node, hosts, ansible.InstalledRolesKey+": ["+strings.Join(absent, ", ")+"]")
					}
				}
				m.structural[book.File] = slices.Insert(m.structural[book.File], 0, mark)
			}
		}
	}
}
