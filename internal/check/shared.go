package check

import (
	"context"

	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Shared is what a command that has loaded its paths already exchanges with the public runner of lint. It travels in
// the context, so that the runner's API has no type that other programs cannot make.
type Shared struct {
	// Workspace holds the paths, loaded with the options Go and Places. The runner reads nothing again and fixes nothing.
	Workspace *workspace.Workspace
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
