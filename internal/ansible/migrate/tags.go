package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A tag is one output, statement or condition on its way through the passes.
type tag struct {
	jinja.Tag
	site    *ansible.Site
	laidOut layout.Text
	reads   []*naming
	// trees holds its expressions in expr, and changed says whether they differ from its text.
	trees   []ast.Node
	changed bool
	refusal *Refusal
	// listed is set if the report has the tag.
	listed bool
}

func refuse(cause string) *Refusal { return &Refusal{Cause: cause} }

// fileTags holds the tags of one file. The passes work on several files at once.
type fileTags struct {
	file  *varfile.File
	sites []*ansible.Site
	tags  []*tag
	// reported and changes are what the last pass has made of them.
	reported []*Site
	changes  []source.Change
}

func (m *migration) eachTag(work func(*tag)) {
	parallel.Each(m.files, func(_ int, f *fileTags) {
		for _, t := range f.tags {
			work(t)
		}
	})
}

func (m *migration) findTags() {
	m.doubts = m.findDoubts()
	for _, f := range m.Project.Files() {
		// A templates folder may also hold keys and pictures.
		isBinary := errors.Is(f.Err, source.ErrNotUTF8) && m.Project.Kind(f) == ansible.TemplateFile &&
			filepath.Ext(f.Abs) != ".j2"
		if err := cmp.Or(f.Err, m.Project.Malformed(f)); err != nil && m.editable(f) && !isBinary {
			m.Errors = append(m.Errors, err)
		}
		m.files = append(m.files, &fileTags{file: f, sites: m.Project.Sites(f)})
	}
	parallel.Each(m.files, func(_ int, f *fileTags) {
		listed := m.editable(f.file)
		for _, site := range f.sites {
			m.addSite(f, site, listed)
		}
	})
	for _, f := range m.files {
		for first, i := 0, 1; i <= len(f.tags); i++ {
			if site := f.tags[first].site; i == len(f.tags) || f.tags[i].site != site {
				m.tagsIn[site.Scalar] = f.tags[first:i]
				first = i
			}
		}
	}
}

func (m *migration) addSite(f *fileTags, site *ansible.Site, listed bool) {
	if syntax, ok := errors.AsType[*ast.SyntaxError](site.Err); ok && listed {
		line, column := site.Position(syntax.Start)
		before, _, _ := strings.Cut(site.Text[max(0, strings.LastIndexByte(site.Text[:syntax.Start], '\n')+1):], "\n")
		f.reported = append(f.reported, &Site{
			Place: Place{site.File, site.Scalar, syntax.Start}, Line: line, Column: column,
			Before: before, Refusal: &Refusal{"Jinja cannot parse it", syntax.Message},
		})
	}
	refusal := m.refuseSite(site, listed)
	reads := m.ReadsOf(site)
	var laidOut layout.Text
	if !m.WithoutLayout {
		laidOut = site.Layout()
	}
	for _, found := range site.Tags() {
		t := &tag{Tag: found, site: site, laidOut: laidOut, trees: found.Exprs, listed: listed}
		for ; len(reads) > 0 && slices.Contains(found.Exprs, reads[0].Root); reads = reads[1:] {
			t.reads = append(t.reads, &m.namings[reads[0].Number])
		}
		if _, constant := tree.Text(found.Exprs[0]); constant && plan.NamesTemplate(found.Keyword) && !found.Marks.Expr {
			continue
		}
		for _, n := range t.reads {
			n.tag = t
		}
		f.tags = append(f.tags, t)
		t.refusal = m.Held[t.place()]
		if t.refusal == nil && !found.Marks.Expr {
			t.refusal = cmp.Or(refusal, m.refuseInDoubt(t))
			if t.refusal == nil {
				t.refusal = m.translate(t)
			}
			if kept := m.kept[f.file]; kept != nil && m.Project.Owns(f.file) && m.Wanted(f.file) {
				t.refusal = kept
				t.listed = true
			}
		}
	}
}

