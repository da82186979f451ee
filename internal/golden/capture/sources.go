package capture

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/golden/digest"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A sourceFinder tells which files a run reads, and takes their digests.
type sourceFinder struct {
	*capture
	scope    store.Scope
	inputs   map[string]*workspace.Input // by name
	projects []*ansibleSources
	others   otherSources
	// expressions holds those of each file, and taken the variables that have a value, alone and with its file.
	expressions map[string][]store.Expression
	taken       map[[2]string]bool
}

// addSources comes last, since it leaves out what the values and the expressions hold.
func (c *capture) addSources(found *workspace.Workspace) error {
	s := &sourceFinder{
		capture:     c,
		inputs:      map[string]*workspace.Input{},
		expressions: map[string][]store.Expression{},
		taken:       map[[2]string]bool{},
	}
	for _, path := range c.Paths {
		s.scope = append(s.scope, c.name(path))
	}
	names := map[string]bool{}
	for _, entry := range found.Entries {
		names[c.nameAsWritten(entry.Path)] = true
		for _, alias := range entry.Aliases {
			names[c.nameAsWritten(alias.Abs)] = true
		}
	}
	for _, in := range found.Inputs {
		s.inputs[c.name(in.Path)] = in
	}
	for _, root := range found.AnsibleRoots() {
		options := ansible.Options{Inventories: c.Inventories, ExtraVars: c.ExtraVars, Version: c.AnsibleVersion}
		project, err := found.Open(root, options)
		if err != nil {
			return err
		}
		if project.Empty() {
			continue
		}
		sources := newAnsibleSources(s, project)
		s.projects = append(s.projects, sources)
		// The settings may exclude a file that a run reads all the same.
		for name := range sources.known {
			names[name] = true
		}
	}
	s.addLinks(names)
	sorted := slices.Sorted(maps.Keys(names))
	s.others = newOtherSources(s, sorted)
	s.indexState()
	for _, name := range sorted {
		if s.mayDiffer(name) && s.inScope(name) && !s.isPrivate(name) {
			s.add(name)
		}
	}
	return s.addSubmodules()
}

func (s *sourceFinder) mayDiffer(name string) bool {
	_, itself := slices.BinarySearch(s.Changed, s.path(name))
	_, target := slices.BinarySearch(s.Changed, s.loader.Real(s.path(name)))
	return s.Changed == nil || itself || target
}

// inScope is always true beside another version. A snapshot is compared only for the paths that were asked for.
func (s *sourceFinder) inScope(name string) bool { return s.Changed != nil || s.scope.Holds(name) }

