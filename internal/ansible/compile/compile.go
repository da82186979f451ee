// Package compile turns scoped Ansible into a tree that stock Ansible runs.
//
// It erases a scope where the model shows that Ansible picks the same winner, and otherwise reads a twin of the
// definition.
// What Jinja cannot express is an error at its source line.
package compile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Compiled holds what differs between a source tree and its compiled form.
type Compiled struct {
	// Errors are faults of the source. There is no tree if there are any.
	Errors, Warnings []*source.Error
	// Helpers holds what is added that the source does not have in any form.
	Helpers []Helper

	// texts holds the new text of each file that changes or is added, by its absolute path in the source.
	texts map[string]string
	// edited holds those of them that have a source, as they were parsed to verify their edits.
	edited  map[string]*varfile.File
	project *ansible.Project
}

type compiler struct {
	*reach.Analysis
	Compiled

	changes    map[*varfile.File][]source.Change
	structural map[*varfile.File][]func(*source.Editor)
	// consumed holds the scalars that a structural edit rewrites, and wrappers what is done with a whole tag's value.
	consumed map[*yaml.Node]bool
	wrappers map[*yaml.Node]func(ast.Node) ast.Node

	// erasable says of each read, by its number, whether its scopes can simply go.
	erasable []bool

	static map[*yaml.Node]bool
	// playEdits come last, since other parts add tasks to plays.
	playEdits []func()
	twins     map[*varfile.Var]string
	preTasks  map[*ansible.Play][]func(*source.Editor) string
	probed    map[string]bool
	returned  map[*ansible.Task][]string
	// staticSetters is built by [compiler.staticSettersOf].
	staticSetters map[string][]*ansible.Task

	// These are built when they are first needed. shadowed holds the names that a plugin of the project may have.
	fullNames *habit
	bareRoles map[ansible.Kind]*habit
	shadowed  map[string]bool
}

// Project compiles a project. It writes nothing.
func Project(project *ansible.Project) *Compiled {
	analysis, err := reach.Analyse(project)
	if err != nil {
		return &Compiled{Errors: []*source.Error{err}}
	}
	c := &compiler{
		Analysis:   analysis,
		Compiled:   Compiled{texts: map[string]string{}, edited: map[string]*varfile.File{}, project: project},
		changes:    map[*varfile.File][]source.Change{},
		structural: map[*varfile.File][]func(*source.Editor){},
		consumed:   map[*yaml.Node]bool{},
		wrappers:   map[*yaml.Node]func(ast.Node) ast.Node{},
		twins:      map[*varfile.Var]string{},
		preTasks:   map[*ansible.Play][]func(*source.Editor) string{},
		static:     map[*yaml.Node]bool{},
		bareRoles:  map[ansible.Kind]*habit{},
		probed:     map[string]bool{},
		returned:   map[*ansible.Task][]string{},
	}
	c.compileSets()
	c.compilePlays()
	c.compileRoleCalls()
	c.compileSites()
	c.compileReturns()
	c.checkMissedKeys()
	for _, edit := range c.playEdits {
		edit()
	}
	c.editFiles()
	c.Errors = inOrder(c.Errors)
	c.Warnings = inOrder(c.Warnings)
	return &c.Compiled
}

// inOrder sorts faults by their places, and drops those that repeat.
func inOrder(faults []*source.Error) []*source.Error {
	slices.SortFunc(faults, func(a, b *source.Error) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(faults, func(a, b *source.Error) bool { return a.Error() == b.Error() })
}

func (c *compiler) fail(f *varfile.File, at *yaml.Node, format string, args ...any) {
	c.Errors = append(c.Errors, f.ErrorAt(at, fmt.Sprintf(format, args...)))
}

func (c *compiler) failAt(site *ansible.Site, at ast.Span, format string, args ...any) {
	c.Errors = append(c.Errors, site.ErrorAt(at.Start, fmt.Sprintf(format, args...)))
}

func (c *compiler) restructure(f *varfile.File, edit func(*source.Editor)) {
	c.structural[f] = append(c.structural[f], edit)
}

// editFiles makes the edits that have been noted, on all cores.
func (c *compiler) editFiles() {
	var files []*varfile.File
	for _, f := range c.Project.Files() {
		c.checkFile(f)
		if c.needsEdits(f) {
			files = append(files, f)
		}
	}
	// A structural edit may note an error or add a file, so only one runs at a time.
	var structuring sync.Mutex
	errs := make([]error, len(files))
	edited := make([]*varfile.File, len(files))
	parallel.Each(files, func(i int, f *varfile.File) {
		restructure := func(e *source.Editor) {
			structuring.Lock()
			defer structuring.Unlock()
			for _, edit := range c.structural[f] {
				edit(e)
			}
		}
		var structural []func(*source.Editor)
		if len(c.structural[f]) > 0 {
			structural = append(structural, restructure)
		}
		edited[i], errs[i] = ansible.EditedFile(f, c.changes[f], structural)
	})
	for i, f := range files {
		if errs[i] != nil {
			c.Errors = append(c.Errors, source.Placed(errs[i]))
			continue
		}
		c.texts[f.Abs] = edited[i].Text
		c.edited[f.Abs] = edited[i]
	}
}

func (c *compiler) needsEdits(f *varfile.File) bool {
	return len(c.changes[f])+len(c.structural[f]) > 0
}

func (c *compiler) checkFile(f *varfile.File) {
	if err := cmp.Or(f.Err, c.Project.Malformed(f)); err != nil && c.Project.Kind(f) != ansible.TemplateFile {
		if c.Project.Owns(f) && mentionsExpr(f.Text) {
			c.Errors = append(c.Errors, source.Placed(err))
		} else {
			c.Warnings = append(c.Warnings, source.Placed(err))
		}
	}
	if c.needsEdits(f) && !ansible.Inside(f.Abs, c.Project.Root) {
		c.fail(f, &yaml.Node{}, "it needs compiling, and is outside the folder; compile a folder that holds it too")
	}
}
