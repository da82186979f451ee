package rules

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// CheckSyntax is Ansible's part of the syntax rule.
func (p *ansibleProject) CheckSyntax(pass *check.Pass) {
	pass.Go(func(pass *check.Pass) {
		checkFiles(pass, p)
		checkSites(pass, p)
	})
}

func checkFiles(p *check.Pass, project *ansibleProject) {
	for _, f := range project.wantedFiles {
		kind := project.Kind(f)
		if kind == ansible.TemplateFile || kind == ansible.InventoryFile || f.Vaulted() || f.Err != nil {
			continue
		}
		switch parsed, err := f.YAML(); {
		case err != nil:
			placed := source.Placed(err)
			p.Report(check.Diagnostic{Place: check.AtError(f, placed), Message: placed.Message})
		case len(parsed.Documents) > 1:
			p.Report(check.Diagnostic{
				Place:   check.OnLine(f, parsed.Documents[1].Line, ""),
				Message: "Ansible rejects a file with a second YAML document",
				Advice:  "remove the --- before it",
			})
		case strings.Contains(f.Text, "{{") && f.Root() != nil:
			findUnquotedTags(p, f, f.Root())
		}
	}
	for _, problem := range project.Problems() {
		f := project.Loader.Load(problem.Path)
		if problem.Line > 0 && (project.Kind(f) == ansible.InventoryFile || filepath.Base(f.Abs) == "ansible.cfg") {
			p.Report(check.Diagnostic{Place: check.AtError(f, &problem), Message: problem.Message})
		}
	}
}

func findUnquotedTags(p *check.Pass, f *varfile.File, n *yaml.Node) {
	if n.Kind == yaml.MappingNode && n.Style&yaml.FlowStyle != 0 && len(n.Content) > 0 &&
		n.Content[0].Kind == yaml.MappingNode {
		p.Report(check.Diagnostic{
			Place:   check.AtNode(f, n),
			Message: "YAML reads a value that starts with {{ as a mapping, which Ansible rejects",
			Advice:  "put the value in quotes",
		})
		return
	}
	for _, child := range n.Content {
		findUnquotedTags(p, f, child)
	}
}

func checkSites(p *check.Pass, project *ansibleProject) {
	var macros []string
	isMacro := func(name string) bool {
		if macros == nil {
			macros = []string{"caller", "loop", "super"}
			for _, site := range project.sites {
				macros = append(macros, xref.BoundIn(site.Site)...)
			}
		}
		return slices.Contains(macros, name)
	}
	for _, site := range project.wantedSites {
		if site.Err != nil {
			p.Report(check.Rejected(site.Snippet, "Ansible", site.Err))
		}
		if site.OnlyNames() && !site.HasExpr() {
			continue
		}
		for e := range site.expressions {
			if e.Dialect == check.Jinja {
				findTestsAsFilters(p, project, e)
			} else if _, err := tojinja.Convert(e.Root, isMacro); err != nil && !strings.Contains(e.Value, "??") {
				refused, _ := errors.AsType[*tojinja.Error](err)
				p.Report(check.Diagnostic{Place: e.At(refused.At), Message: "compile rejects this: " + refused.Reason})
			}
		}
	}
}

func findTestsAsFilters(p *check.Pass, project *ansibleProject, e check.Expression) {
	if !strings.Contains(e.Root.Range().In(e.Value), "|") {
		return
	}
	for _, filter := range ast.All[*ast.Filter](e.Root) {
		_, isTest := jinjanames.Test(filter.Name)
		_, isFilter := jinjanames.Filter(filter.Name)
		if isTest && !isFilter && !project.hasPluginWith("filter", filter.Name) {
			p.Report(check.Diagnostic{
				Place:   e.At(filter.Span),
				Message: fmt.Sprintf("%s is a test, and since 2.9 Ansible fails on it as a filter", filter.Name),
				Advice:  "write is " + filter.Name,
				Fix:     e.Edit(filterAsTest(e, filter)...).With(check.Repairs),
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
