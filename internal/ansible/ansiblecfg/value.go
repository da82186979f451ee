package ansiblecfg

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A value is the text of a setting, with where it is written.
type value struct {
	text string
	// name is the key in the file or, if file is nil, the environment variable.
	name string
	file *varfile.File
	// dir is where relative paths start, and workDir is what {{CWD}} stands for.
	dir, workDir string
	onMachine    bool
}

func (v value) fault(problem string) error {
	if v.file == nil {
		return &source.Error{Path: v.name, Message: "this variable " + problem}
	}
	at := 0
	if span := regexp.MustCompile(`(?im)^[ \t]*` + v.name).FindStringIndex(v.file.Text); span != nil {
		at = span[0]
	}
	return v.file.File.ErrorAt(at, v.name+" "+problem)
}

func unquote(text string) string {
	if len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1] {
		return text[1 : len(text)-1]
	}
	return text
}

// list keeps empty items, as Ansible does. As a pattern or an extension, one matches every name.
func (v value) list(separator string) []string {
	var items []string
	for item := range strings.SplitSeq(v.text, separator) {
		items = append(items, unquote(strings.TrimSpace(item)))
	}
	return items
}

// names is a list without its empty items.
func (v value) names(separator string) []string {
	return slices.DeleteFunc(v.list(separator), func(item string) bool { return item == "" })
}

func (v value) paths(separator string) []string {
	paths := v.names(separator)
	for i, path := range paths {
		paths[i] = v.path(path)
	}
	return paths
}

// portablePaths leaves out the paths that differ between machines, unless this machine is asked about.
func (v value) portablePaths(separator string) []string {
	paths := []string{}
	for _, path := range v.names(separator) {
		if v.onMachine || !filepath.IsAbs(path) && !strings.ContainsAny(path[:1], "~$") {
			paths = append(paths, v.path(path))
		}
	}
	return paths
}

func (v value) path(path string) string {
	path = strings.ReplaceAll(path, "{{CWD}}", v.workDir)
	path = os.Expand(path, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path+"/", "~/") {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(v.dir, path)
	}
	return filepath.Clean(path)
}

// flag takes any word that does not mean true for false, as Ansible does.
func (v value) flag() bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(strings.TrimSpace(v.text)))
}

// choice returns one of the choices, of which the first is the default.
func (v value) choice(choices ...string) (string, error) {
	if text := cmp.Or(unquote(v.text), choices[0]); slices.Contains(choices, text) {
		return text, nil
	}
	return choices[0], v.fault("must be one of: " + strings.Join(choices, ", "))
}
