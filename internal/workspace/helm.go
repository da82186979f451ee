package workspace

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// chartOf returns the folder of the chart that has a file among its templates, or "".
func chartOf(loader *varfile.Loader, path string) string {
	if filepath.IsAbs(path) && !strings.Contains(path, "templates") {
		return ""
	}
	for dir := filepath.Dir(loader.Abs(path)); strings.Contains(dir, "templates"); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && loader.IsFile(filepath.Join(filepath.Dir(dir), "Chart.yaml")) {
			return filepath.Dir(dir)
		}
	}
	return ""
}

func (in *Input) parseTemplate() {
	text := in.File.Text
	if !argo.Mentioned(text) && !argo.MentionsVariable(text) {
		return
	}
	template, err := helm.Parse(in.File.File)
	if in.Template = template; err != nil && argo.Resembles(text) {
		in.Err = err
		in.Malformed = true
	}
}

// Feeding returns the files of a template's chart whose text it is seen to render: values, named templates, and those
// that it names.
func (w *Workspace) Feeding(in *Input) []*varfile.File {
	var paths []string
	if strings.Contains(in.File.Text, "include") || strings.Contains(in.File.Text, "template ") {
		for _, other := range w.Inputs {
			if other != in && other.Chart == in.Chart && strings.HasPrefix(filepath.Base(other.Path), "_") {
				paths = append(paths, other.Path)
			}
		}
	}
	for _, name := range in.Template.Reads() {
		if path := filepath.Join(in.Chart, name); filepath.IsLocal(name) && w.Loader.IsFile(path) {
			paths = append(paths, path)
		}
	}
	var files []*varfile.File
	for _, path := range paths {
		files = append(files, w.Loader.Load(path))
	}
	return files
}
