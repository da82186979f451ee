package lint

import (
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// obstacle says what must be done before a rule's fix can be made in a file, or returns "".
func (s *round) obstacle(rule *check.Rule, f *varfile.File) string {
	if dir := s.Workspace.Installed(f.Abs); dir != "" {
		return s.Loader.Show(dir) + " is installed, so go to its source"
	}
	if f.SignedBySops() {
		return "open the file with sops edit, since its checksum covers this value"
	}
	if link := s.conflictingLink(f); link != "" {
		return "replace the link " + link + ", which is read in another way, by a copy"
	}
	for _, guard := range s.guards {
		if obstacle := guard.Obstacle(rule, f); obstacle != "" {
			return obstacle
		}
	}
	return ""
}

// conflictingLink returns a link under which a file's fix may not hold, or "".
func (s *round) conflictingLink(f *varfile.File) string {
	if link := s.Workspace.Contested(f.Abs); link != "" {
		return link
	}
	for _, guard := range s.guards {
		if link := guard.OutsideLink(f); link != "" {
			return link
		}
	}
	return ""
}
