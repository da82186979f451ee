package lsp

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
)

// codeActions offers the fix of each finding on the lines of a range, and all the file's fixes at once.
func (s *server) codeActions(ctx context.Context, v *view, params codeActionParams) ([]codeAction, error) {
	actions := []codeAction{}
	d := v.document(params.TextDocument.URI)
	if !v.analysed(d) {
		return actions, nil
	}
	report, err := v.findings(ctx)
	if stale := s.unchanged(ctx, v); stale != nil {
		return nil, stale
	}
	if err != nil {
		return actions, nil // the diagnostics say why, and some clients ask at every move of the cursor
	}
	only := params.Context.Only
	fixable := false
	for _, finding := range report.Findings[d.path] {
		if !finding.Fixable {
			continue
		}
		fixable = true
		if wanted(only, kindQuickFix) && shareALine(findingRange(d, finding), params.Range) {
			// A fix that cannot be written is not offered, and the others still are.
			if action, err := s.quickFix(v.locator(), d, finding); err == nil {
				actions = append(actions, action)
			}
		}
	}
	if !fixable || !wanted(only, kindFixAll) || len(only) == 0 && len(actions) == 0 {
		return actions, nil
	}
	all := codeAction{
		Title: "Make all of varmigrate's fixes in this file",
		Kind:  kindFixAll,
		Data:  &textDocumentIdentifier{URI: d.uri},
	}
	// It takes several rounds of all the rules, so it waits until it is chosen if the client allows that.
	support := s.client.TextDocument.CodeAction
	if len(only) > 0 || !support.DataSupport || !slices.Contains(support.ResolveSupport.Properties, "edit") {
		if all, err = s.resolveCodeAction(ctx, v, all); err != nil {
			return nil, err
		}
	}
	return append(actions, all), nil
}

// wanted reports whether a kind is one of those that the client asks for, or lies below one.
func wanted(only []string, kind string) bool {
	covers := func(asked string) bool { return asked == "" || strings.HasPrefix(kind+".", asked+".") }
	return len(only) == 0 || slices.ContainsFunc(only, covers)
}

func shareALine(a, b textRange) bool { return a.Start.Line <= b.End.Line && b.Start.Line <= a.End.Line }

func (s *server) quickFix(l *locator, d *document, finding analysis.Finding) (codeAction, error) {
	edits, err := finding.Edits()
	if err != nil {
		return codeAction{}, err
	}
	action := codeAction{
		Title:       "Fix " + finding.Rule + ": " + finding.Advice,
		Kind:        kindQuickFix,
		Diagnostics: []diagnostic{s.diagnosticOf(l, d, finding)},
		IsPreferred: true,
		Edit:        &workspaceEdit{},
	}
	return action, s.addEdits(action.Edit, l, finding.In, edits)
}

// resolveCodeAction gives fix-all its edit, for the text as it is now.
func (s *server) resolveCodeAction(ctx context.Context, v *view, action codeAction) (codeAction, error) {
	if action.Edit != nil {
		return action, nil
	}
	if action.Data == nil || !v.analysed(v.document(action.Data.URI)) {
		return action, failure(jsonrpc2.CodeInvalidParams, "the action is not for a file that is open")
	}
	d := v.document(action.Data.URI)
	snapshot, err := v.analysis.Snapshot(ctx)
	if err != nil {
		return action, err
	}
	edits, err := snapshot.FixAll(ctx, d.path)
	if err != nil {
		return action, err
	}
	action.Edit = &workspaceEdit{}
	action.Data = nil
	if err := s.addEdits(action.Edit, v.locator(), snapshot.File(d.path), edits); err != nil {
		return action, err
	}
	return action, s.unchanged(ctx, v)
}
