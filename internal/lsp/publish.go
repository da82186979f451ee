package lsp

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
	"github.com/varmigrate/varmigrate/rewrite"
)

// A publisher keeps the client's diagnostics in step with the open documents.
type publisher struct {
	*server
	// shown holds what the client has, and logged the errors that it has been told of and that still hold.
	shown  map[documentURI]published
	logged []rewrite.FileError
}

type published struct {
	document    *document
	diagnostics []diagnostic
}

func (s *server) publishFindings(ctx context.Context) {
	p := &publisher{server: s, shown: map[documentURI]published{}}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.findingsDue:
			p.publish(ctx)
		}
	}
}

func (p *publisher) publish(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	p.mu.Lock()
	v := p.view
	p.stopFindings()
	p.stopFindings = cancel
	p.mu.Unlock()

	p.clearClosed(ctx, v)
	if len(v.documents) == 0 {
		return
	}
	var report *analysis.Report
	var all map[*document][]diagnostic
	err := p.guarded(func() (err error) {
		if report, err = v.findings(ctx); err == nil {
			all = p.diagnostics(v, report)
		}
		return err
	})
	for _, d := range slices.Backward(v.documents) {
		if ctx.Err() != nil {
			return // the client has edited, so these are for an old version
		}
		if err != nil {
			p.show(ctx, d, []diagnostic{failureDiagnostic(d, err)})
		} else {
			p.show(ctx, d, all[d])
		}
	}
	if err == nil {
		p.logErrors(ctx, report.Errors)
		go p.prepareHover(ctx, v)
	}
}

func (v *view) findings(ctx context.Context) (*analysis.Report, error) {
	var paths []string
	for _, d := range v.documents {
		paths = append(paths, d.path)
	}
	return v.analysis.Findings(ctx, paths...)
}

func (p *publisher) clearClosed(ctx context.Context, v *view) {
	for _, uri := range slices.Sorted(maps.Keys(p.shown)) {
		if d := v.document(uri); d == nil || d.uri != uri {
			delete(p.shown, uri)
			p.notify(ctx, "textDocument/publishDiagnostics", publishDiagnosticsParams{URI: uri, Diagnostics: []diagnostic{}})
		}
	}
}

// show answers each version once, even if nothing has changed, since the client moves ranges by guesswork meanwhile.
func (p *publisher) show(ctx context.Context, d *document, diagnostics []diagnostic) {
	if last := p.shown[d.uri]; last.document == d && reflect.DeepEqual(last.diagnostics, diagnostics) {
		return
	}
	p.shown[d.uri] = published{document: d, diagnostics: diagnostics}
	params := publishDiagnosticsParams{URI: d.uri, Version: &d.version, Diagnostics: []diagnostic{}}
	params.Diagnostics = append(params.Diagnostics, diagnostics...)
	p.notify(ctx, "textDocument/publishDiagnostics", params)
}

// logErrors tells of the files that cannot be read, since those that are not open have no other place to say so.
func (p *publisher) logErrors(ctx context.Context, errs []rewrite.FileError) {
	for _, err := range errs {
		if !slices.Contains(p.logged, err) {
			p.notify(ctx, "window/logMessage", messageParams{Type: messageWarning, Message: err.Error()})
		}
	}
	p.logged = errs
}
