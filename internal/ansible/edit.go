package ansible

import (
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Edited returns a file's text after changes to its sites, and then to its structure. A change without a scalar is to the whole file.
// With keepLines, what is removed leaves its lines empty.
func Edited(f *varfile.File, changes []source.Change, structural []func(*source.Editor), keepLines bool) (string, error) {
	if len(changes) > 0 && changes[0].Scalar == nil {
		var edits []source.Edit
		for _, change := range changes {
			edits = append(edits, change.Edits...)
		}
		return source.Apply(f.Text, edits)
	}
	parsed, err := f.YAML()
	if err != nil {
		return "", err
	}
	if len(structural) == 0 {
		return parsed.Rewrite(changes)
	}
	editor, err := parsed.Editor(changes)
	if err != nil {
		return "", err
	}
	editor.KeepLines = keepLines
	for _, edit := range structural {
		edit(editor)
	}
	return editor.Text()
}
