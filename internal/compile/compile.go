// Package compile turns scoped Ansible into a tree that stock Ansible runs.
//
// It erases a scope where the model shows that Ansible picks the same winner, and otherwise reads a twin of the definition.
// What Jinja cannot express is an error at its source line.
package compile

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/reach"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Compiled holds what differs between a source tree and its compiled form.
type Compiled struct {
	// Errors are faults of the source. There is no tree if there are any.
	Errors, Warnings []*source.Error

	// texts holds the new text of each file that changes or is added, by its absolute path in the source.
	texts   map[string]string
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

	static map[*yaml.Node]bool
	// playEdits come last, since other parts add tasks to plays.
	playEdits []func()
	twins     map[*varfile.Var]string
	preTasks  map[*ansible.Play][]func(*source.Editor) string
	probed    map[string]bool
	returned  map[*ansible.Task][]string
}

// Project compiles a project. It writes nothing.
func Project(project *ansible.Project) *Compiled {
	analysis, err := reach.Analyse(project)
	if err != nil {
		return &Compiled{Errors: []*source.Error{err}}
	}
	c := &compiler{
		Analysis: analysis, Compiled: Compiled{texts: map[string]string{}, project: project},
		changes: map[*varfile.File][]source.Change{}, structural: map[*varfile.File][]func(*source.Editor){},
		consumed: map[*yaml.Node]bool{}, wrappers: map[*yaml.Node]func(ast.Node) ast.Node{}, twins: map[*varfile.Var]string{},
		preTasks: map[*ansible.Play][]func(*source.Editor) string{}, static: map[*yaml.Node]bool{}, probed: map[string]bool{}, returned: map[*ansible.Task][]string{},
	}
	c.compileSets()
	c.compilePlays()
	c.compileSites()
	c.compileReturns()
	c.checkMissedKeys()
	for _, edit := range c.playEdits {
		edit()
	}
	for _, f := range project.Files() {
		c.finish(f)
	}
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

func (c *compiler) finish(f *varfile.File) {
	if err := cmp.Or(f.Err, c.Project.Malformed(f)); err != nil && c.Project.Kind(f) != ansible.TemplateFile {
		if c.Project.Owns(f) && mentionsExpr(f.Text) {
			c.Errors = append(c.Errors, source.Placed(err))
		} else {
			c.Warnings = append(c.Warnings, source.Placed(err))
		}
	}
	if len(c.changes[f])+len(c.structural[f]) == 0 {
		return
	}
	if !ansible.Inside(f.Abs, c.Project.Root) {
		c.fail(f, &yaml.Node{}, "it needs compiling, and is outside the folder; compile a folder that holds it too")
	}
	text, err := ansible.Edited(f, c.changes[f], c.structural[f], true)
	if c.texts[f.Abs] = text; err != nil {
		c.Errors = append(c.Errors, source.Placed(err))
	}
}
