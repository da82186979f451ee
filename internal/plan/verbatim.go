package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var delimiterOptions = []string{"variable_start_string", "block_start_string", "comment_start_string"}

// Verbatim finds the files in which a task takes {{ }} for plain text: it copies them, reads them, or renders them with other delimiters.
func Verbatim(steps map[*ansible.Task][]*Step) map[*varfile.File]bool {
	verbatim := map[*varfile.File]bool{}
	for task, met := range steps {
		project := met[0].Play.Run.Project
		var found []*varfile.File
		if task.Arg(delimiterOptions...) != nil {
			found = append(found, met[0].Renders...)
		}
		if slices.Contains([]string{"copy", "win_copy", "script", "assemble"}, task.Module) && !ansible.IsTrue(task.Arg("remote_src")) {
			search := met[0].Search()
			found = append(found, copied(project, search, project.Pattern(search, source.Text(task.Arg("src"))))...)
		}
		if task.Module != ansible.BlockModule {
			source.EachScalar(task.Node, func(n *yaml.Node) { found = append(found, readByLookup(met[0], n)...) })
		}
		for _, f := range found {
			verbatim[f] = true
		}
	}
	return verbatim
}

func copied(project *ansible.Project, search ansible.Search, name string) []*varfile.File {
	if strings.Trim(name, "*/") == "" || strings.HasPrefix(filepath.Base(name), ansible.Wildcard) && !strings.Contains(name, "templates") {
		return nil
	}
	if dir := project.FindDir(search, "files", name); dir != "" {
		return project.Below(dir)
	}
	return project.Matching(search, "files", name)
}

func readByLookup(step *Step, n *yaml.Node) []*varfile.File {
	if !strings.Contains(n.Value, "(") || !ansible.Templated(n.Value) || !strings.Contains(n.Value, "file") && !strings.Contains(n.Value, "_start_string") {
		return nil
	}
	project, search := step.Play.Run.Project, step.Search()
	template, err := project.Template(n.Value)
	if err != nil {
		return nil
	}
	var files []*varfile.File
	for _, call := range ast.All[*ast.Call](template) {
		_, args := tree.Called(call)
		if len(args) < 2 {
			continue
		}
		switch plugin, _ := tree.Text(args[0]); ansible.ShortModule(plugin) {
		case "file":
			files = append(files, copied(project, search, search.PatternOf(args[1]))...)
		case "template":
			if strings.Contains(call.In(n.Value), "_start_string") {
				files = append(files, project.Matching(search, "templates", search.PatternOf(args[1]))...)
			}
		}
	}
	return files
}
