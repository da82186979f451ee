// Package assist works out what the language server says at a place in a file: hovers and completions. It knows nothing
// of the protocol, and counts in bytes.
package assist

import (
	"context"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
)

// A Hover is a text about a range of a file.
type Hover struct {
	Markdown   string
	Start, End int
}

func hoverOver(span ast.Span, markdown string) *Hover {
	return &Hover{Markdown: markdown, Start: span.Start, End: span.End}
}

// A Completion holds the names that may replace a range of a text, the nearest first.
type Completion struct {
	Start, End int
	Items      []Item
}

// An Item is a name, and where it comes from. It never holds a value.
type Item struct{ Name, Detail string }

// An Assistant keeps what it has worked out for the latest snapshot. It is safe for concurrent use.
type Assistant struct {
	mu         sync.Mutex
	snapshot   *analysis.Snapshot
	explainers map[*xref.Index]*explain.Explainer
}

// New returns an assistant.
func New() *Assistant { return &Assistant{} }

func (a *Assistant) explainer(snapshot *analysis.Snapshot, index *xref.Index) *explain.Explainer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.snapshot != snapshot {
		a.snapshot = snapshot
		a.explainers = map[*xref.Index]*explain.Explainer{}
	}
	if a.explainers[index] == nil {
		a.explainers[index] = explain.NewExplainer(index)
	}
	return a.explainers[index]
}

// Prepare does ahead of time what the first hover in a file would wait for, until the context ends.
func (a *Assistant) Prepare(ctx context.Context, snapshot *analysis.Snapshot, path string) {
	// A hover reports bad settings.
	if index, _ := snapshot.Index(path); index != nil && ctx.Err() == nil {
		snapshot.File(path).Private()
		a.explainer(snapshot, index).Prepare(ctx)
	}
}

// Hover describes what is at an offset of a file, or returns nil.
func (a *Assistant) Hover(ctx context.Context, snapshot *analysis.Snapshot, path string, offset int) (*Hover, error) {
	f := snapshot.File(path)
	if f.Err != nil || offset < 0 || offset >= len(f.Text) {
		return nil, nil
	}
	if in := snapshot.Input(path); in != nil {
		if hover := hoverInRules(in, offset); hover != nil {
			return hover, nil
		}
		if hover := hoverInArgo(in, offset); hover != nil && !isAnsibleFile(snapshot, path) {
			return hover, nil
		}
	}
	index, err := snapshot.Index(path)
	if index == nil || index.Kind(f) == 0 {
		return nil, err
	}
	file := &ansibleFile{index: index, file: f, explainer: a.explainer(snapshot, index)}
	return file.hover(ctx, offset)
}

// Complete lists the names that fit at an offset of a text, or returns nil. The text is the editor's, which need not
// parse, and the snapshot may have another for that line.
func (a *Assistant) Complete(
	ctx context.Context,
	snapshot *analysis.Snapshot,
	path, text string,
	offset int,
) (*Completion, error) {
	if err := ctx.Err(); err != nil || offset < 0 || offset > len(text) {
		return nil, err
	}
	index, err := snapshot.Index(path)
	if f := snapshot.File(path); index != nil && index.Kind(f) != 0 {
		return (&ansibleFile{index: index, file: f}).complete(text, offset), nil
	}
	if completion := completeInArgo(path, text, offset); completion != nil {
		return completion, nil
	}
	return nil, err
}

// isAnsibleFile reports whether Ansible reads a file's tags, before anything else can.
func isAnsibleFile(snapshot *analysis.Snapshot, path string) bool {
	index, _ := snapshot.Index(path) // with bad settings there is no project
	return index != nil && len(index.Project.Sites(snapshot.File(path))) > 0
}

func covers(span ast.Span, offset int) bool { return span.Start <= offset && offset < span.End }
