package refactor

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// verify indexes the edited project. The new name must be wherever the old one was, at the same levels, and nowhere
// else.
func (s *search) verify(changes []Change, newName string, options Options) error {
	var edited []*varfile.File
	for _, change := range changes {
		edited = append(edited, varfile.NewFile(source.New(change.File.Path, change.Text), change.File.Abs))
	}
	opening := options.Ansible
	opening.Loader = s.Loader.With(edited)
	project, err := options.Workspace.Open(options.Root, opening)
	if err != nil {
		return err
	}
	x := xref.New(project)
	const failed = "the edited project would not read back as intended: "
	if len(project.Problems()) > len(s.Problems()) {
		s.obstacle(Place{}, failed+"it would have new faults")
	}
	for _, at := range newSearch(x, s.name).places() {
		s.obstacle(at, failed+s.name+" would still be a variable here")
	}
	after := newSearch(x, newName)
	sameLine := func(a, b Place) bool { return a.path() == b.path() && lineOf(a) == lineOf(b) }
	sameDefinition := func(a, b Definition) bool { return a.Level == b.Level && sameLine(a.Place, b.Place) }
	if !slices.EqualFunc(s.definitions, after.definitions, sameDefinition) {
		s.obstacle(s.definitions[0].Place, failed+newName+" would have other definitions")
	}
	if !slices.EqualFunc(s.reads, after.reads, sameLine) {
		s.obstacle(s.places()[0], failed+newName+" would have other reads")
	}
	// What may read a name unseen is known only once the name is defined.
	after.doubts = nil
	after.findUnseen()
	s.obstaclesOfNewName(after)
	return nil
}

func lineOf(at Place) (line int) {
	if at.File != nil {
		line, _ = at.File.Position(at.Start)
	}
	return line
}
