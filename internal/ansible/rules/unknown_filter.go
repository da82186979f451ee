package rules

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

var unknownFilter = &check.Rule{
	Name:     "unknown-filter",
	Severity: check.Error,
	Summary:  "A filter or test that neither ansible-core nor the project has",
	Doc: check.Doc(`
Gives the nearest known name, and also checks the names that are passed to ´map´, ´select´, ´selectattr´ and their kin.

It passes over a collection's name, a short name that ansible-core redirects, such as ´json_query´ or ´ipaddr´, and any word of the
project's own plugins. It reports nothing where plugins may come from elsewhere: a role that is called and absent, a plugin path that
leaves the project, or ´jinja2_extensions´.`),
	Example: `-- site.yml --
- hosts: all
  vars: {old_releases: [v1, v2]}
  tasks:
    - debug: {msg: "{{ old_releases | lenght }} releases to remove"}
      when: disk_is_full | default(false)
`,
	Harm: check.Doc(`
´--syntax-check´ passes, and so does every run that skips the task. The first run with a full disk fails there.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		filters := newPluginKind(project, "filter", jinjanames.Filters)
		tests := newPluginKind(project, "test", jinjanames.Tests)
		for _, site := range project.compoundSites {
			visit := func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.Test:
					checkTestName(p, site, tests, n.Name, n.Span)
				case *ast.Filter:
					// The syntax rule reports a test that is written as a filter.
					if _, isTest := jinjanames.Test(n.Name); !isTest {
						checkFilterName(p, site, filters, n.Name, n.Span)
					}
					checkPassedName(p, site, filters, tests, n)
				}
				return true
			}
			for e := range site.expressions {
				if e.Dialect == check.Jinja {
					ast.Walk(e.Root, visit)
				}
			}
		}
	}),
}

// checkPassedName checks the filter or test that another filter applies to each item.
func checkPassedName(p *check.Pass, site *ansibleSite, filters, tests *pluginKind, n *ast.Filter) {
	at := 0
	checkName := checkTestName
	kind := tests
	switch jinjanames.Short(n.Name) {
	case "map":
		checkName = checkFilterName
		kind = filters
	case "selectattr", "rejectattr":
		at = 1
	case "select", "reject":
	default:
		return
	}
	if at < len(n.Args) {
		if name, written := tree.Text(n.Args[at]); written && !ansible.Templated(name) {
			checkName(p, site, kind, name, n.Args[at].Range())
		}
	}
}

func checkFilterName(p *check.Pass, site *ansibleSite, filters *pluginKind, name string, at ast.Span) {
	if _, known := jinjanames.Filter(name); !known && !jinjanames.IsRedirectedFilter(name) {
		_, isTest := jinjanames.Test(name)
		filters.report(p, site, name, at, isTest)
	}
}

func checkTestName(p *check.Pass, site *ansibleSite, tests *pluginKind, name string, at ast.Span) {
	if _, known := jinjanames.Test(name); !known {
		_, isFilter := jinjanames.Filter(name)
		tests.report(p, site, name, at, isFilter)
	}
}

// A pluginKind is filters or tests, with the project's own.
type pluginKind struct {
	name    string
	builtIn func() []string
	// own gives the source of the project's plugins, and whether there can be no others.
	own func() (text string, complete bool)
}

func newPluginKind(project *ansibleProject, name string, builtIn func() []string) *pluginKind {
	own := func() (string, bool) { return project.pluginSource(name), !project.mayHaveUnseenPlugins(name) }
	return &pluginKind{name: name, builtIn: builtIn, own: sync.OnceValues(own)}
}

func (k *pluginKind) report(p *check.Pass, site *ansibleSite, name string, at ast.Span, isOtherKind bool) {
	short := jinjanames.Short(name)
	// A template that no task is seen to render may be another program's.
	isForeign := site.Form == ansible.WholeFile && !site.project.Rendered(site.Site.File)
	if strings.Contains(short, ".") || isForeign || site.Mentions("is "+k.name) {
		return
	}
	if text, complete := k.own(); !complete || regexp.MustCompile(`\b`+regexp.QuoteMeta(short)+`\b`).MatchString(text) {
		return
	}
	if offset := strings.LastIndex(at.In(site.Value), name); offset >= 0 {
		at = ast.Span{Start: at.Start + offset, End: at.Start + offset + len(name)}
	}
	d := check.Diagnostic{
		Place:   site.At(at),
		Message: fmt.Sprintf("there is no %s %s, so this fails when it is evaluated", k.name, name),
		Advice:  "correct the name, or give it with its collection",
	}
	switch near, found := nearest.Name(short, k.builtIn()); {
	case isOtherKind && k.name == "test":
		d.Message += "; there is a filter of that name"
	case isOtherKind:
		d.Message += "; there is a test of that name"
	case found:
		d.Message += "; did you mean " + near + "?"
	}
	p.Report(d)
}

// pluginSource joins the project's Python files that provide filters, or those that provide tests.
func (p *ansibleProject) pluginSource(kind string) string {
	class := strings.ToUpper(kind[:1]) + kind[1:] + "Module"
	var texts []string
	for _, path := range p.Paths {
		if filepath.Ext(path) != ".py" {
			continue
		}
		folder := filepath.Base(filepath.Dir(path))
		if text := p.Loader.Load(path).Text; folder == kind+"_plugins" || strings.Contains(text, class) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// mayHaveUnseenPlugins reports whether a run may load filters, or tests, from files that are not the project's.
func (p *ansibleProject) mayHaveUnseenPlugins(kind string) bool {
	isUnseen := func(dir string) bool { return p.Loader.IsDir(dir) && len(p.PathsBelow(dir)) == 0 }
	folder := kind + "_plugins"
	for _, role := range p.Roles() {
		if isUnseen(filepath.Join(role.Dir, folder)) {
			return true
		}
	}
	for _, book := range p.Playbooks {
		if isUnseen(filepath.Join(book.Dir, folder)) {
			return true
		}
	}
	for task, steps := range p.Steps {
		if task.CallsRole() && len(steps) > 0 && steps[0].Unread != "" {
			return true
		}
	}
	return slices.ContainsFunc(p.settingLines(), func(s settingLine) bool {
		leavesProject := func(dir string) bool {
			dir = strings.TrimSpace(dir)
			return !filepath.IsLocal(dir) || len(p.PathsBelow(filepath.Join(filepath.Dir(s.file.Abs), dir))) == 0
		}
		return s.key == "jinja2_extensions" ||
			s.key == folder && slices.ContainsFunc(strings.Split(s.value, ":"), leavesProject)
	})
}
