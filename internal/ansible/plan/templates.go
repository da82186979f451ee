package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// findTemplates notes the files that a task renders as its job.
func (b *builder) findTemplates(step *Step) {
	task := step.Task
	kind, over := task.Loop()
	var names []string
	switch module := ansible.LastPart(task.Module); {
	case rendersSrc(module):
		names = append(names, source.Text(task.Arg("src")))
	case module == "k8s" && task.Arg("template") != nil:
		for _, name := range ansible.Listed(task.Arg("template")) {
			names = append(names, source.Text(name)+source.Text(source.Get(name, "path")))
		}
	case kind == "template":
		for _, name := range ansible.Listed(over) {
			names = append(names, name.Value)
		}
	}
	for _, name := range names {
		search := step.Search()
		for _, f := range step.templates(search, b.Project.Pattern(search, name)) {
			step.Renders = append(step.Renders, f)
			b.Project.Use(f, ansible.TemplateFile)
		}
	}
}

// templates returns the files that a pattern may stand for.
func (s *Step) templates(search ansible.Search, pattern string) []*varfile.File {
	project := s.Play.Run.Project
	if pattern == "" {
		return nil
	}
	found := project.Candidates(search, "templates", s.Task, pattern)
	if strings.Contains(pattern, ansible.Wildcard) {
		// A computed part may hold folders, and may come from anywhere.
		if strings.HasPrefix(pattern, ansible.Wildcard) && len(found) == 0 {
			found = project.Below(filepath.Join(search.Dirs[0], "templates"))
		}
		found = slices.DeleteFunc(found, func(f *varfile.File) bool {
			return project.Kind(f) != ansible.TemplateFile && (project.Kind(f) != 0 || filepath.Ext(f.Abs) != ".j2")
		})
	}
	return found
}

// TemplatesOf returns the files that a site renders with a lookup, includes or imports, when it is evaluated at the
// step.
// It is for the caller to note them as templates.
func (s *Step) TemplatesOf(site *ansible.Site) []*varfile.File {
	var found []*varfile.File
	for _, name := range RenderedNames(site) {
		search := s.Search()
		pattern := search.PatternOf(name)
		search.Dirs = []string{filepath.Dir(site.File.Abs)}
		if beside := s.Play.Run.Project.Find(search, "", pattern); beside != nil && site.Form == ansible.WholeFile {
			pattern = beside.Abs
		}
		found = append(found, s.templates(s.Search(), pattern)...)
	}
	return found
}

// RenderedNames returns the expressions by which a site names other templates.
func RenderedNames(site *ansible.Site) []ast.Node {
	mayLookUp := site.MayLookUp() && site.Mentions("template")
	if !site.HasStatement() && !mayLookUp {
		return nil
	}
	var names []ast.Node
	for _, tag := range site.Tags() {
		if NamesTemplate(tag.Keyword) {
			if list, ok := tag.Exprs[0].(*ast.List); ok {
				names = append(names, list.Items...)
			} else {
				names = append(names, tag.Exprs[0])
			}
		}
		for _, root := range tag.Exprs {
			if !mayLookUp || !strings.Contains(root.Range().In(site.Text), "template") {
				continue
			}
			for _, call := range ast.All[*ast.Call](root) {
				if callee, args := tree.Called(call); jinjanames.IsLookup(callee) && len(args) > 1 {
					if plugin, _ := tree.Text(args[0]); jinjanames.Short(plugin) == "template" {
						names = append(names, args[1])
					}
				}
			}
		}
	}
	return names
}

// NamesTemplate reports whether the statement of a keyword starts with the name of another template.
func NamesTemplate(keyword string) bool {
	return keyword == "include" || keyword == "import" || keyword == "from" || keyword == "extends"
}
