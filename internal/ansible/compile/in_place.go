package compile

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Helper is what compile adds because stock Ansible has no other way to say what the source means.
type Helper struct {
	// Why has the place in the source that needs it.
	Why *source.Error
	// Path is the absolute path of the file that is added, if one is.
	Path string
	// From is the file whose values it holds, if any.
	From *varfile.File
}

func (c *compiler) noteHelper(f *varfile.File, at *yaml.Node, why string) {
	c.Helpers = append(c.Helpers, Helper{Why: f.ErrorAt(at, why)})
}

// Changed lists the files of the source whose compiled text differs, in the order of their paths.
func (c *Compiled) Changed() []*varfile.File {
	var files []*varfile.File
	for _, path := range slices.Sorted(maps.Keys(c.edited)) {
		if f := c.project.Loader.Load(path); f.Text != c.texts[path] {
			files = append(files, f)
		}
	}
	return files
}

// Text returns the compiled text of a file that changes or is added, by its absolute path.
func (c *Compiled) Text(path string) string { return c.texts[path] }
