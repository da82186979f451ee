// Package roundtrip checks a migration to scoped Ansible: it compiles the result in memory, and compares that with the
// original.
//
// The comparison knows nothing of expr or of the translation. It reads stock Ansible on both sides, and takes two
// spellings for the same only where Ansible does.
package roundtrip

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/compile"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// The causes of a fault.
const (
	changedCause = "compile would not give it back as it was"
	refusedCause = "compile would refuse it"
)

// A Fault is a part of the original that does not come back.
type Fault struct {
	File *varfile.File
	// Node is nil for a template, or for all of a file.
	Node *yaml.Node
	// Offset is where the tag at fault starts in the text of the node or template, or -1 if no one tag is.
	Offset int
	// Cause is the same for all faults of a kind.
	Cause, Detail string
}

// A Migration is a project, and the new state of some of its files.
type Migration struct {
	Original *ansible.Project
	Edited   map[*varfile.File]*varfile.File
	// Defined holds the values of set_fact that add to a variable which is sure to be defined.
	Defined map[*yaml.Node]bool
	// Open reads the project again, through another loader.
	Open func(*varfile.Loader) (*ansible.Project, error)
}

// Check lists the faults of a migration.
func Check(m Migration) ([]Fault, error) {
	migrated, err := m.Open(m.Original.Loader.With(slices.Collect(maps.Values(m.Edited))))
	if err != nil {
		return nil, err
	}
	before := &version{project: m.Original}
	var known []*source.Error
	if plan.HoldsScopedSource(m.Original) {
		// What is scoped already means what compile makes of it.
		if before.project, err = m.Open(m.Original.Loader); err != nil {
			return nil, err
		}
		before.compiled, known = compile.Files(before.project)
	}
	after := &version{project: migrated}
	var errs []*source.Error
	after.compiled, errs = compile.Files(migrated)

	var faults []Fault
	refused := map[*varfile.File]bool{}
	for _, err := range newErrors(errs, known) {
		fault := faultOfError(m.Original, migrated, err)
		faults = append(faults, fault)
		refused[fault.File] = true
	}
	// A file with an error is compiled only in part, so it has to wait for the next check.
	files := slices.DeleteFunc(m.changedFiles(before, after), func(f *varfile.File) bool { return refused[f] })
	facts := readProjectFacts(m.Original)
	found := parallel.Map(files, func(f *varfile.File) []Fault {
		c := &comparison{projectFacts: facts, before: before, after: after, file: f, defined: m.Defined}
		c.compareFile()
		return c.faults
	})
	return append(faults, slices.Concat(found...)...), nil
}

// A version is the stock Ansible that a project stands for.
type version struct {
	project *ansible.Project
	// compiled holds the files that compile changes or adds, by their absolute paths.
	compiled map[string]*varfile.File
}

func (v *version) file(abs string) *varfile.File {
	if f := v.compiled[abs]; f != nil {
		return f
	}
	return v.project.Loader.Load(abs)
}

// changedFiles lists the files of the original that do not come back byte for byte.
func (m Migration) changedFiles(before, after *version) []*varfile.File {
	paths := slices.Concat(slices.Collect(maps.Keys(before.compiled)), slices.Collect(maps.Keys(after.compiled)))
	for f := range m.Edited {
		paths = append(paths, f.Abs)
	}
	slices.Sort(paths)
	var files []*varfile.File
	for _, path := range slices.Compact(paths) {
		if m.Original.Loader.IsFile(path) && before.file(path).Text != after.file(path).Text {
			files = append(files, m.Original.Loader.Load(path))
		}
	}
	return files
}

var number = lazy.Regexp(`\d+`)

// newErrors leaves out the errors that the source had before. Their lines may have moved, also inside a message.
func newErrors(errs, known []*source.Error) []*source.Error {
	key := func(err *source.Error) string { return err.Path + " " + number().ReplaceAllString(err.Message, "") }
	counts := map[string]int{}
	for _, err := range known {
		counts[key(err)]++
	}
	return slices.DeleteFunc(errs, func(err *source.Error) bool {
		counts[key(err)]--
		return counts[key(err)] >= 0
	})
}

// A comparison is that of one file's two versions. Several may run at once.
type comparison struct {
	*projectFacts
	before, after *version
	// file is the original, in which faults are placed.
	file    *varfile.File
	defined map[*yaml.Node]bool
	faults  []Fault
}

func (c *comparison) compareFile() {
	was := c.before.file(c.file.Abs)
	now := c.after.file(c.file.Abs)
	kind := c.kinds[c.file]
	if kind == ansible.TemplateFile || was.Root() == nil {
		c.compareTemplateFile(was.Text, now.Text)
		return
	}
	wasYAML, _ := was.YAML() // it has a root
	nowYAML, err := now.YAML()
	if err != nil || len(wasYAML.Documents) != len(nowYAML.Documents) {
		c.differs(nil, "the file comes back with other documents")
		return
	}
	for i, document := range wasYAML.Documents {
		c.compareDocument(kind, document, nowYAML.Documents[i])
	}
}

// differs notes a fault at a node of the version before.
func (c *comparison) differs(at *yaml.Node, detail string) { c.differsInTag(at, -1, detail) }

// differsInTag is differs for one tag, given by its place among the tags that have expressions.
func (c *comparison) differsInTag(at *yaml.Node, tag int, detail string) {
	node := c.originalOf(at)
	offset := offsetOfTag(c.sites[c.file], node, tag)
	c.faults = append(c.faults, Fault{File: c.file, Node: node, Offset: offset, Cause: changedCause, Detail: detail})
}

func (c *comparison) originalOf(n *yaml.Node) *yaml.Node {
	if compiled := c.before.compiled[c.file.Abs]; compiled != nil {
		return counterpart(compiled.Root(), n, c.file.Root())
	}
	return n
}

// asOne notes what a part of the comparison finds as one fault of a construct, and not of the tags in it.
func (c *comparison) asOne(construct *yaml.Node, compare func()) {
	count := len(c.faults)
	compare()
	if len(c.faults) > count {
		detail := c.faults[count].Detail
		c.faults = c.faults[:count]
		c.differs(construct, detail)
	}
}
