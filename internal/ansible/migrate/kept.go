package migrate

import (
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// findKept notes the files that take no edit: those of [Options.Kept], and those that a play in one of them reads.
// Such a play cannot be marked as scoped, so stock Ansible would start it and fail part of the way through.
func (m *migration) findKept() {
	m.kept = map[*varfile.File]*Refusal{}
	for _, f := range m.Project.Files() {
		if m.Project.KnownOnlyByFlag(f) {
			m.kept[f] = refuse("only -e or -i names the file, so compile would miss it; name it in .varmigrate.yaml")
		}
	}
	if m.Kept == nil {
		return
	}
	for _, f := range m.Project.Files() {
		if refusal := m.Kept(f); refusal != nil {
			m.kept[f] = refusal
		}
	}
	if len(m.kept) == 0 {
		return
	}
	for _, run := range m.Runs {
		// Nobody runs the tests that come with an installed role on the project's inventory.
		if m.kept[run.Book.File] != nil && !m.Wanted(run.Book.File) {
			continue
		}
		for _, play := range run.Plays {
			book := play.Book.File
			if book.Abs == "" || m.Kept(book) == nil {
				continue
			}
			for f := range m.Touched[play.Play] {
				if m.kept[f] == nil {
					m.kept[f] = &Refusal{"a play that must stay as it is reads the file", book.Path + ": " + m.kept[book].Cause}
				}
			}
		}
	}
}

// takesEdits reports whether a file may get an edit that the sites of others need, even if it was not asked for.
func (m *migration) takesEdits(f *varfile.File) bool { return m.Project.Owns(f) && m.kept[f] == nil }
