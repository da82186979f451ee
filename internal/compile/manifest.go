package compile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
)

const manifestVersion = 1

// A manifest lists what compile wrote into a folder, which is all that it may replace or remove there.
type manifest struct {
	Version int `json:"version"`
	// Wrote holds file, link or folder for each path.
	Wrote map[string]string `json:"wrote"`
}

func kindOf(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "folder"
	case mode&fs.ModeSymlink != 0:
		return "link"
	}
	return "file"
}

func readManifest(out string) (manifest, error) {
	var m manifest
	present, err := os.ReadDir(out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(present) == 0 {
		return m, nil
	}
	if err != nil {
		return m, source.SystemError(out, "cannot hold the compiled tree", err)
	}
	text, err := os.ReadFile(filepath.Join(out, project.CompiledMark))
	switch {
	case err != nil || json.Unmarshal(text, &m) != nil:
		return m, fmt.Errorf("%s is not empty, and compile did not make it; choose another folder", out)
	case m.Version > manifestVersion:
		return m, fmt.Errorf("a newer varmigrate made %s; upgrade, or choose another folder", out)
	}
	return m, nil
}

// wrote reports whether what is at a path now is what compile put there, and not behind a link.
func (m manifest) wrote(out, path string) bool {
	info, err := os.Lstat(filepath.Join(out, path))
	return err == nil && filepath.IsLocal(path) && m.Wrote[filepath.ToSlash(path)] == kindOf(info.Mode()) && !behindLink(out, path)
}

func behindLink(out, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(out, dir)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// allows fails if putting something at a path would destroy what compile did not write.
func (m manifest) allows(out, path, kind string) error {
	if behindLink(out, path) {
		return nil // the link is judged for itself
	}
	return filepath.WalkDir(filepath.Join(out, path), func(at string, found fs.DirEntry, err error) error {
		relative, _ := filepath.Rel(out, at)
		switch {
		case err != nil || found.IsDir() && kind == "folder":
			return fs.SkipAll
		case !m.wrote(out, relative):
			return fmt.Errorf("%s is in the way, and compile did not write it; move it to the source if it is to be kept, or else remove it", at)
		}
		return nil
	})
}

// clear removes what compile wrote before, but for the folders that are still needed or that hold something else.
func (m manifest) clear(out string, after manifest) error {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(m.Wrote))) {
		isFolder := m.Wrote[path] == "folder"
		if !m.wrote(out, filepath.FromSlash(path)) || isFolder && after.Wrote[path] == "folder" {
			continue
		}
		if err := os.Remove(filepath.Join(out, path)); err != nil && !isFolder {
			return err
		}
	}
	return nil
}
