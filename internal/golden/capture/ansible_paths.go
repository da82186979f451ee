package capture

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

func (r *resolver) withoutRoot(text string) string { return replacePath(text, r.TreeRoot, rootMark) }

// withoutFoldersAbove spells the folders above the tree from its root, as in (root)/.. for playbook_dir | dirname.
func (r *resolver) withoutFoldersAbove(rendered *vars.Rendered) *vars.Rendered {
	portable := *rendered
	portable.Parts = slices.Clone(rendered.Parts)
	for i, part := range portable.Parts {
		text := r.withoutRoot(part.Text)
		mark := rootMark
		for dir := filepath.Dir(r.TreeRoot); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			mark += "/.."
			// One such as /tmp or /home is far more often the host's own.
			if isTop := filepath.Dir(dir) == filepath.Dir(filepath.Dir(dir)); !isTop || dir == filepath.Dir(r.TreeRoot) {
				text = replacePath(text, dir, mark)
			}
		}
		portable.Parts[i].Text = text
	}
	return &portable
}

var (
	// withinPath matches a text that ends inside a path. An option such as -i, or an escape such as \n, is none.
	withinPath    = lazy.Regexp(`(?:^|[^\\-])\w$`)
	continuesName = lazy.Regexp(`^\w`)
)

// replacePath replaces a folder's path where it stands whole, so that /app is not found in /etc/app or /apple.
func replacePath(text, dir, mark string) string {
	if !strings.Contains(text, dir) {
		return text
	}
	pieces := strings.Split(text, dir)
	var out strings.Builder
	out.WriteString(pieces[0])
	for i, after := range pieces[1:] {
		before := pieces[i][max(0, len(pieces[i])-2):]
		isShort := strings.Count(dir, "/") < 3 // a longer one is not there by chance
		if isShort && withinPath().MatchString(before) || continuesName().MatchString(after) {
			out.WriteString(dir)
		} else {
			out.WriteString(mark)
		}
		out.WriteString(after)
	}
	return out.String()
}
