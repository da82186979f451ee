package plan

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const templatesFolder = "templates"

// A pattern is a file's name with these in it, which no real name has.
const (
	// computed is a part that cannot be told. A file that fits it is possible, and one that fits the others is certain.
	computed = "\x00"
	// anyName and anyLetter are a glob's * and ?, and anyPath is all that is below a folder.
	anyName   = "\x01"
	anyLetter = "\x02"
	anyPath   = "\x03"

	wildcards = computed + anyName + anyLetter + anyPath
)

var (
	letterClass   = lazy.Regexp(`\[[^\]/]+\]`)
	globWildcards = strings.NewReplacer("*", anyName, "?", anyLetter)
)

func globPattern(glob string) string {
	return globWildcards.Replace(letterClass().ReplaceAllString(glob, anyLetter))
}

// words splits command lines into what may be the names of files.
func words(lines []value) []value {
	var found []value
	for _, line := range lines {
		for word := range strings.FieldsFuncSeq(line.text, endsWord) {
			found = append(found, value{text: globPattern(word)})
		}
	}
	return found
}

func endsWord(r rune) bool { return strings.ContainsRune(" \t\n'\"`=<>|&;()@,", r) }

func entersTemplates(pattern string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(pattern), "/"), templatesFolder)
}

// inTemplatesFolder keeps the paths that lead into a templates folder. The bare word is too common to be taken for one.
func inTemplatesFolder(names []value) []value {
	return slices.DeleteFunc(names, func(name value) bool {
		return name.text == templatesFolder || !entersTemplates(name.text)
	})
}

// files returns the files that a pattern stands for. folder is the one that Ansible tries first.
func (e *evaluator) files(folder, pattern string) map[*varfile.File]strength {
	if pattern == "" {
		return nil
	}
	if !strings.ContainsAny(pattern, wildcards) {
		return e.named(folder, pattern)
	}
	known := certain
	if strings.Contains(pattern, computed) {
		known = possible
	}
	found := map[*varfile.File]strength{}
	for _, place := range e.places(folder, pattern) {
		for _, f := range e.matching(place) {
			found[f] = known
		}
	}
	return found
}

func (e *evaluator) named(folder, name string) map[*varfile.File]strength {
	if f := e.project.Find(e.search(), folder, name); f != nil {
		return map[*varfile.File]strength{f: certain}
	}
	dir := e.project.FindDir(e.search(), folder, name)
	if folder == templatesFolder || dir == "" || !e.inProject(dir) {
		return nil
	}
	// What copies a whole role or project may well run it too.
	known := possible
	if entersTemplates(strings.TrimPrefix(dir, e.project.Root)) {
		known = certain
	}
	found := map[*varfile.File]strength{}
	for _, f := range e.project.Below(dir) {
		found[f] = known
	}
	return found
}

// inProject tells a folder of the project from one such as /tmp or /home on the target, which may hold the project
// here.
func (u *useFinder) inProject(dir string) bool {
	return ansible.Inside(u.project.Loader.Real(dir), u.project.Root)
}

// places makes a pattern absolute, in each way that Ansible may try.
func (e *evaluator) places(folder, pattern string) []string {
	if filepath.IsAbs(pattern) {
		return []string{filepath.Clean(pattern)}
	}
	// A computed start may be any folder, but leads to a template only if the rest says so.
	if rest, ok := strings.CutPrefix(pattern, computed); ok && entersTemplates(rest) {
		_, below, _ := strings.Cut(rest, templatesFolder)
		if e.step.Use == nil || !strings.HasPrefix(rest, "/"+templatesFolder) {
			return []string{
				filepath.Join(e.project.Root, templatesFolder+below),
				filepath.Join(e.project.Root, computed, templatesFolder+below),
			}
		}
		pattern = templatesFolder + below
	}
	var places []string
	for _, dir := range e.search().Dirs {
		key := patternInFolder{dir, folder, pattern}
		if e.joined[key] == nil {
			e.joined[key] = key.places()
		}
		places = append(places, e.joined[key]...)
	}
	return places
}

type patternInFolder struct{ dir, folder, pattern string }

func (p patternInFolder) places() []string {
	places := []string{filepath.Join(p.dir, p.folder, p.pattern)}
	if !strings.HasPrefix(p.pattern, computed) && !strings.HasPrefix(p.pattern, anyPath) {
		places = append(places, filepath.Join(p.dir, p.pattern))
	}
	return places
}

// matching returns the files that fit an absolute pattern, or lie in a folder that does.
func (u *useFinder) matching(pattern string) []*varfile.File {
	files, known := u.matches[pattern]
	if known {
		return files
	}
	first := strings.IndexAny(pattern, wildcards)
	if first < 0 && u.project.Loader.IsFile(pattern) {
		return []*varfile.File{u.project.Loader.Load(pattern)}
	}
	if first < 0 && u.inProject(pattern) {
		return u.project.Below(pattern)
	}
	if first < 0 {
		return nil
	}
	start := strings.LastIndexByte(pattern[:first], filepath.Separator) + 1
	dir := u.project.Loader.Real(pattern[:start])
	if paths := u.project.PathsBelow(dir); len(paths) > 0 && u.inProject(dir) {
		inTemplates := entersTemplates(strings.TrimPrefix(pattern, u.project.Root))
		fits, err := regexp.Compile(expressionOf(pattern[start:], inTemplates))
		for _, path := range paths {
			if err != nil || !fits.MatchString(path[len(dir)+1:]) {
				continue
			}
			f := u.project.Loader.Load(path)
			kind := u.project.Kind(f)
			if kind == 0 || kind == ansible.TemplateFile || !strings.Contains(pattern, computed) {
				files = append(files, f)
			}
		}
	}
	u.matches[pattern] = files
	return files
}

// expressionOf gives a pattern as a regular expression. Inside a templates folder, a computed part may hold folders.
func expressionOf(pattern string, inTemplates bool) string {
	anything := "[^/]*"
	below := ""
	if inTemplates && strings.Contains(pattern, computed) {
		anything = ".*"
		below = "(/.*)?"
	}
	spelt := strings.NewReplacer(computed, anything, anyName, "[^/]*", anyLetter, "[^/]", anyPath, ".*")
	return "^" + spelt.Replace(regexp.QuoteMeta(filepath.ToSlash(pattern))) + below + "$"
}
