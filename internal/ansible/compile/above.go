package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An escape is a path that leads above the project, and so depends on where the tree lies.
type escape struct {
	at *source.Error
	// path is relative to the project.
	path string
}

var (
	// fileLookups take the names of files. Others, such as url, may hold two dots for another reason.
	fileLookups = strings.Fields(
		`file fileglob first_found template password ini csvfile unvault filetree pipe lines vars_file`,
	)
	// searchingModules look on the controller for the file that they are given.
	searchingModules = strings.Fields(`copy template unarchive script synchronize assemble patch win_copy win_template
		include_vars include_tasks import_tasks include`)
	// searchedFolders are the folders of a role or a playbook in which Ansible looks for a file.
	searchedFolders = []string{"", "/files", "/templates", "/vars", "/tasks", "/roles"}
	configComment   = lazy.Regexp(`^\s*[#;].*|\s;.*`)
)

type escapeSearch struct {
	*pathFinder
	found []escape
}

func (p *pathFinder) escapes(anchors []anchor, uses []use) []escape {
	s := &escapeSearch{pathFinder: p}
	for _, a := range anchors {
		s.inAnchor(a)
	}
	for _, u := range uses {
		if u.relative {
			s.add(u.task.File.ErrorAt(u.task.ModuleKey, ""), u.path)
		}
	}
	for _, term := range p.lookupTerms("(") {
		if slices.Contains(fileLookups, term.plugin) {
			s.inTerm(term)
		}
	}
	for _, f := range p.Project.Files() {
		s.inFile(f)
	}
	for _, path := range p.Project.Paths {
		if filepath.Base(path) == "ansible.cfg" {
			s.inConfig(p.Project.Loader.Load(path))
		}
	}
	return s.found
}

// above returns the way from the project to a path, if that starts in the project and leaves it.
func (p *pathFinder) above(path string) (way string, leaves bool) {
	if !ansible.Inside(path, p.root) {
		return "", false
	}
	way = filepath.Clean("." + path[len(p.root):])
	return way, ansible.Inside(way, "..")
}

func (s *escapeSearch) add(at *source.Error, path string) {
	if way, leaves := s.above(path); leaves {
		s.found = append(s.found, escape{at, way})
	}
}

func (s *escapeSearch) inAnchor(a anchor) {
	paths := a.paths()
	// A file that no playbook is seen to reach is given the folders of all, of which only some can be meant.
	if !s.isReached(a.site.File) && slices.ContainsFunc(paths, s.existsInside) {
		return
	}
	for _, path := range paths {
		s.add(a.site.ErrorAt(a.node.Range().Start, ""), path)
	}
}

func (s *escapeSearch) inTerm(term lookupTerm) {
	at := term.site.ErrorAt(term.node.Range().Start, "")
	paths := s.pathsOfTerm(term)
	s.inNames(term.site.File, at, paths, term.plugin)
	// A path may start at the project without an anchor, as one from $PWD does.
	for _, path := range paths {
		way, leaves := s.above(passwordOption().ReplaceAllString(path, ""))
		isKnown := func(e escape) bool { return e.path == way }
		if leaves && s.isReached(term.site.File) && !slices.ContainsFunc(s.found, isKnown) {
			s.found = append(s.found, escape{at, way})
		}
	}
}

func (s *escapeSearch) isReached(f *varfile.File) bool {
	for _, touched := range s.Touched {
		if touched[f] {
			return true
		}
	}
	return false
}

func matchesAny(pattern string) bool {
	found, _ := filepath.Glob(filepath.Clean(asGlob(pattern))) // a bad pattern matches nothing
	return len(found) > 0
}

func (s *escapeSearch) existsInside(pattern string) bool {
	_, leaves := s.above(pattern)
	return !leaves && matchesAny(pattern)
}

// inNames judges the names of files that Ansible searches for. One that is nowhere yet is taken to start at the
// playbook.
func (s *escapeSearch) inNames(f *varfile.File, at *source.Error, names []string, plugin string) {
	for _, name := range names {
		for _, word := range words(name) {
			if !isRelative(word) || !strings.Contains(word, "..") {
				continue
			}
			fromPlaybook := under(s.playbookDirs(f), word)
			paths := fromPlaybook
			if plugin != "password" && plugin != "pipe" && plugin != "lines" {
				paths = slices.DeleteFunc(under(s.searchedDirs(f), word), func(path string) bool { return !matchesAny(path) })
				if slices.ContainsFunc(paths, s.existsInside) {
					continue
				}
			}
			if len(paths) == 0 && s.Project.RoleOf(f) == nil {
				paths = fromPlaybook
			}
			for _, path := range paths {
				s.add(at, path)
			}
		}
	}
}

