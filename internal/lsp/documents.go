package lsp

import (
	"context"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// A document is one version of an open file.
type document struct {
	uri     documentURI
	version int
	text    string
	// path is that of the URI, and real is the same without links.
	path, real string
	lines      func() *mapper
}

// A view is what the client had open at one moment. It never changes, though its analysis moves on.
type view struct {
	folders  []string
	encoding encoding
	// documents has the one that changed last at its end. Where links give a file two documents, the later counts.
	documents []*document
	analysis  *analysis.Analysis
}

func newView(folders []string, e encoding) *view {
	return &view{folders: folders, encoding: e, analysis: analysis.New(folders...)}
}

// analysedAfresh returns a view of the same documents that keeps nothing else.
func (v *view) analysedAfresh(folders []string) *view {
	next := newView(folders, v.encoding)
	next.documents = v.documents
	for _, d := range v.documents {
		next.analysis.SetText(d.path, d.text)
	}
	return next
}

// document returns nil if a file is not open. Two spellings of a URI name one document.
func (v *view) document(uri documentURI) *document {
	path := uri.path()
	return v.latest(func(d *document) bool { return d.path == path })
}

// documentAt returns the document that gives the text of a real path, or nil.
func (v *view) documentAt(real string) *document {
	return v.latest(func(d *document) bool { return d.real == real })
}

func (v *view) latest(wanted func(*document) bool) *document {
	for _, d := range slices.Backward(v.documents) {
		if wanted(d) {
			return d
		}
	}
	return nil
}

// analysed reports whether a document has the text that the analysis has for its file.
func (v *view) analysed(d *document) bool { return d != nil && v.documentAt(d.real).text == d.text }

func (v *view) without(path string) *view {
	next := *v
	next.documents = slices.DeleteFunc(slices.Clone(v.documents), func(d *document) bool { return d.path == path })
	return &next
}

func (v *view) with(uri documentURI, version int, text string) *view {
	d := &document{uri: uri, version: version, text: text, path: uri.path()}
	d.real = vfs.Disk().Real(d.path)
	e := v.encoding // so that the document does not keep this view, and through it all earlier texts
	d.lines = sync.OnceValue(func() *mapper { return newMapper(text, e) })
	next := v.without(d.path)
	next.documents = append(next.documents, d)
	next.analysis.SetText(d.path, text)
	return next
}

// change moves on to another view. Since the analysis is told under the same lock, a view that is still the server's
// has the same texts as its analysis.
func (s *server) change(next func(*view) *view) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view = next(s.view)
	s.stopFindings()
	s.findingsDue.raise()
}

func (s *server) currentView() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

// unchanged returns an error if the client has edited since a view, so that its positions may mean other places.
func (s *server) unchanged(ctx context.Context, v *view) error {
	if ctx.Err() == nil && !slices.Equal(s.currentView().documents, v.documents) {
		return failure(codeContentModified, "the text has changed since the request")
	}
	return ctx.Err()
}

// didOpen passes over a document that is no file, such as a buffer with no name, since it lies in no project.
func (s *server) didOpen(params didOpenParams) {
	if opened := params.TextDocument; opened.URI.path() != "" {
		s.change(func(v *view) *view { return v.with(opened.URI, opened.Version, opened.Text) })
		s.diskCheckDue.raise()
	}
}

func (s *server) didChange(params didChangeParams) {
	if d := s.currentView().document(params.TextDocument.URI); d != nil {
		text := applyChanges(d.text, params.ContentChanges, s.encoding)
		s.change(func(v *view) *view { return v.with(d.uri, params.TextDocument.Version, text) })
	}
}

func (s *server) didClose(params textDocumentParams) {
	d := s.currentView().document(params.TextDocument.URI)
	if d == nil {
		return
	}
	s.change(func(v *view) *view {
		next := v.without(d.path)
		if other := next.documentAt(d.real); other != nil {
			next.analysis.SetText(other.path, other.text)
		} else {
			next.analysis.DropText(d.real)
		}
		return next
	})
}
