package rules

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var hieraLegacyFact = &check.Rule{
	Name:     "hiera-legacy-fact",
	Severity: check.Warning,
	Summary:  "A legacy fact in a hierarchy or in data, which Puppet 8 no longer sends",
	Doc: check.Doc(`
Without the fact, a level is skipped or names another file, and a value has a gap or fails. The fix writes the structured fact, and
keeps the result on every node that sends both.

There is no fix where the two can differ, as ´memorysize_mb´ and the ´lsb´ facts do. A name without ´::´ or ´facts.´ can also be a
variable of the calling class: it has no fix if a manifest binds that name, or while a module of the Puppetfile is not installed.
A name that the environment's own manifests bind is a note.

Nor is there a fix where the site or a module on its module path defines the legacy fact, which is then a note, or the structured one.
The rule reads ´lib/facter´, every ´facts.d´, and the manifests that write to one.`),
	Example: `-- hiera.yaml --
version: 5
hierarchy:
  - {name: family, path: "os/%{::osfamily}.yaml"}
  - {name: common, path: common.yaml}
-- data/os/RedHat.yaml --
apache::package: httpd
-- data/common.yaml --
apache::package: apache2
`,
	Harm: check.Doc(`
Once its agent is Puppet 8, a Red Hat node no longer reads ´os/RedHat.yaml´, and is told to install ´apache2´ in place of ´httpd´.`),
	Run: check.On(func(p *check.Pass, project *hierarchy) {
		c := legacyCheck{p, sync.OnceValue(func() *bindings { return bindingsAround(p.Session, project) })}
		for _, config := range project.Configs {
			if p.Owned(config) {
				c.checkConfig(config)
			}
		}
		eachHieraText(p.Session, project, func(t check.Snippet) {
			c.checkText(t, "", "this text has a gap or the lookup fails")
		})
	}),
}

type legacyCheck struct {
	*check.Pass
	bindings func() *bindings
}

// bindings holds the names that a project's manifests bind: anywhere, and in the environment's own manifests.
type bindings struct {
	anywhere, site map[string]bool
	// partial is set if some manifests could not be read.
	partial bool
	facts   customFacts
}

// bindingsAround covers the outer projects too, since a hierarchy among test fixtures serves their manifests.
func bindingsAround(s *check.Session, project *hierarchy) *bindings {
	b := &bindings{anywhere: map[string]bool{}, site: map[string]bool{}}
	for _, outer := range project.index.around(project.Dirs()[0]) {
		if ansible.Inside(project.Dirs()[0], outer.Dirs()[0]) {
			b.read(s.Loader, outer)
		}
	}
	return b
}

// read also reads what git ignores, since installed modules call lookups too.
func (b *bindings) read(loader *varfile.Loader, project *hierarchy) {
	b.partial = b.partial || project.Incomplete()
	for i, dir := range project.Dirs() {
		pattern := "manifests/**/*.pp"
		if i > 0 {
			pattern = "*/{manifests,functions}/**/*.pp"
		}
		err := doublestar.GlobWalk(loader.Files.Sub(dir), pattern, func(path string, _ fs.DirEntry) error {
			f := loader.Load(filepath.Join(dir, path))
			b.facts.addManifest(f)
			manifest, err := puppet.Read(f.File)
			if err != nil || f.Err != nil {
				b.partial = true
				return nil
			}
			for name := range manifest.Binds {
				b.anywhere[name] = true
				b.site[name] = b.site[name] || i == 0 && !project.IsModule()
			}
			return nil
		}, doublestar.WithFilesOnly())
		factsErr := b.facts.readDir(loader, dir, i > 0)
		b.partial = b.partial || err != nil || factsErr != nil
	}
}

const skippedLevel = "this level is skipped or names another file"

func (c legacyCheck) checkConfig(f *varfile.File) {
	root := f.Root()
	levels := slices.Concat(
		source.Items(source.Get(root, "hierarchy")),
		source.Items(source.Get(root, "default_hierarchy")),
	)
	for _, level := range append(levels, source.Get(root, "defaults")) {
		local := ""
		if mapped := source.Items(source.Get(level, "mapped_paths")); len(mapped) > 1 {
			t := check.Snippet{File: f, Scalar: mapped[0], Value: mapped[0].Value}
			c.checkTag(t, hiera.Tag{End: len(t.Value), Name: t.Value}, skippedLevel)
			local = mapped[1].Value
		}
		for key, value := range source.Pairs(level) {
			for _, scalar := range source.Scalars(value) {
				if key.Value != "name" {
					c.checkText(check.Snippet{File: f, Scalar: scalar, Value: scalar.Value}, local, skippedLevel)
				}
			}
		}
	}
}

func (c legacyCheck) checkText(t check.Snippet, local, consequence string) {
	for _, tag := range hiera.Tags(t.Value) {
		if (tag.Function == "" || tag.Function == "scope") && tag.Name != local {
			c.checkTag(t, tag, consequence)
		}
	}
}

func atTag(t check.Snippet, tag hiera.Tag) check.Place {
	return t.At(ast.Span{Start: tag.Start, End: tag.End})
}

func (c legacyCheck) checkTag(t check.Snippet, tag hiera.Tag, consequence string) {
	fact := strings.Trim(hiera.FactName(tag.Name), `'"`)
	successor, exact := hiera.Successor(fact)
	if successor == "" {
		return
	}
	d := check.Diagnostic{
		Place:  atTag(t, tag),
		Advice: "write facts." + successor,
		Message: fmt.Sprintf(
			"%s is a legacy fact, which Puppet 8 does not send by default; without it %s",
			fact,
			consequence,
		),
	}
	root, _, _ := strings.Cut(successor, ".")
	own := c.bindings().facts.definedIn(fact)
	replaced := c.bindings().facts.definedIn(root)
	switch bare := hiera.FactName(tag.Name) == tag.Name; {
	case own != nil:
		d.Minor = true
		d.Advice = fmt.Sprintf(
			"the site may define %s itself, and that fact stays; if Facter's own is meant, %s",
			fact,
			d.Advice,
		)
		d.Related = customFactIn(own, fact)
	case bare && c.bindings().anywhere[fact], tag.Name == "::"+fact && c.bindings().site[fact]:
		d.Minor = c.bindings().site[fact]
		d.Advice = fmt.Sprintf("a manifest binds $%s too; if the fact is meant, %s", fact, d.Advice)
	case !exact:
		d.Advice = fmt.Sprintf("facts.%s replaces it, though not with the same value on every system", successor)
	case replaced != nil:
		d.Advice += fmt.Sprintf(", if the site's own fact %s has the same value there", root)
		d.Related = customFactIn(replaced, root)
	case bare && c.bindings().partial:
		d.Advice += fmt.Sprintf(", unless this means a variable $%s of a module that could not be read", fact)
	default:
		d.Fix = t.Edit(source.Edit{Start: tag.NameStart, End: tag.NameStart + len(tag.Name), Text: "facts." + successor})
	}
	c.Report(d)
}

// customFactIn marks the first line of a file that names a fact, or else the first of all.
func customFactIn(f *varfile.File, fact string) []check.Related {
	line, _ := f.Position(max(0, strings.Index(f.Text, fact)))
	return []check.Related{check.OnLine(f, line, fact).Labeled("a custom fact may be defined here")}
}