func (m *migration) refuseSite(site *ansible.Site, listed bool) *Refusal {
	switch {
	case !listed:
		return refuse("it is outside the paths that were given")
	case !m.Expressions:
		return refuse("the pass ansible-expressions is switched off")
	case site.Shared:
		return refuse("an alias uses the same text both as a condition and as a value; write it out twice")
	case site.Form == ansible.WholeFile && m.Project.Kind(site.File) == ansible.InventoryFile:
		return refuse("an INI inventory splits its lines by rules of its own; move the value to group_vars or host_vars")
	case m.Verbatim[site.File] != 0:
		return refuse("a task uses the file as it is, or with other delimiters; give that task a copy of its own")
	case site.Form == ansible.Condition && site.Template != nil:
		return refuse("the condition is a template, whose result Ansible may evaluate again; write it without braces")
	case site.Template == nil:
		return nil
	}
	if err := toexpr.CheckJinjaMarkup(site.Template); err != nil {
		return refuse(err.Error())
	}
	for _, name := range xref.BoundIn(site) {
		if _, taken := scoped.ScopeNamed(name); taken {
			return &Refusal{"a variable has the name of a scope; rename it", name}
		}
	}
	return nil
}

// translate gives a tag its trees, unless they could not be compiled back.
func (m *migration) translate(t *tag) *Refusal {
	switch {
	case t.FiltersBlock():
		return refuse("the filters of a block have no form in expr")
	case t.site.Form == ansible.KeyValue && strings.Contains(t.In(t.site.Text), `\`):
		return refuse("Ansible decodes backslashes in key=value arguments; write the arguments as a mapping")
	}
	for _, read := range t.reads {
		if _, taken := scoped.ScopeNamed(read.Name); taken && !read.Fixed {
			return &Refusal{"a variable has the name of a scope; rename it", read.Name}
		}
		if read.StandIns != nil {
			return &Refusal{
				fmt.Sprintf("its variable may get any of more than %d loaded templates; give each role its own names",
					vars.ListedTemplates),
				read.Site.Variable,
			}
		}
		if m.UnknownScope(read.Read) {
			return &Refusal{"nothing defines the name, which would be taken for a misspelt scope", read.Name}
		}
	}
	t.trees = nil
	for _, root := range t.Exprs {
		if slices.ContainsFunc(
			ast.All[*ast.String](root),
			func(literal *ast.String) bool { return len(m.Embedded(literal)) > 0 },
		) {
			return refuse("a string in it holds a tag, which Ansible may evaluate too; join the parts with ~")
		}
		translated, err := t.original().Translate(root)
		if err != nil {
			return refuse(err.Error())
		}
		if refusal := m.refuseWayBack(t, root, translated); refusal != nil {
			return refusal
		}
		if m.WithoutLayout && t.site.Form == ansible.Condition { // brackets around it were only there for YAML
			translated = ast.Unparen(translated)
		}
		t.trees = append(t.trees, translated)
	}
	t.changed = true
	return nil
}

// reportStrays lists the files that are only text, and the .j2 files that nothing is seen to render.
func (m *migration) reportStrays() {
	if !m.Expressions {
		return
	}
	report := func(f *varfile.File, cause string) {
		if m.editable(f) && ansible.Templated(f.Text) {
			m.note(f, &yaml.Node{Line: 1, Column: 1}, "template", filepath.Base(f.Abs), "", refuse(cause))
		}
	}
	for f, use := range m.Verbatim {
		if use == plan.OnlyText && m.Project.Kind(f) != 0 {
			report(f, "the file is used as it is, or with other delimiters, so its braces are text")
		}
	}
	for _, path := range m.Project.Paths {
		if filepath.Ext(path) == ".j2" && !m.Project.Knows(path) {
			report(m.Project.Loader.Load(path), "no task is seen to render this file, so it may be another tool's")
		}
	}
}
