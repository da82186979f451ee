package varfile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

const outlineStart = "# the outline of private tasks\n"

var plainName = lazy.Regexp(`^[A-Za-z_]\w*$`)

// outlineOf returns what stands for a private file of tasks, or "" if the file is none or sets nothing.
// It keeps the names that the tasks may set, and the files and roles that they load, so that a public value
// which they override is not taken for certain.
func outlineOf(files *vfs.FS, f *File) string {
	if filepath.Base(f.Dir()) == "meta" {
		return outlineOfMeta(files, f)
	}
	var loads []string
	names := map[string]bool{}
	includes := map[string]bool{}
	var visit func(tasks *yaml.Node)
	visit = func(tasks *yaml.Node) {
		for _, task := range source.Items(tasks) {
			for key, value := range source.Pairs(task) {
				switch key.Value[strings.LastIndex(key.Value, ".")+1:] {
				case "block", "rescue", "always":
					visit(value)
				case "register":
					names[value.Value] = true
					for name := range source.Pairs(value) {
						names[name.Value] = true
					}
				case "set_fact":
					for name := range source.Pairs(value) {
						names[name.Value] = true
					}
					for word := range strings.FieldsSeq(value.Value) {
						if name, _, assigns := strings.Cut(word, "="); assigns {
							names[name] = true
						}
					}
				case "include_vars":
					loads = append(loads, outlineOfLoad(files, f, value))
				case "include_role", "import_role":
					loads = append(loads, outlineOfCall(files, f, value, source.Get(task, "vars")))
				case "include_tasks", "import_tasks":
					includes[source.Text(value)+source.Text(source.Get(value, "file"))] = true
				}
			}
		}
	}
	visit(f.Root())
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if plainName().MatchString(name) && name != "cacheable" {
			fmt.Fprintf(&text, "- {set_fact: {%q: !vault ''}, when: now()}\n", name) // only a run can answer now()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(includes)) {
		if info, err := files.Stat(filepath.Join(f.Dir(), name)); err == nil && info.Mode().IsRegular() {
			text.WriteString("- {include_tasks: " + strconv.Quote(name) + ", when: now()}\n")
		}
	}
	text.WriteString(strings.Join(loads, ""))
	if text.Len() == 0 {
		return ""
	}
	return outlineStart + text.String()
}

// Hidden reports whether a [Screen] has kept the file's values back, be it withheld whole or given as an outline.
func (f *File) Hidden() bool {
	return f.Withheld() || strings.HasPrefix(f.Text, outlineStart) && f.Private()
}
