package lint

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/callers"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// sameForAnyCaller holds the rules whose fixes rest on the text alone. Those of the others rest on what a project
// defines.
var sameForAnyCaller = []string{"operator-precedence", "deprecated-task-form"}

// obstacle says what must be done before a rule's fix can be made in a file, or returns "".
func (s *survey) obstacle(rule string, f *varfile.File) string {
	if dir := s.found.Installed(f.Abs); dir != "" {
		return s.loader.Show(dir) + " is installed, so go to its source"
	}
	if f.SignedBySops() {
		return "open the file with sops edit, since its checksum covers this value"
	}
	if link := s.contested(f); link != "" {
		return "replace the link " + link + ", which is read in another way, by a copy"
	}
	for _, p := range s.projects {
		if p.Kind(f) != 0 && p.machineConflict != "" {
			return p.machineConflict
		}
		if p.Kind(f) == 0 || !ansible.Inside(f.Abs, p.Root) || slices.Contains(sameForAnyCaller, rule) {
			continue
		}
		reached, err := s.outsideCallers(p.Root)
		if err != nil {
			return "the projects around this one cannot be read, so mend " + err.Error()
		}
		if caller, ok := reached[f.Abs]; ok {
			return fmt.Sprintf(
				"%s reaches this file too, so lint the folder %s, which holds both",
				caller.Path,
				caller.Folder,
			)
		}
	}
	return ""
}

// A callerSearch is made once for all rounds, since no fix changes what reaches a file.
type callerSearch struct {
	callers map[string]callers.Caller
	err     error
}

func (s *survey) outsideCallers(root string) (map[string]callers.Caller, error) {
	search, done := s.callerSearches[root]
	if !done {
		search.callers, search.err = callers.Outside(s.found, root)
		if s.callerSearches == nil {
			s.callerSearches = map[string]callerSearch{}
		}
		s.callerSearches[root] = search
	}
	return search.callers, search.err
}
