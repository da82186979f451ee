package lsp

import (
	"context"

	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
)

// A cursor is the place that a request is about, with the model of the files at that moment.
type cursor struct {
	document *document
	offset   int
	snapshot *analysis.Snapshot
}

// cursorAt returns nil for a document that the analysis does not have. model is one of the analysis's methods.
func (s *server) cursorAt(
	ctx context.Context,
	v *view,
	params positionParams,
	model func(context.Context) (*analysis.Snapshot, error),
) (*cursor, error) {
	d := v.document(params.TextDocument.URI)
	if !v.analysed(d) {
		return nil, nil
	}
	snapshot, err := model(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.unchanged(ctx, v); err != nil {
		return nil, err
	}
	return &cursor{document: d, offset: d.lines().offset(params.Position), snapshot: snapshot}, nil
}
