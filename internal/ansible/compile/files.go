package compile

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Files compiles a project in memory. It returns the files that change or are added, by their absolute paths, also if
// there are errors.
func Files(project *ansible.Project) (map[string]*varfile.File, []*source.Error) {
	compiled := Project(project)
	files := make(map[string]*varfile.File, len(compiled.texts))
	for path, text := range compiled.texts {
		files[path] = compiled.edited[path]
		if files[path] == nil {
			files[path] = varfile.NewFile(source.New(project.Loader.Show(path), text), path)
		}
	}
	return files, compiled.Errors
}
