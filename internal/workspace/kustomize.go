package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo/kustomize"
)

// Overlays gives the Kustomize patches that may apply to the workflows among the inputs.
// It looks in their whole repository, since a hook names only the files that have changed.
func (w *Workspace) Overlays() *kustomize.Overlays { return w.overlays() }

func (w *Workspace) readOverlays() *kustomize.Overlays {
	overlays := &kustomize.Overlays{Load: w.documents}
	var files, roots []string
	seen := map[string]bool{}
	for _, in := range w.Inputs {
		if in.Manifest == nil && in.Template == nil || seen[in.File.Dir()] {
			continue
		}
		seen[in.File.Dir()] = true
		if root := w.kustomizedRoot(in.File.Dir()); root != "" && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	if len(seen) == 0 {
		return overlays
	}
	entries := w.Entries
	if len(roots) > 0 {
		// The caller has reported the faults of its own paths, and the others are not its concern.
		outside, _ := w.Loader.Discover(
			roots,
			func(path string) bool { return IsData(path) || kustomize.IsKustomization(path) },
		)
		entries = slices.Concat(entries, outside)
	}
	for _, entry := range entries {
		if kustomize.IsKustomization(entry.Path) || IsData(entry.Path) && mayHoldPatches(w.Loader.Load(entry.Path).Text) {
			files = append(files, entry.Abs)
		}
	}
	slices.Sort(files)
	for _, path := range slices.Compact(files) {
		for _, document := range w.documents(path) {
			overlays.Add(path, document)
		}
	}
	return overlays
}

// mayHoldPatches reports whether a text may be a resource of Argo CD or Flux with Kustomize's patches in it.
func mayHoldPatches(text string) bool {
	return strings.Contains(text, "patches") && strings.Contains(text, "kustomize")
}

// kustomizedRoot gives the top of a folder's repository, if there is a kustomization in the folder or above it.
// Kustomize reads a file only through such a one. Outside a repository it gives the working folder, if that holds both.
func (w *Workspace) kustomizedRoot(dir string) string {
	var working string
	kustomized := false
	for ; ; dir = filepath.Dir(dir) {
		kustomized = kustomized || slices.ContainsFunc(kustomize.FileNames, func(name string) bool {
			return w.Loader.IsFile(filepath.Join(dir, name))
		})
		switch {
		case kustomized && w.Loader.IsRepository(dir):
			return dir
		case w.Loader.IsRepository(dir), dir == filepath.Dir(dir):
			return working
		case kustomized && dir == w.Loader.Abs("."):
			working = dir
		}
	}
}

func (w *Workspace) documents(path string) []*yaml.Node {
	if !w.Loader.IsFile(path) {
		return nil
	}
	// Kustomize cannot apply a file that does not parse.
	parsed, err := w.Loader.Load(path).YAML()
	if err != nil {
		return nil
	}
	return parsed.Documents
}
