package compile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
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

// Written says what a compiled tree holds.
type Written struct {
	Files, Compiled int
	// Linked lists the paths that lead back to the source.
	Linked []string
}

// Write makes the compiled tree in a folder that is new, empty, or an earlier compiled tree.
func (c *Compiled) Write(out string) (Written, error) {
	target := resolved(out)
	if ansible.Inside(c.project.Root, target) {
		return Written{}, fmt.Errorf("%s holds the source; choose a folder of its own for the compiled tree", out)
	}
	before, err := readManifest(out)
	if err != nil {
		return Written{}, err
	}
	entries, err := c.layout(target)
	if err != nil {
		return Written{}, err
	}
	after, written := manifest{manifestVersion, map[string]string{}}, Written{Compiled: len(c.Texts)}
	paths := slices.Sorted(maps.Keys(entries))
	for _, path := range paths {
		kind := kindOf(entries[path].mode)
		if after.Wrote[filepath.ToSlash(path)] = kind; kind == "file" {
			written.Files++
		} else if entries[path].state {
			written.Linked = append(written.Linked, path)
		}
		if err := before.allows(out, path, kind); err != nil {
			return Written{}, err
		}
	}
	err = os.MkdirAll(out, 0o777)
	if err == nil {
		err = before.clear(out, after)
	}
	// The list comes first, so that a run which is cut short leaves nothing that the next would take for the user's.
	if text, _ := json.MarshalIndent(after, "", " "); err == nil {
		err = os.WriteFile(filepath.Join(out, project.CompiledMark), append(text, '\n'), 0o666)
	}
	for _, path := range paths {
		if err == nil {
			err = entries[path].write(filepath.Join(out, path))
		}
	}
	if err != nil {
		return Written{}, fmt.Errorf("the compiled tree is incomplete: %w", err)
	}
	return written, nil
}

// resolved gives the real path of what may not exist yet.
func resolved(path string) string {
	abs, _ := filepath.Abs(path)
	if found, err := filepath.EvalSymlinks(abs); err == nil || abs == filepath.Dir(abs) {
		return found
	}
	return filepath.Join(resolved(filepath.Dir(abs)), filepath.Base(abs))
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

func (e entry) write(path string) error {
	switch kindOf(e.mode) {
	case "folder":
		return cmp.Or(os.MkdirAll(path, 0o700), os.Chmod(path, e.mode.Perm()|0o700))
	case "link":
		return os.Symlink(e.target, path)
	}
	var content io.Reader = strings.NewReader(e.text)
	if e.from != "" {
		original, err := os.Open(e.from)
		if err != nil {
			return err
		}
		defer original.Close() //nolint:errcheck // it is only read
		content = original
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Chmod(e.mode), file.Close())
}
