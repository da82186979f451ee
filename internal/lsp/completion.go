package lsp

import (
	"context"
	"fmt"
)

func (s *server) completion(ctx context.Context, v *view, params positionParams) (*completionList, error) {
	at, err := s.cursorAt(ctx, v, params, v.analysis.Mended)
	if at == nil {
		return nil, err
	}
	found, err := s.assistant.Complete(ctx, at.snapshot, at.document.path, at.document.text, at.offset)
	if found == nil || err != nil {
		return nil, err
	}
	typed := at.document.lines().rangeOf(found.Start, found.End)
	items := make([]completionItem, len(found.Items))
	for i, item := range found.Items {
		items[i] = completionItem{
			Label:    item.Name,
			Kind:     completionVariable,
			Detail:   item.Detail,
			SortText: fmt.Sprintf("%07d", i), // the nearest names come first
			TextEdit: textEdit{Range: typed, NewText: item.Name},
		}
	}
	// Only the names that start with the typed text are listed, so the client must ask again when that changes.
	return &completionList{IsIncomplete: true, Items: items}, nil
}
