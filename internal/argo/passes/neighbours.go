package passes

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/kustomize"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// neighbours knows what other tools match in a manifest before Argo reads it.
type neighbours struct {
	kustomize.Reliance
	// reshapedBy is a kustomization that changes which steps run, or what values they get.
	reshapedBy string
	// show gives a path as the report spells it.
	show func(string) string
}

func newNeighbours(found *workspace.Workspace, manifests ...*argo.Manifest) neighbours {
	var resources []*yaml.Node
	for _, manifest := range manifests {
		resources = append(resources, manifest.Resources()...)
	}
	n := neighbours{Reliance: found.Overlays().On(resources), show: found.Loader.Show}
	// A patch shows only a part of the workflow.
	n.reshapedBy = n.PatchFor
	changesCourse := func(w kustomize.Write) bool { return argo.ChangesCourse(w.Keys, w.Value) }
	if i := slices.IndexFunc(n.Writes, changesCourse); i >= 0 {
		n.reshapedBy = n.Writes[i].File
	}
	return n
}

// matched refuses to change a part of a site's text that another tool looks for.
func (n neighbours) matched(site argo.Site, part string) *pass.Refusal {
	switch {
	case strings.Contains(part, argo.KubeflowRunID) && site.Scope.InKubeflow():
		return pass.Refuse("Kubeflow replaces this very text by its run id before Argo sees it")
	case n.Texts[site.Scalar] != "":
		return &pass.Refusal{
			Cause:  "Kustomize compares, splits or copies this text",
			Detail: n.show(n.Texts[site.Scalar]),
		}
	case site.Field == argo.OutputReference && n.Keys[site.Key] != "":
		return &pass.Refusal{
			Cause:  "Kustomize names the key parameter, which would become expression",
			Detail: n.show(n.Keys[site.Key]),
		}
	default:
		return nil
	}
}

// reshaped refuses a rewrite that rests on which steps run or on the values shown, if a patch changes those.
func (n neighbours) reshaped() *pass.Refusal {
	if n.reshapedBy == "" {
		return nil
	}
	return &pass.Refusal{
		Cause:  "Kustomize changes which steps run or what values they get, on which this rewrite depends",
		Detail: n.show(n.reshapedBy),
	}
}
