// Package migrate holds the passes that turn an Ansible project into scoped source.
//
// They share one rule: every read keeps, in every place where it is evaluated, the list of definitions that may win.
// compile can then erase the scopes again.
package migrate

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/reach"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Options choose the passes, and how names are written.
type Options struct {
	Expressions, Names, Set, Loads, Roles bool
	// OnlyChanged qualifies a name only where its winner would change, and Short writes H for Host.
	OnlyChanged, Short bool
	// Wanted reports whether a file was asked for. A play outside those is still marked, and its roles made public, as they need.
	Wanted func(*varfile.File) bool
}

// A Site is an expression or a construct, and what became of it.
type Site struct {
	File         *varfile.File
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
	Sites []Site
	Texts map[*varfile.File]string
	// Errors holds the files that do not parse, and Failed those whose edits would not read back as intended.
	Errors []error
	Failed map[*varfile.File]error
	Notes  []string
}

type migration struct {
	*reach.Analysis
	Options
	Result

	tags   []*tag
	tagsIn map[*yaml.Node][]*tag
	tagOf  map[*reach.Read]*tag
	names  map[*reach.Read]*naming
	byNode map[*yaml.Node][]*reach.Read
	// verbatim holds the templates that a task also reads as they are.
	verbatim map[*varfile.File]bool
	// changes and structural hold the edits of each file: those of its scalars, and those that need a [source.Editor].
	changes    map[*varfile.File][]source.Change
	structural map[*varfile.File][]func(*source.Editor)
	// replaced holds the scalars that a structural edit rewrites, so that their tags need no edit of their own.
	replaced map[*yaml.Node]bool
	// converted holds the modules that have been dealt with, since an alias may bring one into several tasks.
	converted        map[*yaml.Node]bool
	moves            map[*ansible.Play][]move
	taken, inPlugins map[string]string
}

// Plan works out the migration of a project. It writes nothing.
func Plan(project *ansible.Project, options Options) *Result {
	analysis, err := reach.Analyse(project)
	if err != nil {
		return &Result{Errors: []error{err}}
	}
	m := &migration{
		Analysis: analysis, Options: options,
		Result: Result{Texts: map[*varfile.File]string{}, Failed: map[*varfile.File]error{}},
		tagOf:  map[*reach.Read]*tag{}, names: map[*reach.Read]*naming{}, byNode: map[*yaml.Node][]*reach.Read{},
		changes: map[*varfile.File][]source.Change{}, structural: map[*varfile.File][]func(*source.Editor){}, replaced: map[*yaml.Node]bool{},
		converted: map[*yaml.Node]bool{}, moves: map[*ansible.Play][]move{}, tagsIn: map[*yaml.Node][]*tag{},
	}
	m.verbatim = plan.Verbatim(m.Steps)
	m.findTags()
	m.noteMeanings()
	m.publishRoles()
	m.refuseUnnameable()
	m.convertLoads()
	m.qualify()
	m.convertPrompts()
	m.convertSetFacts()
	m.editTags()
	m.markPlays()
	m.reportStrays()
	m.write()
	slices.SortStableFunc(m.Sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Line-b.Line, a.Column-b.Column)
	})
	return &m.Result
}

func (m *migration) editable(f *varfile.File) bool { return m.Project.Owns(f) && m.Wanted(f) }

func (m *migration) restructure(f *varfile.File, edit func(*source.Editor)) {
	m.structural[f] = append(m.structural[f], edit)
}

func (m *migration) note(f *varfile.File, at *yaml.Node, construct, before, after string, refusal *Refusal) {
	m.Sites = append(m.Sites, Site{File: f, Line: at.Line, Column: at.Column, Construct: construct, Before: before, After: after, Refusal: refusal})
}

func (m *migration) write() {
	files := slices.DeleteFunc(slices.Clone(m.Project.Files()), func(f *varfile.File) bool { return len(m.changes[f])+len(m.structural[f]) == 0 })
	texts, errs := make([]string, len(files)), make([]error, len(files))
	parallel.Each(files, func(i int, f *varfile.File) {
		texts[i], errs[i] = ansible.Edited(f, m.changes[f], m.structural[f], false)
	})
	for i, f := range files {
		if errs[i] != nil {
			m.Failed[f] = errs[i]
		} else if texts[i] != f.Text {
			m.Texts[f] = texts[i]
		}
	}
}

// markPlays adds scoped: true to each play that may read scoped source. Stock Ansible rejects that key before any task runs.
func (m *migration) markPlays() {
	scopedFiles := map[*varfile.File]bool{}
	for _, t := range m.tags {
		scopedFiles[t.site.File] = scopedFiles[t.site.File] || t.refusal == nil
	}
	for f := range m.structural {
		scopedFiles[f] = true
	}
	for _, book := range m.Project.Playbooks {
		for _, play := range book.Plays {
			reaches := false
			for f := range m.Touched[play] {
				reaches = reaches || scopedFiles[f]
			}
			if _, hosts := source.Key(play.Node, "hosts"); reaches && source.Get(play.Node, "scoped") == nil && m.Project.Owns(book.File) {
				mark := func(e *source.Editor) { e.Add(play.Node, hosts, "scoped: true") }
				m.structural[book.File] = slices.Insert(m.structural[book.File], 0, mark)
			}
		}
	}
}
