package compile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An entry is one folder, file or link of the compiled tree.
type entry struct {
	mode fs.FileMode
	// A file has a text, or is a copy of from. A link has a target.
	text, from, target string
	// state is set for a link to the source.
	state bool
}

// layout lists the compiled tree by relative path.
func (c *Compiled) layout(out string) (map[string]entry, error) {
	root := c.project.Root
	entries := map[string]entry{}
	place := func(path string) string {
		relative, _ := filepath.Rel(root, path) // both are absolute
		return relative
	}
	linkBack := func(path, to string) entry {
		target, _ := filepath.Rel(filepath.Dir(filepath.Join(out, place(path))), to)
		return entry{mode: fs.ModeSymlink, target: target, state: path == to}
	}
	state := slices.Concat(c.state, c.project.Settings.State, c.ignoredByName())
	err := filepath.WalkDir(root, func(path string, found fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := found.Info()
		text, compiled := c.texts[path]
		switch {
		case err != nil:
			return err
		case found.Name() == ".git" || path == out || exists(filepath.Join(path, project.CompiledMark)):
		case found.Type()&fs.ModeSymlink != 0:
			entries[place(path)], err = c.copyOfLink(path, out)
			return err
		case !c.changesBelow(path) && (slices.Contains(state, path) || c.isUntracked(path, found)):
			entries[place(path)] = linkBack(path, path)
		case compiled:
			entries[place(path)] = entry{mode: info.Mode(), text: text}
		default:
			entries[place(path)] = entry{mode: info.Mode(), from: path}
			return nil
		}
		if found.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	add := func(path string, e entry) {
		var missing []string
		for dir := filepath.Dir(place(path)); dir != "."; dir = filepath.Dir(dir) {
			if above, ok := entries[dir]; !ok {
				missing = append(missing, dir)
			} else if !above.mode.IsDir() {
				return // what lies below a link is the source's
			}
		}
		for _, dir := range missing {
			entries[dir] = entry{mode: fs.ModeDir | 0o755}
		}
		entries[place(path)] = e
	}
	for _, path := range slices.Sorted(slices.Values(state)) {
		if ansible.Inside(path, root) && !exists(path) {
			add(path, linkBack(path, path))
		}
	}
	for path, text := range c.texts {
		if !exists(path) {
			add(path, entry{mode: 0o644, text: text})
		}
	}
	if err != nil {
		return nil, source.SystemError(c.project.Loader.Show(root), "cannot be read", err)
	}
	return entries, nil
}

// copyOfLink gives a link that leads to the compiled form of its target if that is in the project, and otherwise to the same target.
func (c *Compiled) copyOfLink(path, out string) (entry, error) {
	target, err := os.Readlink(path)
	resolved := target
	if !filepath.IsAbs(target) {
		resolved = filepath.Join(filepath.Dir(path), target)
	}
	relative, _ := filepath.Rel(c.project.Root, path)
	switch inside := ansible.Inside(resolved, c.project.Root); {
	case inside && (filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(relative), target))):
		target, _ = filepath.Rel(filepath.Dir(path), resolved)
	case !inside && !filepath.IsAbs(target):
		target, _ = filepath.Rel(filepath.Dir(filepath.Join(out, relative)), resolved)
	}
	return entry{mode: fs.ModeSymlink, target: target}, err
}

func (c *Compiled) changesBelow(path string) bool {
	if c.changed == nil {
		c.changed = map[string]bool{}
		for changed := range c.texts {
			for ; !c.changed[changed]; changed = filepath.Dir(changed) {
				c.changed[changed] = true
			}
		}
	}
	return c.changed[path]
}

// isUntracked reports whether git or the settings exclude a file, or every file of a folder that has some.
func (c *Compiled) isUntracked(path string, found fs.DirEntry) bool {
	if !found.IsDir() {
		_, tracked := slices.BinarySearch(c.project.Paths, path)
		return !tracked
	}
	if at, _ := slices.BinarySearch(c.project.Paths, path+string(filepath.Separator)); at < len(c.project.Paths) && ansible.Inside(c.project.Paths[at], path) {
		return false
	}
	hasFile := false
	_ = filepath.WalkDir(path, func(_ string, below fs.DirEntry, err error) error { // what cannot be read is left to the source too
		if hasFile = hasFile || err != nil || below.Type().IsRegular(); hasFile {
			return fs.SkipAll
		}
		return nil
	})
	return hasFile
}

// ignoredByName lists the folders that a .gitignore names outright and the project mentions, which a run may yet create.
func (c *Compiled) ignoredByName() []string {
	var paths []string
	files := c.project.Files()
	for _, path := range c.project.Paths {
		if filepath.Base(path) != ".gitignore" {
			continue
		}
		for line := range strings.Lines(c.project.Loader.Load(path).Text) {
			name := strings.Trim(strings.TrimSpace(line), "/")
			if name == "" || strings.ContainsAny(name, `*?[]!#\`) || !filepath.IsLocal(name) {
				continue
			}
			mentions := func(f *varfile.File) bool { return strings.Contains(f.Text, filepath.Base(name)+"/") }
			if ignored := filepath.Join(filepath.Dir(path), name); exists(ignored) || strings.HasSuffix(strings.TrimSpace(line), "/") && slices.ContainsFunc(files, mentions) {
				paths = append(paths, ignored)
			}
		}
	}
	return paths
}
