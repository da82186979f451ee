package lint

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/hiera/puppet"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

var hieraRules = []Rule{hieraMergeOverride, hieraKnockout, hieraLookupOptions, hieraLegacyFact}

type hieraSurvey struct {
	projects  []*hiera.Project
	manifests []puppetManifest
	// byDir holds the indexes of the projects that have a folder among their own.
	byDir map[string][]int
}

type puppetManifest struct {
	*puppet.Manifest
	file *varfile.File
	// project is nil if no hiera.yaml is in sight.
	project *hiera.Project
}

func isManifest(path string) bool { return filepath.Ext(path) == ".pp" }

func (s *survey) addHiera(found *workspace.Workspace) error {
	entries := slices.Clone(found.Entries)
	for _, in := range found.Inputs {
		if in.Piped != nil {
			entries = append(entries, in.Entry)
		}
	}
	// An environment comes before its modules, whose paths are longer.
	surveyed := map[*varfile.File]bool{}
	s.hiera.byDir = map[string][]int{}
	for _, path := range s.hieraConfigs(entries) {
		if f := s.loader.Load(path); !hiera.Resembles(f) || surveyed[f] {
			continue
		}
		s.loader.AddProject(path)
		p := hiera.Survey(s.loader, path)
		for _, config := range p.Configs {
			surveyed[config] = true
		}
		for _, problem := range p.Problems {
			surveyed[problem.File] = true
		}
		for _, dir := range p.Dirs() {
			s.hiera.byDir[filepath.Clean(dir)] = append(s.hiera.byDir[filepath.Clean(dir)], len(s.hiera.projects))
		}
		s.hiera.projects = append(s.hiera.projects, p)
	}
	for _, entry := range entries {
		if len(s.hiera.projects) > 0 || isManifest(entry.Path) {
			s.addPuppetEntry(entry)
		}
	}
	for _, p := range s.hiera.projects {
		s.checkHieraFiles(p)
	}
	return s.ctx.Err()
}

// hieraConfigs lists each hiera.yaml that is in the given paths, or above them in the repository.
func (s *survey) hieraConfigs(entries []project.Entry) []string {
	paths := map[string]bool{}
	visited := map[string]bool{}
	for _, entry := range entries {
		if filepath.Base(entry.Path) == hiera.ConfigName {
			paths[s.loader.Real(entry.Path)] = true
		}
	}
	for dir := range s.askedPaths {
		for ; !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			if path := filepath.Join(dir, hiera.ConfigName); s.loader.IsFile(path) && (paths[path] || !s.asked(path)) {
				paths[path] = true
			}
			// A module that r10k installs is a repository of its own.
			if s.loader.IsRepository(dir) && filepath.Base(filepath.Dir(dir)) != "modules" {
				break
			}
		}
	}
	sorted := slices.Sorted(maps.Keys(paths))
	slices.SortStableFunc(sorted, func(a, b string) int { return len(a) - len(b) })
	return sorted
}

// around lists the projects that a path lies in, the innermost last.
func (h *hieraSurvey) around(path string) (projects []*hiera.Project) {
	var indexes []int
	for dir, last := path, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		indexes = append(indexes, h.byDir[dir]...)
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		projects = append(projects, h.projects[i])
	}
	return projects
}

func (s *survey) addPuppetEntry(entry project.Entry) {
	if extension := filepath.Ext(
		entry.Path,
	); !isManifest(entry.Path) && !workspace.IsData(entry.Path) && extension != ".eyaml" &&
		extension != "" {
		return
	}
	path := s.loader.Real(entry.Path)
	var around *hiera.Project
	if projects := s.hiera.around(path); len(projects) > 0 {
		around = projects[len(projects)-1]
	}
	if around == nil && !isManifest(entry.Path) {
		return
	}
	s.known[path] = true
	s.settings[filepath.Dir(path)] = entry.Settings
	if !isManifest(entry.Path) {
		return
	}
	f := s.loader.Load(path)
	if f.Err != nil && around != nil {
		s.errors = append(s.errors, f.Err)
	}
	if !strings.Contains(f.Text, "lookup") && !strings.Contains(f.Text, "hiera") {
		return
	}
	// Without a hiera.yaml, a .pp file that does not parse may be Pascal.
	if manifest, err := puppet.Read(f.File); err == nil {
		s.hiera.manifests = append(s.hiera.manifests, puppetManifest{manifest, f, around})
	} else if around != nil {
		s.addMalformed(f, err)
	}
}

func (s *survey) checkHieraFiles(p *hiera.Project) {
	s.notes = append(s.notes, p.Notes...)
	for _, problem := range p.Problems {
		switch {
		case !s.asked(problem.File.Abs) || !s.owned(problem.File):
		case errors.Is(problem.Err, hiera.ErrOldVersion):
			s.notes = append(s.notes, problem.Err.Error())
		case problem.File.Err != nil:
			s.errors = append(s.errors, problem.File.Err)
		default:
			s.addMalformed(problem.File, problem.Err)
		}
	}
	files := slices.Clone(p.Configs)
	for _, f := range p.Files {
		files = append(files, f.File)
	}
	for _, f := range files {
		if s.owned(f) && hiera.HasHarmfulMark(f) {
			s.malformed = append(
				s.malformed,
				diagnostic{place: onLine(f, 1, ""), minor: true, message: "this file starts with " + hiera.MarkFault},
			)
		}
	}
	s.eachHieraText(p, func(t text) {
		for _, tag := range hiera.Tags(t.value) {
			if err := tag.Check(t.value); err != nil {
				s.malformed = append(
					s.malformed,
					diagnostic{place: atTag(t, tag), message: "Hiera rejects this: " + err.Error()},
				)
			}
		}
	})
}

// eachHieraText visits, once each, the strings of the project's own data that have tags.
func (s *survey) eachHieraText(p *hiera.Project, visit func(text)) {
	seen := map[text]bool{}
	for _, f := range p.Files {
		if !s.owned(f.File) || !strings.Contains(f.File.Text, "%") {
			continue
		}
		for _, value := range f.Data.Pairs() { // a top-level key is not interpolated
			value.Walk(func(_ string, part, _ *hiera.Value) {
				for _, v := range append([]*hiera.Value{part}, part.Keys...) {
					if t := (text{file: f.File, scalar: v.Node, value: v.Node.Value}); v.Kind == hiera.String &&
						strings.Contains(t.value, "%{") &&
						!seen[t] {
						seen[t] = true
						visit(t)
					}
				}
			})
		}
	}
}

func atValue(v *hiera.Value) place { return atNode(v.Source.File, v.Node) }
