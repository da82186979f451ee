package refactor

import (
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Quoter gives the lines of places, with their secrets masked. It belongs to one goroutine.
type Quoter struct {
	index *xref.Index
	names func() *secret.Names
	parts map[*varfile.File]secret.Parts
}

// NewQuoter returns a quoter for the files of a project.
func NewQuoter(x *xref.Index) *Quoter {
	names := func() *secret.Names { return secret.NewNames(x.Settings.Golden.Mask).With(secret.NoLog(x)) }
	return &Quoter{index: x, names: sync.OnceValue(names), parts: map[*varfile.File]secret.Parts{}}
}

// Line returns the line of a place, without the blanks around it. It is empty for a private file.
func (q *Quoter) Line(at Place) string {
	f := at.File
	if f == nil || f.Private() {
		return ""
	}
	if _, known := q.parts[f]; !known {
		layout := q.names().LayoutOf(f)
		q.parts[f] = layout.Constants
		// What looks like a tag and does not parse may be a part of a password.
		isBroken := func(site *ansible.Site) bool { return site.Err != nil }
		if q.index.Kind(f) == 0 || q.index.Malformed(f) != nil || slices.ContainsFunc(q.index.Project.Sites(f), isBroken) {
			q.parts[f] = layout.Values
		}
	}
	line := q.parts[f].Mask(f.Text, lineAround(f.Text, at.Start))
	return secret.MaskShapes(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")))
}
