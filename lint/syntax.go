package lint

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

var syntaxRule = Rule{
	Name: "syntax", Severity: Error, Summary: "A file or expression that its engine would reject",
	Doc: doc(`
Covers YAML, INI inventories, ´ansible.cfg´, Jinja, expr, govaluate and pongo2. It also finds a value that starts with ´{{´ and has no
quotes, a test that is used as a filter, and in scoped source a function that ´compile´ does not know.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug:
        msg: "{{ ports[{{ name }}] }}"
`,
	run: func(p *pass) {
		p.found = append(p.found, p.malformed...)
		for _, w := range p.workflows {
			if w.conditionErr != nil && !w.hasBadTag && unquotedHash.FindStringIndex(w.withoutTags()) == nil &&
				!w.mayParseWhenFilled() {
				p.report(rejected(w.text, "govaluate", w.conditionErr))
			}
		}
		for _, project := range p.projects {
			checkFiles(p, project)
			checkSites(p, project)
		}
	},
}

// mayParseWhenFilled reports whether a value may supply what a condition lacks, or a tag be a part of a word.
func (w *workflowSite) mayParseWhenFilled() bool {
	for _, special := range append([]workflowTag{{}}, w.tags...) {
		for _, filler := range []string{"a", "1", "==", "&& a"} {
			var edits []source.Edit
			for _, tag := range w.tags {
				value := "a"
				if shown := w.shown(tag.Tag); len(shown) > 0 {
					value = shown[0]
				} else if tag == special || special.Tag == nil && len(filler) == 1 {
					value = filler
				}
				edits = append(edits, replace(tag.Tag, value))
			}
			filled, _ := source.Apply(w.value, edits) // tags do not overlap
			if _, err := legacy.ParseCondition(filled); err == nil {
				return true
			}
		}
	}
	return false
}

func checkFiles(p *pass, project *ansibleProject) {
	for _, f := range project.files {
		if kind := project.Kind(
			f,
		); kind == ansible.TemplateFile || kind == ansible.InventoryFile || f.Vaulted() ||
			f.Err != nil {
			continue
		}
		switch parsed, err := f.YAML(); {
		case err != nil:
			placed := source.Placed(err)
			p.report(diagnostic{place: atError(f, placed), message: placed.Message})
		case len(parsed.Documents) > 1:
			p.report(diagnostic{
				place: onLine(
					f,
					parsed.Documents[1].Line,
					"",
				),
				message: "Ansible rejects a file with a second YAML document",
				advice:  "remove the --- before it",
			})
		case strings.Contains(f.Text, "{{") && f.Root() != nil:
			findUnquotedTags(p, f, f.Root())
		}
	}
	for _, problem := range project.Problems() {
		if f := project.Loader.Load(
			problem.Path,
		); problem.Line > 0 &&
			(project.Kind(f) == ansible.InventoryFile || filepath.Base(f.Abs) == "ansible.cfg") {
			p.report(diagnostic{place: atError(f, &problem), message: problem.Message})
		}
	}
}

func findUnquotedTags(p *pass, f *varfile.File, n *yaml.Node) {
	if n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) > 0 &&
		n.Content[0].Kind == yaml.MappingNode {
		p.report(
			diagnostic{
				place:   atNode(f, n),
				message: "YAML reads a value that starts with {{ as a mapping, which Ansible rejects",
				advice:  "put the value in quotes",
			},
		)
		return
	}
	for _, child := range n.Content {
		findUnquotedTags(p, f, child)
	}
}

func checkSites(p *pass, project *ansibleProject) {
	var macros []string
	isMacro := func(name string) bool {
		if macros == nil {
			macros = []string{"caller", "loop", "super"}
			for _, site := range project.sites {
				macros = append(macros, reach.BoundIn(site.Site)...)
			}
		}
		return slices.Contains(macros, name)
	}
	for _, site := range project.sites {
		if site.Err != nil {
			p.report(rejected(site.text, "Ansible", site.Err))
		}
		for _, e := range site.expressions {
			if e.dialect == inJinja {
				findTestsAsFilters(p, project, e)
			} else if _, err := tojinja.Convert(e.root, isMacro); err != nil && !strings.Contains(e.value, "??") {
				refused, _ := errors.AsType[*tojinja.Error](err)
				p.report(diagnostic{place: e.at(refused.At), message: "compile rejects this: " + refused.Reason})
			}
		}
	}
}

func findTestsAsFilters(p *pass, project *ansibleProject, e expression) {
	if !strings.Contains(e.value, "|") {
		return
	}
	for _, filter := range ast.All[*ast.Filter](e.root) {
		_, isTest := jinjanames.Test(filter.Name)
		if _, isFilter := jinjanames.Filter(
			filter.Name,
		); isTest && !isFilter &&
			!project.hasPluginWith("filter", filter.Name) {
			p.report(diagnostic{
				place: e.at(
					filter.Span,
				),
				message: fmt.Sprintf("%s is a test, and since 2.9 Ansible fails on it as a filter", filter.Name),
				advice:  "write is " + filter.Name,
			})
		}
	}
}

// hasPluginWith reports whether a plugin of the project, in a folder whose name starts so, has a word in quotes.
func (p *ansibleProject) hasPluginWith(folder, word string) bool {
	return slices.ContainsFunc(p.Paths, func(path string) bool {
		if filepath.Ext(path) != ".py" || !strings.HasPrefix(filepath.Base(filepath.Dir(path)), folder) {
			return false
		}
		text := p.Loader.Load(path).Text
		return strings.Contains(text, `"`+word+`"`) || strings.Contains(text, "'"+word+"'")
	})
}
