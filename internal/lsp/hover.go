package lsp

import (
	"context"
	"slices"
	"time"
)

func (s *server) hover(ctx context.Context, v *view, params positionParams) (*hoverResult, error) {
	at, err := s.cursorAt(ctx, v, params, v.analysis.Mended)
	if at == nil {
		return nil, err
	}
	found, err := s.assistant.Hover(ctx, at.snapshot, at.document.path, at.offset)
	if found == nil || err != nil {
		return nil, err
	}
	// On a half-typed line the snapshot has an earlier text, which may name another variable.
	typed := at.document.text
	analysed := at.snapshot.File(at.document.path).Text
	if found.End > len(typed) || typed[found.Start:found.End] != analysed[found.Start:found.End] {
		return nil, nil
	}
	contents := markupContent{Kind: plainText, Value: found.Markdown}
	if slices.Contains(s.client.TextDocument.Hover.ContentFormat, markdown) {
		contents.Kind = markdown
	}
	return &hoverResult{Contents: contents, Range: at.document.lines().rangeOf(found.Start, found.End)}, nil
}

// typingPause is how long the keys must rest before work is done that the next one would waste.
const typingPause = 300 * time.Millisecond

// prepareHover does what the first hover in the latest document would wait for.
func (s *server) prepareHover(ctx context.Context, v *view) {
	select {
	case <-ctx.Done():
		return
	case <-time.After(typingPause):
	}
	// A hover meets the same error, and reports it.
	_ = s.guarded(func() error {
		snapshot, err := v.analysis.Mended(ctx)
		if err == nil {
			s.assistant.Prepare(ctx, snapshot, v.documents[len(v.documents)-1].path)
		}
		return err
	})
}
