package rules

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo/kustomize"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A scriptFile is what the fixes of all scripts in a file need to know of it. Each part is worked out on demand.
type scriptFile struct {
	anchored          func() map[*yaml.Node]bool
	reliance          func() kustomize.Reliance
	namesEnvPositions func() bool
}

func newScriptFile(found *workspace.Workspace, in *workspace.Input) *scriptFile {
	return &scriptFile{
		anchored: sync.OnceValue(func() map[*yaml.Node]bool {
			parsed, _ := in.File.YAML() // the manifest came from it
			scalars := map[*yaml.Node]bool{}
			addAnchored(scalars, parsed.Documents)
			return scalars
		}),
		reliance: sync.OnceValue(
			func() kustomize.Reliance { return found.Overlays().On(in.Manifest.Resources()) },
		),
		namesEnvPositions: sync.OnceValue(func() bool { return envPosition().MatchString(in.File.Text) }),
	}
}

func addAnchored(scalars map[*yaml.Node]bool, nodes []*yaml.Node) {
	for _, n := range nodes {
		if n.Anchor != "" {
			source.EachScalar(n, func(scalar *yaml.Node) { scalars[scalar] = true })
		} else {
			addAnchored(scalars, n.Content)
		}
	}
}

// isAnchored reports whether an alias can bring a scalar to another place, with another env or other values.
func (f *scriptFile) isAnchored(scalar *yaml.Node) bool { return f.anchored()[scalar] }

// overlayObstacle says why Kustomize may undo one half of a fix, or fail after it.
func (f *scriptFile) overlayObstacle(script *yaml.Node) string {
	reliance := f.reliance()
	startsScript := func(key string) bool { return key == "env" || key == "command" }
	touched := reliance.PatchFor != "" || reliance.Texts[script] != ""
	for _, write := range reliance.Writes {
		touched = touched || slices.ContainsFunc(write.Keys, startsScript)
	}
	for key := range reliance.Keys {
		touched = touched || key != nil && startsScript(key.Value)
	}
	if touched {
		return "Kustomize patches or reads the script, its command or an env"
	}
	return ""
}

// patchedValues lists what Kustomize may set a parameter to.
func (f *scriptFile) patchedValues() (values []string) {
	for _, write := range f.reliance().Writes {
		if slices.Contains(write.Keys, "parameters") {
			values = append(values, write.Value)
		}
	}
	return values
}
