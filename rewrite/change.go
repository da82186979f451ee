package rewrite

import "github.com/varmigrate/varmigrate/internal/source"

// NewChange returns a change that was worked out elsewhere, for [Result.Write] to make as safely as a rewrite's.
// before is the text that the file at path was read with.
func NewChange(path, before, after string) Change {
	return Change{Path: path, Text: after, file: source.New(path, before)}
}
