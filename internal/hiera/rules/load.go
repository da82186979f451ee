package rules

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A hierarchy is a subject of the rules: one hiera.yaml with its data and modules.
type hierarchy struct {
	*hiera.Project
	index   *index
	secrets *secret.Names
}

// SecretNames lists the keys that are converted to Sensitive.
func (h *hierarchy) SecretNames() []string { return secret.SensitiveKeys(h.Project) }

// mask is for the rules that show what a lookup gives, which may be built from any file.
func (h *hierarchy) mask(p *check.Pass, f *varfile.File, answers ...*hiera.Answer) *secret.LookupMask {
	if h.secrets == nil {
		h.secrets = secret.NewNames(p.SettingsOf(f).Golden.Mask).With(h.SecretNames())
	}
	return h.secrets.InLookups(answers...)
}

// An index finds the hierarchies around a path.
type index struct {
	projects []*hierarchy
	// byDir holds the positions of the projects that have a folder among their own.
	byDir map[string][]int
}

// A puppetManifest is a subject of the rules: a manifest that may call a lookup.
type puppetManifest struct {
	*puppet.Manifest
	file *varfile.File
	// project is nil if no hiera.yaml is in sight.
	project *hierarchy
}

func isManifest(path string) bool { return filepath.Ext(path) == ".pp" }

// Load supplies each hierarchy, and each manifest that may call a lookup.
func Load(s *check.Session) error {
	entries := slices.Clone(s.Workspace.Entries)
	for _, in := range s.Workspace.Inputs {
		if in.Piped != nil {
			entries = append(entries, in.Entry)
		}
	}
	// An environment comes before its modules, whose paths are longer.
	loaded := map[*varfile.File]bool{}
	all := &index{byDir: map[string][]int{}}
	for _, path := range hieraConfigs(s, entries) {
		if f := s.Loader.Load(path); !hiera.Resembles(f) || loaded[f] {
			continue
		}
		s.Loader.AddProject(path)
		p := hiera.OpenProject(s.Loader, path)
		for _, config := range p.Configs {
			loaded[config] = true
		}
		for _, problem := range p.Problems {
			loaded[problem.File] = true
		}
		for _, dir := range p.Dirs() {
			all.byDir[filepath.Clean(dir)] = append(all.byDir[filepath.Clean(dir)], len(all.projects))
		}
		h := &hierarchy{Project: p, index: all}
		all.projects = append(all.projects, h)
		s.Supply(h)
	}
	for _, entry := range entries {
		if len(all.projects) > 0 || isManifest(entry.Path) {
			addPuppetEntry(s, all, entry)
		}
	}
	for _, p := range all.projects {
		checkHieraFiles(s, p)
	}
	return s.Context.Err()
}

// hieraConfigs lists each hiera.yaml that is in the given paths, or above them in the repository.
func hieraConfigs(s *check.Session, entries []config.Entry) []string {
	paths := map[string]bool{}
	visited := map[string]bool{}
	for _, entry := range entries {
		if filepath.Base(entry.Path) == hiera.ConfigName {
			paths[s.Loader.Real(entry.Path)] = true
		}
	}
	for dir := range s.AskedPaths() {
		for ; !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			if path := filepath.Join(dir, hiera.ConfigName); s.Loader.IsFile(path) && (paths[path] || !s.Asked(path)) {
				paths[path] = true
			}
			// A module that r10k installs is a repository of its own.
			if s.Loader.IsRepository(dir) && filepath.Base(filepath.Dir(dir)) != "modules" {
				break
			}
		}
	}
	sorted := slices.Sorted(maps.Keys(paths))
	slices.SortStableFunc(sorted, func(a, b string) int { return len(a) - len(b) })
	return sorted
}

// around lists the projects that a path lies in, the innermost last.
func (all *index) around(path string) (projects []*hierarchy) {
	var indexes []int
	for dir, last := path, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		indexes = append(indexes, all.byDir[dir]...)
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		projects = append(projects, all.projects[i])
	}
	return projects
}

func addPuppetEntry(s *check.Session, all *index, entry config.Entry) {
	extension := filepath.Ext(entry.Path)
	if !isManifest(entry.Path) && !workspace.IsData(entry.Path) && extension != ".eyaml" && extension != "" {
		return
	}
	path := s.Loader.Real(entry.Path)
	var around *hierarchy
	if projects := all.around(path); len(projects) > 0 {
		around = projects[len(projects)-1]
	}
	if around == nil && !isManifest(entry.Path) {
		return
	}
	s.Own(path)
	s.UseSettings(filepath.Dir(path), entry.Settings)
	if !isManifest(entry.Path) {
		return
	}
	f := s.Loader.Load(path)
	if f.Err != nil && around != nil {
		s.Errors = append(s.Errors, f.Err)
	}
	if !strings.Contains(f.Text, "lookup") && !strings.Contains(f.Text, "hiera") {
		return
	}
	// Without a hiera.yaml, a .pp file that does not parse may be Pascal.
	if manifest, err := puppet.Read(f.File); err == nil {
		s.Supply(puppetManifest{manifest, f, around})
	} else if around != nil {
		s.AddMalformed(f, err)
	}
}

func checkHieraFiles(s *check.Session, p *hierarchy) {
	s.Notes = append(s.Notes, p.Notes...)
	for _, problem := range p.Problems {
		switch {
		case !s.Asked(problem.File.Abs) || !s.Owned(problem.File):
		case errors.Is(problem.Err, hiera.ErrOldVersion):
			s.Notes = append(s.Notes, problem.Err.Error())
		case problem.File.Err != nil:
			s.Errors = append(s.Errors, problem.File.Err)
		default:
			s.AddMalformed(problem.File, problem.Err)
		}
	}
	files := slices.Clone(p.Configs)
	for _, f := range p.Files {
		files = append(files, f.File)
	}
	for _, f := range files {
		if s.Owned(f) && hiera.HasHarmfulMark(f) {
			s.Supply(check.Malformed{
				Place:   check.OnLine(f, 1, ""),
				Message: "this file starts with " + hiera.MarkFault,
				Minor:   true,
			})
		}
	}
	eachHieraText(s, p, func(t check.Snippet) {
		for _, tag := range hiera.Tags(t.Value) {
			if err := tag.Check(t.Value); err != nil {
				s.Supply(check.Malformed{Place: atTag(t, tag), Message: "Hiera rejects this: " + err.Error()})
			}
		}
	})
}

// eachHieraText visits, once each, the strings of the project's own data that have tags.
func eachHieraText(s *check.Session, p *hierarchy, visit func(check.Snippet)) {
	seen := map[check.Snippet]bool{}
	for _, f := range p.Files {
		if !s.Owned(f.File) || !strings.Contains(f.File.Text, "%") {
			continue
		}
		for _, value := range f.Data.Pairs() { // a top-level key is not interpolated
			value.Walk(func(_ string, part, _ *hiera.Value) {
				for _, v := range append([]*hiera.Value{part}, part.Keys...) {
					t := check.Snippet{File: f.File, Scalar: v.Node, Value: v.Node.Value}
					if v.Kind == hiera.String && strings.Contains(t.Value, "%{") && !seen[t] {
						seen[t] = true
						visit(t)
					}
				}
			})
		}
	}
}

func atValue(v *hiera.Value) check.Place { return check.AtNode(v.Source.File, v.Node) }
