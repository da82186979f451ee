package refactor

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/callers"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Options say where an index has come from.
type Options struct {
	// Workspace and Root are what the project was opened from. No file outside the root's paths is edited.
	Workspace *workspace.Workspace
	Root      workspace.Root
	Ansible   ansible.Options
}

// A Renaming is what a rename would do. Nothing has been written.
type Renaming struct {
	// Changes holds the edits that can be made. They keep behaviour only if there are no Refusals.
	Changes  []Change
	Refusals []Remark
	// Mentions holds where the old name stays, and Notes what was assumed.
	Mentions []Remark
	Notes    []string
	// Found counts the definitions and reads, whether or not they can be edited.
	Found int
}

// A Change is the edits of one file, in order, and the text that they give.
type Change struct {
	File  *varfile.File
	Edits []source.Edit
	Text  string
}

// Rename works out how to give a variable another name.
func Rename(x *xref.Index, oldName, newName string, options Options) (*Renaming, error) {
	s := newSearch(x, oldName)
	result := &Renaming{Found: len(s.places())}
	why := whyInvalid(newName)
	if oldName == newName {
		why = "the new name is the old one"
	}
	if why != "" {
		result.Refusals = []Remark{{Why: why}}
		return result, nil
	}
	s.findPossible()
	s.checkOrigin()
	s.checkFallback()
	s.checkNewName(newName)
	s.checkLocals(newName)
	s.checkCacheable(newName)
	s.checkResults()
	result.Mentions = s.mentions()
	result.Notes = s.assumptions()
	var err error
	if result.Changes, err = s.changes(newName, options); err != nil {
		return nil, err
	}
	if len(s.obstacles)+len(s.doubts) == 0 {
		if err := s.verify(result.Changes, newName, options); err != nil {
			return nil, err
		}
	}
	result.Refusals = inOrder(slices.Concat(s.obstacles, s.doubts))
	result.Mentions = slices.DeleteFunc(result.Mentions, func(mention Remark) bool {
		return slices.ContainsFunc(
			result.Refusals,
			func(r Remark) bool { return comparePlaces(r.Place, mention.Place) == 0 },
		)
	})
	return result, nil
}

// checkOrigin refuses a name that something outside the project gives, or knows.
func (s *search) checkOrigin() {
	if why := s.whyBuiltIn(s.name); why != "" {
		s.obstacle(Place{}, why)
		return
	}
	if !slices.ContainsFunc(s.definitions, func(d Definition) bool { return d.Level != 0 }) {
		why := "the project never defines " + s.name + ", so its value comes from outside"
		s.obstacle(append(s.places(), Place{})[0], why)
	}
	for _, d := range s.definitions {
		if d.File == nil {
			s.obstacle(d.Place, s.name+" is given with -e, or in the setting extra-vars")
		}
	}
}

func (s *search) checkNewName(newName string) {
	if why := s.whyReserved(newName); why != "" {
		s.obstacle(Place{}, why)
		return
	}
	other := newSearch(s.Index, newName)
	for _, d := range other.definitions {
		s.obstacle(d.Place, newName+" is defined already")
	}
	for _, at := range other.reads {
		s.obstacle(at, newName+" is read already")
	}
	if len(other.places()) > 0 {
		return
	}
	// The variable would have the new name at the levels of the old one.
	other.definitions = s.definitions
	other.doubts = nil
	other.findComputedReads()
	other.findPossible()
	s.obstaclesOfNewName(other)
}

func (s *search) obstaclesOfNewName(other *search) {
	for _, remark := range other.doubts {
		same := func(known Remark) bool { return comparePlaces(known.Place, remark.Place) == 0 }
		if !slices.ContainsFunc(s.doubts, same) {
			s.obstacle(remark.Place, "as "+other.name+": "+remark.Why)
		}
	}
}

func (s *search) assumptions() (notes []string) {
	if assumed := s.Assumption(); assumed != "" {
		notes = append(notes, assumed)
	}
	for _, d := range s.definitions {
		if d.File == nil || d.Level > vars.RoleDefaults {
			continue
		}
		if role := s.RoleOf(d.File); role != nil && role.Published() {
			notes = append(
				notes,
				"the role "+role.Name+" is published; other projects that set "+s.name+" need the new name.",
			)
			break
		}
	}
	for _, f := range s.dynamicInventories() {
		if !f.Vaulted() {
			notes = append(notes, "the inventory "+f.Path+" is not run, and is taken to give neither name.")
		}
	}
	return notes
}

func (s *search) changes(newName string, options Options) (changes []Change, err error) {
	reached, err := callers.Outside(options.Workspace, s.Root)
	if err != nil {
		return nil, err
	}
	places := slices.DeleteFunc(s.places(), func(at Place) bool { return at.File == nil })
	slices.SortFunc(places, comparePlaces)
	for len(places) > 0 {
		f := places[0].File
		var own []Place
		for ; len(places) > 0 && places[0].File == f; places = places[1:] {
			own = append(own, places[0])
		}
		if why := s.whyKept(f, options); why != "" {
			s.obstacle(own[0], why)
			continue
		}
		if caller, ok := reached[f.Abs]; ok {
			s.obstacle(
				own[0],
				fmt.Sprintf("%s reaches the file from outside the project; rename in %s", caller.Path, caller.Folder),
			)
		}
		s.checkAnchors(f)
		s.checkOtherUses(own[0], slices.ContainsFunc(s.definitions, func(d Definition) bool { return d.File == f }))
		change := Change{File: f}
		for _, at := range slices.Compact(own) {
			if at.spells(s.name) {
				change.Edits = append(change.Edits, source.Edit{Start: at.Start, End: at.End, Text: newName})
			} else {
				s.obstacle(at, "the name is written in parts or with escapes here")
			}
		}
		if change.Text, err = source.Apply(f.Text, change.Edits); err != nil {
			return nil, err
		}
		if len(change.Edits) > 0 {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// whyKept says why a file takes no edit, not even an unsafe one, or returns "".
func (s *search) whyKept(f *varfile.File, options Options) string {
	role := s.RoleOf(f)
	switch {
	case options.Workspace.Installed(f.Abs) != "" || role != nil && role.Installed():
		return "it is in a role or collection that is installed from elsewhere"
	case f.SignedBySops():
		return "sops keeps the file, and its checksum covers the names; rename it there with sops"
	case !ansible.Inside(f.Abs, s.Root):
		return "the file is outside the project"
	case !options.Root.Holds(f.Abs):
		return "the file is outside the paths that were named"
	case !s.Owns(f):
		return "git ignores the file, or the settings exclude it; to edit it too, name it as a PATH beside the project's"
	case options.Workspace.Contested(f.Abs) != "":
		return "the file has another meaning under the link " + options.Workspace.Contested(f.Abs)
	}
	return ""
}
