package lint

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A survey is all that the rules look at: what each host finds in the paths, and in the projects around them.
type survey struct {
	*run
	ctx    context.Context
	loader *varfile.Loader
	found  *workspace.Workspace

	// expressions holds those of every host but Ansible, and malformed what does not parse.
	expressions []expression
	malformed   []diagnostic
	projects    []*ansibleProject
	workflows   []*workflowSite
	salt        []*salt.Template
	hiera       hieraSurvey
	helm        helmSurvey

	errors []error
	notes  []string

	askedPaths, known map[string]bool
	settings          map[string]*project.Settings // by folder
	suppressions      map[*varfile.File][]suppression
}

func (r *run) survey(ctx context.Context) (*survey, error) {
	s := &survey{
		run: r, ctx: ctx, askedPaths: map[string]bool{}, known: map[string]bool{},
		settings: map[string]*project.Settings{}, suppressions: map[*varfile.File][]suppression{},
	}
	options := workspace.Options{Go: true, Places: true, Overlay: maps.Clone(r.texts)}
	var others []string
	if r.piped != nil {
		piped, path := *r.piped, varfile.NewLoader(nil).Real(r.piped.Name)
		if text, fixed := r.texts[path]; fixed {
			piped.File = source.New(piped.Name, text)
		}
		options.Piped = &piped
		s.askedPaths[path] = true
		if piped.Err == nil {
			options.Overlay[path] = piped.File.Text
			others = []string{piped.Name}
		}
	}
	found, err := workspace.Load(ctx, r.paths, options)
	if err != nil {
		return nil, err
	}
	s.found = found
	s.loader = found.Loader
	s.errors = found.Problems
	for _, path := range r.paths {
		if path != workspace.Stdin {
			s.askedPaths[s.loader.Real(path)] = true
		}
	}
	for _, root := range found.AnsibleRoots(others...) {
		progress.Stage(ctx, "laying out the playbooks in %s", s.loader.Show(root.Dir))
		if err := s.addAnsible(found, root); err != nil {
			return nil, err
		}
	}
	s.addSalt(found)
	s.addHelm(found)
	return s, cmp.Or(s.addHiera(found), s.addInputs(found.Inputs))
}

// asked reports whether a real path is at or below one of those that were given.
func (s *survey) asked(path string) bool {
	for ; !s.askedPaths[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return false
		}
	}
	return true
}

// contested returns a link under which a file's fix may not hold, or "".
func (s *survey) contested(f *varfile.File) string {
	link := s.found.Contested(f.Abs)
	for _, p := range s.projects {
		if link == "" && ansible.Inside(f.Abs, p.Root) {
			link = s.found.LinkedFromOutside(f.Abs, workspace.Root{Dir: p.Root})
		}
	}
	return link
}

// owned reports whether a file is neither excluded nor ignored, nor from outside the project.
func (s *survey) owned(f *varfile.File) bool { return s.known[f.Abs] }

func (s *survey) settingsOf(f *varfile.File) *project.Settings {
	dir := filepath.Dir(f.Abs)
	if s.settings[dir] == nil {
		s.settings[dir], _ = project.SettingsFor(dir)
		if s.settings[dir] == nil {
			s.settings[dir] = &project.Settings{} // the walk has reported the fault
		}
	}
	return s.settings[dir]
}

func (s *survey) allSettings() []*project.Settings {
	all := slices.Collect(maps.Values(s.settings))
	slices.SortFunc(all, func(a, b *project.Settings) int { return len(a.Dir) - len(b.Dir) })
	return slices.Compact(all)
}

// around returns the folder whose workflows may refer to those in a path: the repository, or the working directory.
func (s *survey) around(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if s.loader.IsRepository(dir) {
			return dir
		}
	}
	if ansible.Inside(path, s.loader.Real(".")) {
		return s.loader.Real(".")
	}
	return filepath.Dir(path)
}

func (s *survey) addMalformed(f *varfile.File, err error) {
	placed := source.Placed(err)
	s.malformed = append(s.malformed, diagnostic{place: atError(f, placed), message: placed.Message})
}
