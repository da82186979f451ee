package eval

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Provenance says what a result was built from: as data, or through a condition, a loop or a computed name.
type Provenance struct {
	// Private is set if some of that is not plain text in the repository.
	Private bool
	// PerHost is set if some of it is the host's name, or a variable of that host alone.
	PerHost bool
	// PerClass is set if a remembered result may be another for a host with other groups.
	PerClass bool
	// Located is set if a rendered text has a path that is made from where the project lies on this machine.
	Located bool

	files *fileSet
}

// A fileSet is the union of a file and two sets, any of which may be nil. Results share their parts, so a union copies nothing.
type fileSet struct {
	file        *varfile.File
	left, right *fileSet
}

// FromFile returns the provenance of what is written in a file. It does not judge the file's privacy.
func FromFile(f *varfile.File) Provenance { return Provenance{files: &fileSet{file: f}} }

// AddFile takes in a file that was read.
func (p *Provenance) AddFile(f *varfile.File) {
	if p.files == nil || p.files.file != f {
		p.files = &fileSet{file: f, left: p.files}
	}
}

// Add takes in the provenance of an input.
func (p *Provenance) Add(input Provenance) {
	p.Private = p.Private || input.Private
	p.PerHost = p.PerHost || input.PerHost
	p.PerClass = p.PerClass || input.PerClass
	p.Located = p.Located || input.Located
	switch {
	case p.files == nil:
		p.files = input.files
	case input.files != nil && input.files != p.files && input.files != p.files.right && !p.files.startsWith(input.files):
		p.files = &fileSet{left: p.files, right: input.files}
	}
}

// startsWith reports whether another set is just one file, and this one has that at its top.
func (s *fileSet) startsWith(other *fileSet) bool {
	return other.left == nil && other.right == nil &&
		(s.file == other.file || s.right != nil && s.right.file == other.file)
}

// Files lists the files that were read, by path.
func (p Provenance) Files() []*varfile.File {
	var files []*varfile.File
	seen := map[*fileSet]bool{nil: true}
	for pending := []*fileSet{p.files}; len(pending) > 0; {
		set := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[set] {
			continue
		}
		seen[set] = true
		pending = append(pending, set.left, set.right)
		if set.file != nil {
			files = append(files, set.file)
		}
	}
	slices.SortFunc(files, func(a, b *varfile.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}
