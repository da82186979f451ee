package capture

import (
	"iter"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// forPeople matches documentation, licences, and the files of editors, linters and CI.
var forPeople = lazy.Regexp(`(?i)\.(md|rst|adoc|license)$|(^|/)(` +
	`(readme|license|licence|copying|changelog|changes|authors|notice|owners|codeowners|contributing)([.-][^/]*)?$|` +
	`(docs?|licenses|changelogs)/|Jenkinsfile$|\.[^/])`)

// foldersOf yields the folders above a name, from the nearest up to ".".
func foldersOf(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := path.Dir(name); yield(dir) && dir != "." && dir != "/"; dir = path.Dir(dir) {
		}
	}
}

// nearestOf returns the rest of a name below the nearest of some folders.
func nearestOf(name string, folders map[string]bool) (rest string, ok bool) {
	for dir := range foldersOf(name) {
		if folders[dir] {
			return strings.TrimPrefix(name, dir+"/"), true
		}
	}
	return "", false
}

// mentions holds the words of some files that look like paths, without what is computed or climbs at their start.
type mentions map[string]bool

var (
	pathWord  = lazy.Regexp(`[\w@+~./-]*[./][\w@+~./-]*`)
	pathStart = lazy.Regexp(`^(\.{0,2}/)+`)
)

func (m mentions) addText(text string) {
	if !strings.ContainsAny(text, "./") {
		return
	}
	for _, word := range pathWord().FindAllString(text, -1) {
		m[strings.TrimSuffix(pathStart().ReplaceAllString(word, ""), "/")] = true
	}
}

func (m mentions) addValues(f *varfile.File) {
	if root := f.Root(); root != nil {
		source.EachScalar(root, func(n *yaml.Node) { m.addText(n.Value) })
	}
}

// holds reports whether a word is the end of a file's name, or of its folder's.
func (m mentions) holds(name string) bool {
	return slices.ContainsFunc([]string{name, path.Dir(name)}, func(rest string) bool {
		for more := true; more; _, rest, more = strings.Cut(rest, "/") {
			if m[rest] && rest != "." {
				return true
			}
		}
		return false
	})
}
