package ansible

import (
	"iter"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Search is where a task's relative file names are looked for.
type Search struct {
	// Dirs holds the roles from the innermost out, the task's own folder, and the playbook's.
	Dirs                 []string
	RoleDir, PlaybookDir string
	// OwnFolderFirst tries each folder before the one in it that is named for the kind of file.
	OwnFolderFirst bool
}

// paths yields the places to try, two for each of the folders.
func (s Search) paths(folder, name string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if filepath.IsAbs(name) {
			yield(0, name)
			return
		}
		folders := [2]string{folder, ""}
		if s.OwnFolderFirst {
			folders = [2]string{"", folder}
		}
		for i := 0; i < 2*len(s.Dirs) && yield(i, filepath.Join(s.Dirs[i/2], folders[i%2], name)); i++ {
		}
	}
}

// A search is one question about files.
type search struct {
	dirs, roleDir, folder, pattern string
	ownFolderFirst, inRole         bool
	task                           *Task
}

func (s Search) key(folder, pattern string, task *Task) search {
	return search{
		dirs:           strings.Join(s.Dirs, "\x00"),
		roleDir:        s.RoleDir,
		folder:         folder,
		pattern:        pattern,
		ownFolderFirst: s.OwnFolderFirst,
		task:           task,
	}
}

// Find returns the file that a name stands for, or nil. folder is the one that Ansible tries first, such as vars.
func (p *Project) Find(s Search, folder, name string) *varfile.File {
	for _, path := range s.paths(folder, name) {
		if p.Loader.IsFile(path) {
			return p.Loader.Load(path)
		}
	}
	return nil
}

// FindDir is Find for a folder. It returns "" if there is none.
func (p *Project) FindDir(s Search, folder, name string) string {
	for _, path := range s.paths(folder, name) {
		if p.Loader.IsDir(path) {
			return path
		}
	}
	return ""
}

// Matching returns the files that a pattern may stand for. One that starts with a * is looked for in folder alone.
func (p *Project) Matching(s Search, folder, pattern string) []*varfile.File {
	return slices.Clone(
		p.searched(s.key(folder, pattern, nil), func() []*varfile.File { return p.matching(s, folder, pattern) }),
	)
}

func (p *Project) matching(s Search, folder, pattern string) []*varfile.File {
	for strings.Contains(pattern, "**") {
		pattern = strings.ReplaceAll(pattern, "**", "*")
	}
	if !strings.Contains(pattern, Wildcard) {
		if f := p.Find(s, folder, pattern); f != nil {
			return []*varfile.File{f}
		}
		return nil
	}
	var found []*varfile.File
	for i, glob := range s.paths(folder, pattern) {
		// The folders of callers are tried only for a name that the nearest lacks, which cannot be told of a pattern.
		if i >= 2 && len(found) > 0 && s.RoleDir != "" && !Inside(glob, s.RoleDir) {
			break
		}
		base, _ := doublestar.SplitPattern(filepath.ToSlash(glob))
		if strings.HasPrefix(pattern, Wildcard) && i%2 == 1 && !s.OwnFolderFirst && filepath.Base(base) != folder &&
			len(found) > 0 {
			continue
		}
		for _, f := range p.glob(p.Loader.Real(base), strings.TrimPrefix(glob[len(base):], string(filepath.Separator))) {
			if !slices.Contains(found, f) {
				found = append(found, f)
			}
		}
	}
	return found
}

func (p *Project) glob(dir, pattern string) []*varfile.File {
	return p.searched(search{roleDir: dir, pattern: pattern}, func() (found []*varfile.File) {
		prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
		depth := strings.Count(pattern, string(filepath.Separator))
		for _, path := range p.pathsWith(prefix) {
			if rest := path[len(prefix):]; strings.Count(rest, string(filepath.Separator)) == depth &&
				doublestar.PathMatchUnvalidated(pattern, rest) {
				found = append(found, p.Loader.Load(path))
			}
		}
		return found
	})
}

// Candidates returns the files that a task's target may stand for. If all of it is computed, as with first_found,
// the file names that the task mentions anywhere are tried, and failing those all the files of the folder.
func (p *Project) Candidates(s Search, folder string, t *Task, pattern string) []*varfile.File {
	if strings.Trim(pattern, Wildcard) != "" {
		return p.Matching(s, folder, pattern)
	}
	if t == nil {
		t = noTask
	}
	return slices.Clone(p.searched(s.key(folder, "", t), func() []*varfile.File { return p.mentioned(s, folder, t) }))
}

var noTask = &Task{Node: &yaml.Node{}}

func (p *Project) mentioned(s Search, folder string, t *Task) []*varfile.File {
	var found []*varfile.File
	var mentioned bool
	source.EachScalar(t.Node, func(n *yaml.Node) {
		patterns := []string{p.Pattern(s, n.Value)}
		if template, err := p.Template(n.Value); err == nil {
			for _, literal := range ast.All[*ast.String](template) {
				patterns = append(patterns, Wildcard+literal.Value)
			}
		}
		for _, pattern := range patterns {
			if ext := filepath.Ext(pattern); (isYAML(ext) || ext == ".json" || ext == ".j2") && n != t.Keyword("name") {
				mentioned = true
				for _, f := range slices.Concat(p.Matching(s, folder, pattern), p.inMentionedDirs(s, folder, t, pattern)) {
					if !slices.Contains(found, f) {
						found = append(found, f)
					}
				}
			}
		}
	})
	if !mentioned && folder != "templates" {
		return p.Matching(s, folder, "*.y*ml")
	}
	return found
}

// Below returns the project's files in a folder, at any depth.
func (p *Project) Below(dir string) []*varfile.File {
	var files []*varfile.File
	for _, path := range p.PathsBelow(dir) {
		files = append(files, p.Loader.Load(path))
	}
	return files
}

// PathsBelow is [Project.Below] without reading the files.
func (p *Project) PathsBelow(dir string) []string {
	return p.pathsWith(p.Loader.Real(dir) + string(filepath.Separator))
}

func (p *Project) pathsWith(prefix string) []string {
	first, _ := slices.BinarySearch(p.Paths, prefix)
	rest := p.Paths[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

// MayBe reports whether a file that a pattern matches can be one of tasks, or of variables.
func (p *Project) MayBe(f *varfile.File, kind Kind) bool {
	if p.kinds[f] != 0 {
		return p.kinds[f] == kind
	}
	if !slices.Contains(varfile.Extensions, filepath.Ext(f.Abs)) {
		return false
	}
	return f.Vaulted() ||
		f.Root() != nil &&
			f.Root().Kind == map[Kind]yaml.Kind{TasksFile: yaml.SequenceNode, VarsFile: yaml.MappingNode}[kind]
}

// inMentionedDirs follows the paths option of first_found.
func (p *Project) inMentionedDirs(s Search, folder string, t *Task, pattern string) []*varfile.File {
	var found []*varfile.File
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		for i, child := range n.Content {
			visit(child)
			if child.Value == "paths" && n.Kind == yaml.MappingNode && i%2 == 0 {
				for _, dir := range Listed(n.Content[i+1]) {
					found = append(found, p.Matching(s, folder, filepath.Join(p.Pattern(s, dir.Value), pattern))...)
				}
			}
		}
	}
	visit(t.Node)
	return found
}