// addSubmodules is for those that are not checked out. The files of the others are read like any.
func (s *sourceFinder) addSubmodules() (err error) {
	absent := s.Submodules
	if top := s.Files.Top(s.TreeRoot); absent == nil && top != "" && s.Files.Has(filepath.Join(top, ".gitmodules")) {
		if absent, err = gitfiles.AbsentSubmodules(top); err != nil {
			return fmt.Errorf("git cannot list the submodules of %s: %w", top, err)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(absent)) {
		if name := s.name(path); s.scope.Holds(name) && !forPeople().MatchString(name+"/") {
			commit := store.Digests{store.ContentKey: digest.Text(absent[path])}
			s.Sources = append(s.Sources, store.Source{Name: name, Kind: "a submodule that is not checked out", File: commit})
		}
	}
	return nil
}

// nameAsWritten is [capture.name], but gives a link its own name.
func (c *capture) nameAsWritten(path string) string {
	name := c.name(filepath.Dir(c.loader.Abs(path))) + "/" + filepath.Base(path)
	return strings.TrimPrefix(name, "./")
}

func (s *sourceFinder) path(name string) string { return filepath.Join(s.TreeRoot, name) }

func (s *sourceFinder) load(name string) *varfile.File { return s.loader.Load(s.path(name)) }

// addLinks adds the links beside and above some files, since a walk lists none that leads to a folder or nowhere.
func (s *sourceFinder) addLinks(names map[string]bool) {
	folders := map[string]bool{}
	for name := range names {
		for dir := range foldersOf(name) {
			folders[dir] = true
		}
	}
	for dir := range folders {
		if !s.scope.Holds(dir) {
			continue
		}
		children, _ := s.loader.ReadDir(s.path(dir)) // the walk has reported it
		for _, child := range children {
			if child.Type()&fs.ModeSymlink != 0 {
				names[strings.TrimPrefix(dir+"/"+child.Name(), "./")] = true
			}
		}
	}
}

func (s *sourceFinder) indexState() {
	for _, e := range s.Expressions {
		s.expressions[e.File] = append(s.expressions[e.File], e)
	}
	for _, target := range s.Targets {
		for _, value := range target.Values {
			variable := strings.Trim(store.Variable(value.Name), `"'`)
			s.taken[[2]string{variable, ""}] = true
			s.taken[[2]string{variable, value.From}] = true
		}
	}
}

// isPrivate leaves a file behind a filter to [sourceFinder.add], which has its blob's id.
func (s *sourceFinder) isPrivate(name string) bool {
	for _, origins := range []*varfile.Origins{s.Screen.Origins, s.Screen.Today} {
		if origins == nil {
			continue
		}
		if privacy := origins.Of(s.path(name)); privacy != varfile.Public && privacy != varfile.Filtered {
			return true
		}
	}
	return strings.HasPrefix(name, outside)
}

func (s *sourceFinder) add(name string) {
	info, err := s.Files.Lstat(s.path(name))
	if err != nil {
		return
	}
	read, ok := s.readingOf(name)
	if !ok {
		return
	}
	found := store.Source{Name: name, Kind: read.kind, File: store.Digests{}}
	for _, project := range s.projects {
		if project.known[name] != nil && found.Uses == nil {
			found.Uses = project
		}
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := s.Files.ReadLink(s.path(name)) // one that cannot be read has no target
		found.File[store.LinkKey] = digest.Text(filepath.ToSlash(target))
		// What it leads to may have a name by which nothing reads it.
		if real := s.name(s.path(name)); s.loader.IsFile(s.path(name)) && !s.isPrivate(real) {
			if _, isRead := s.readingOf(real); !isRead {
				s.addContent(&found, real, reading{kind: read.kind})
			}
		}
	case info.Mode().IsRegular():
		if info.Mode()&0o100 != 0 && read.kind != store.TasksSource && read.kind != store.VariablesSource {
			found.File[store.ExecutableKey] = "yes"
		}
		s.addContent(&found, name, read)
	}
	if len(found.File)+len(found.Pieces) > 0 {
		s.Sources = append(s.Sources, found)
	}
}

// A reading is what a run does with a file. split takes the digests of a text; without it, every byte counts.
type reading struct {
	kind  store.SourceKind
	split func(*varfile.File, *store.Source)
}

func (s *sourceFinder) readingOf(name string) (reading, bool) {
	if in := s.inputs[name]; in != nil && in.Manifest != nil && in.Chart == "" && !s.isAnsibleTemplate(name) {
		return s.others.manifest(in), true
	}
	for _, project := range s.projects {
		if read, ok := project.knownReading(name); ok {
			return read, true
		}
	}
	if read, ok := s.others.reading(name); ok {
		return read, true
	}
	for _, project := range s.projects {
		if read, ok := project.likelyReading(name); ok {
			return read, true
		}
	}
	return reading{}, false
}

func (s *sourceFinder) isAnsibleTemplate(name string) bool {
	return slices.ContainsFunc(s.projects, func(p *ansibleSources) bool { return p.isTemplate(name) })
}

func (s *sourceFinder) addContent(found *store.Source, name string, read reading) {
	path := s.path(name)
	if s.Screen.Today != nil && s.Screen.Today.Of(path) == varfile.Filtered || s.Screen.Of(path) == varfile.Filtered {
		// Where the blob is compared as a value, that is enough.
		if _, compared := s.ciphertextOf(path); !compared {
			found.File[store.ContentKey] = digest.Text(s.Screen.Filter(path).Blob)
		}
		return
	}
	if read.split != nil {
		f := s.load(name)
		switch {
		case f.Vaulted() || f.Hidden():
			if _, compared := s.ciphertextOf(path); compared {
				return
			}
			found.Kind = store.EncryptedSource
		case f.Err == nil:
			read.split(f, found)
			s.addExpressionOrder(found)
			return
		}
	}
	file, err := s.Files.Open(path)
	if err == nil {
		found.File[store.ContentKey], err = digest.Stream(file)
		_ = file.Close() // it was only read
	}
	if err != nil {
		s.fail(source.SystemError(s.loader.Show(path), "cannot be read", err))
	}
}

// addExpressionOrder shows where two expressions with one label have changed places.
func (s *sourceFinder) addExpressionOrder(found *store.Source) {
	if found.Kind == store.VariablesSource {
		return
	}
	byLabel := map[string][]string{}
	for _, e := range s.expressions[found.Name] {
		byLabel[e.Label] = append(byLabel[e.Label], e.Text)
	}
	var texts []string
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		if len(byLabel[label]) > 1 {
			texts = append(texts, byLabel[label]...)
		}
	}
	if len(texts) > 0 {
		ordered := digest.Text(strings.Join(texts, "\n"))
		slices.Sort(texts)
		found.File[store.ExpressionOrderKey] = digest.Text(strings.Join(texts, "\n")) + "/" + ordered
	}
}

// asText reads a file as a whole, by a digest of its text.
func asText(kind store.SourceKind, of func(string) string) reading {
	return reading{kind, func(f *varfile.File, found *store.Source) { found.File[store.ContentKey] = of(f.Text) }}
}

// asYAML reads a file as a whole, by its values.
func asYAML(kind store.SourceKind, values *digest.YAML) reading {
	return parsing(kind, func(f *varfile.File, found *store.Source) {
		parsed, _ := f.YAML() // it parses
		found.File[store.ContentKey] = values.Documents(parsed)
	})
}

// parsing reads a file with split if it is YAML, and else by its text.
func parsing(kind store.SourceKind, split func(*varfile.File, *store.Source)) reading {
	return reading{kind, func(f *varfile.File, found *store.Source) {
		if _, err := f.YAML(); err != nil {
			found.File[store.ContentKey] = digest.Text(f.Text)
			return
		}
		split(f, found)
	}}
}

// asVariables gives a piece to each variable of a file that is not compared as a value.
func asVariables(compared func(variable string) bool, of func(*yaml.Node) string) reading {
	return parsing(store.VariablesSource, func(f *varfile.File, found *store.Source) {
		for _, v := range f.Vars().All() {
			if !compared(v.Name) && f.Vars().Get(v.Name) == v {
				digests := store.Digests{store.ContentKey: of(v.Value)}
				found.Pieces = append(found.Pieces, store.Piece{Label: v.Name, Digests: digests})
			}
		}
		slices.SortFunc(found.Pieces, func(a, b store.Piece) int { return strings.Compare(a.Label, b.Label) })
	})
}
