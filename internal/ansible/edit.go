package ansible

import (
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Edited returns a file's text after changes to its sites, and then to its structure. A change without a scalar is to
// the whole file.
func Edited(
	f *varfile.File,
	changes []source.Change,
	structural []func(*source.Editor),
) (string, error) {
	edited, err := EditedFile(f, changes, structural)
	if err != nil {
		return "", err
	}
	return edited.Text, nil
}

// EditedFile is [Edited] for a caller that goes on to read the result, which then need not be parsed again.
func EditedFile(
	f *varfile.File,
	changes []source.Change,
	structural []func(*source.Editor),
) (*varfile.File, error) {
	if len(changes) > 0 && changes[0].Scalar == nil {
		var edits []source.Edit
		for _, change := range changes {
			edits = append(edits, change.Edits...)
		}
		text, err := source.Apply(f.Text, edits)
		return varfile.NewFile(source.New(f.Path, text), f.Abs), err
	}
	edited, err := editedYAML(f, changes, structural)
	if err != nil {
		return nil, err
	}
	return varfile.FromYAML(edited, f.Abs), nil
}

func editedYAML(
	f *varfile.File,
	changes []source.Change,
	structural []func(*source.Editor),
) (*source.YAML, error) {
	parsed, err := f.YAML()
	if err != nil {
		return nil, err
	}
	if len(structural) == 0 {
		return parsed.Rewritten(changes)
	}
	editor, err := parsed.Editor(changes)
	if err != nil {
		return nil, err
	}
	for _, edit := range structural {
		edit(editor)
	}
	return editor.Result()
}
