package lsp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A locator gives the places of the model as the client knows them. It serves one request.
type locator struct {
	view *view
	// folders holds the client's path of each workspace folder, by its real path.
	folders map[string]string
	closed  map[*varfile.File]*mapper
}

func (v *view) locator() *locator {
	l := &locator{view: v, folders: map[string]string{}, closed: map[*varfile.File]*mapper{}}
	for _, folder := range v.folders {
		l.folders[vfs.Disk().Real(folder)] = folder
	}
	return l
}

// uri keeps to the links by which the client came to a file or its folder, or the client would open the file twice.
func (l *locator) uri(real string) documentURI {
	if d := l.view.documentAt(real); d != nil {
		return d.uri
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(l.folders))) {
		if below, err := filepath.Rel(folder, real); err == nil && ansible.Inside(real, folder) {
			return uriOf(filepath.Join(l.folders[folder], below))
		}
	}
	return uriOf(real)
}

func (l *locator) lines(f *varfile.File) *mapper {
	if d := l.view.documentAt(f.Abs); d != nil {
		return d.lines()
	}
	if l.closed[f] == nil {
		l.closed[f] = newDiskMapper(f.Text, l.view.encoding)
	}
	return l.closed[f]
}

func (l *locator) location(f *varfile.File, start, end int) location {
	return location{URI: l.uri(f.Abs), Range: l.lines(f).rangeOf(start, end)}
}

// addEdits adds the edits of one file to a workspace edit.
func (s *server) addEdits(to *workspaceEdit, l *locator, f *varfile.File, edits []source.Edit) error {
	if why := whyNoEdit(f.Text); why != "" {
		return failure(codeRequestFailed, "%s %s; make this change from the command line", f.Path, why)
	}
	target := versionedTextDocumentIdentifier{URI: l.uri(f.Abs)}
	if d := l.view.documentAt(f.Abs); d != nil {
		if d.text != f.Text {
			return failure(codeContentModified, "%s has changed since the request", f.Path)
		}
		target.Version = &d.version
	}
	converted := make([]textEdit, len(edits))
	for i, edit := range edits {
		converted[i] = textEdit{Range: l.lines(f).rangeOf(edit.Start, edit.End), NewText: edit.Text}
	}
	if s.client.Workspace.WorkspaceEdit.DocumentChanges {
		to.DocumentChanges = append(to.DocumentChanges, textDocumentEdit{TextDocument: target, Edits: converted})
		return nil
	}
	if to.Changes == nil {
		to.Changes = map[documentURI][]textEdit{}
	}
	to.Changes[target.URI] = converted
	return nil
}

// whyNoEdit says why an editor could not be trusted with an edit of a text, or returns "".
func whyNoEdit(text string) string {
	switch {
	case !utf8.ValidString(text):
		return "is not UTF-8, so an editor may not keep its bytes"
	case strings.Count(text, "\r") > strings.Count(text, "\r\n"):
		return "has a carriage return with no line feed, which only some editors count as a line's end"
	}
	return ""
}
