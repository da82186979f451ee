package check

import (
	"context"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Shared is what a command that has loaded its paths already exchanges with the public runner of lint. It travels in
// the context, so that the runner's API has no type that other programs cannot make.
type Shared struct {
	// Workspace holds the paths, loaded with the options Go and Places. The runner reads nothing again and fixes nothing.
	Workspace *workspace.Workspace
	// Focus, if it is not nil, holds the only files whose findings are wanted. They are the same as in a full run.
	Focus map[*varfile.File]bool
	// IndexOf, if it is set, stands in for [xref.New], so that the command can share the index.
	IndexOf func(*ansible.Project) *xref.Index
	// Fixes is set by the runner, to those of the findings that have one.
	Fixes map[*varfile.File][]*Fix
}

type sharedKey struct{}

// WithShared returns a context for one run of lint.
func WithShared(ctx context.Context, shared *Shared) context.Context {
	return context.WithValue(ctx, sharedKey{}, shared)
}

// SharedIn returns what [WithShared] was given, or nil.
func SharedIn(ctx context.Context) *Shared {
	shared, _ := ctx.Value(sharedKey{}).(*Shared)
	return shared
}

// Wanted reports whether the findings in a file are wanted. A rule may skip the work that can lead to no others.
func (s *Session) Wanted(f *varfile.File) bool { return s.shared.Focus == nil || s.shared.Focus[f] }

// IndexOf returns the index of a project.
func (s *Session) IndexOf(project *ansible.Project) *xref.Index {
	if s.shared.IndexOf != nil {
		return s.shared.IndexOf(project)
	}
	return xref.New(project)
}
