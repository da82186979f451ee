package compile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/project"
)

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
	after, written := manifest{manifestVersion, map[string]string{}}, Written{Compiled: len(c.texts)}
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