func (s *escapeSearch) searchedDirs(f *varfile.File) []string {
	dirs := slices.Concat([]string{filepath.Dir(f.Abs)}, s.playbookDirs(f))
	if role := s.Project.RoleOf(f); role != nil {
		dirs = append(dirs, role.Dir)
	}
	var searched []string
	for _, dir := range dirs {
		searched = append(searched, product([]string{dir}, searchedFolders)...)
	}
	// The system cannot go up from a folder that is not there.
	return slices.DeleteFunc(searched, func(dir string) bool { return !exists(dir) })
}

func (s *escapeSearch) inFile(f *varfile.File) {
	names := func(at place, n *yaml.Node, plugin string) {
		if n == nil {
			return
		}
		source.EachScalar(n, func(name *yaml.Node) {
			s.inNames(f, f.ErrorAt(name, ""), s.pathsOfText(at, name.Value), plugin)
		})
	}
	if s.Project.Kind(f) == ansible.PlaybookFile {
		for _, play := range s.Project.Playbook(f).Plays {
			names(place{file: f}, play.Import, "")
			names(place{file: f}, source.Get(play.Node, "vars_files"), "")
		}
	}
	for _, task := range s.Project.TasksIn(f) {
		at := placeOf(task)
		if kind, over := task.Loop(); slices.Contains(fileLookups, kind) {
			names(at, over, kind)
		}
		module := ansible.LastPart(task.Module)
		switch {
		case task.CallsRole():
			// Ansible cleans a role's path first, so it may go up from a folder of roles that is not there.
			roleDirs := product(s.playbookDirs(f), []string{"/roles"})
			if !slices.ContainsFunc(under(roleDirs, source.Text(task.Arg("name"))), s.existsInside) {
				names(at, task.Arg("name"), "")
			}
		case slices.Contains(searchingModules, module) && !ansible.IsTrue(task.Arg("remote_src")):
			names(at, task.Arg("src", "file", "dir", "cmd"), "")
			s.inNames(f, f.ErrorAt(task.ModuleKey, ""), s.pathsOfText(at, task.Free), "")
		}
	}
	if kind := s.Project.Kind(
		f,
	); (kind == ansible.VarsFile || kind == ansible.InventoryFile) &&
		strings.Contains(f.Text, "../") {
		s.inValues(f)
	}
}

// inValues finds the relative paths that Ansible itself reads, as it does a key for SSH, or that reach a task in a way
// that cannot be followed. It takes those that lead to something.
func (s *escapeSearch) inValues(f *varfile.File) {
	eachWord(f, "../", func(offset int, word string) {
		if !strings.HasPrefix(word, "../") || strings.Trim(word, "./") == "" {
			return
		}
		paths := under(s.playbookDirs(f), word)
		if slices.ContainsFunc(under(s.searchedDirs(f), word), s.existsInside) {
			return
		}
		for _, path := range paths {
			if matchesAny(path) {
				s.add(f.File.ErrorAt(offset, ""), path)
			}
		}
	})
}

func (s *escapeSearch) inConfig(f *varfile.File) {
	dir := filepath.Dir(f.Abs)
	eachWord(f, "", func(offset int, word string) {
		for _, path := range under([]string{dir}, strings.TrimPrefix(word, "{{CWD}}/")) {
			s.add(f.File.ErrorAt(offset, ""), path)
		}
	})
}

// eachWord visits the words of a YAML or INI file that are not in comments, in the lines that hold a text.
func eachWord(f *varfile.File, holding string, visit func(offset int, word string)) {
	offset := 0
	for line := range strings.Lines(f.Text) {
		if strings.Contains(line, holding) {
			code, _, _ := strings.Cut(configComment().ReplaceAllString(line, ""), " #")
			for _, word := range words(code) {
				visit(offset+strings.Index(line, word), word)
			}
		}
		offset += len(line)
	}
}
