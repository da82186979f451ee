package compile

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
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
	// stamp is the time of change that a private file is given.
	stamp time.Time
}

// A compiledTree is a compiled project as it is to lie in one output folder. Its analysis is of the compiled texts.
type compiledTree struct {
	*pathFinder
	out        string
	allAnchors []anchor
	allUses    []use
	warnings   []*source.Error

	// texts is as in [Compiled], and changed holds its paths and the folders above them.
	texts   map[string]string
	changed map[string]bool
	// owned lists the files that git and the settings do not exclude.
	owned []string
	// state holds the absolute paths that must stay with the source, and computed the patterns of those that cannot be
	// linked.
	state    []string
	computed map[string]*regexp.Regexp
	// entries holds the tree by relative path, with slashes.
	entries map[string]entry
}

func (c *Compiled) newTree(out string, options ansible.Options) (*compiledTree, error) {
	options.Loader = varfile.NewLoader(c.texts)
	stock, err := ansible.Open(c.project.Root, options)
	if err != nil {
		return nil, err
	}
	analysis, fault := reach.Follow(xref.New(stock), true)
	if fault != nil {
		return nil, fault
	}
	paths := newPathFinder(analysis)
	return &compiledTree{
		pathFinder: paths,
		out:        out,
		allAnchors: paths.anchors(),
		allUses:    paths.uses(),
		texts:      maps.Clone(c.texts),
		owned:      c.project.Paths,
		computed:   map[string]*regexp.Regexp{},
		entries:    map[string]entry{},
	}, nil
}

// layout lists the compiled tree.
func (t *compiledTree) layout() (map[string]entry, error) {
	t.findState()
	if err := filepath.WalkDir(t.root, t.addFound); err != nil {
		return nil, source.SystemError(t.Project.Loader.Show(t.root), "cannot be read", err)
	}
	for path, text := range t.texts {
		if !exists(path) {
			t.addAbsent(path, entry{mode: 0o644, text: text})
		}
	}
	for _, path := range t.state {
		if !ansible.Inside(path, t.root) || exists(path) || t.isOutput(path) {
			continue
		}
		for !exists(filepath.Dir(path)) { // nothing can be written through a link into a folder that is absent
			path = filepath.Dir(path)
		}
		if !t.holdsFactCache(path) { // Ansible cannot make that folder through a link, and would cache nothing
			t.addAbsent(path, t.linkBack(path))
		}
	}
	if err := t.redirect(); err != nil {
		return nil, err
	}
	stamp := pastStamp()
	for path, e := range t.entries {
		if e.mode.IsRegular() && t.isPrivate(path) {
			e.stamp = stamp
			t.entries[path] = e
		}
	}
	return t.entries, nil
}

func (t *compiledTree) placeOf(path string) string {
	relative, _ := filepath.Rel(t.root, path) // both are absolute
	return filepath.ToSlash(relative)
}

// wayBack gives the target of a link from a path's place in the compiled tree to the path.
func (t *compiledTree) wayBack(path string) string {
	target, _ := filepath.Rel(filepath.Dir(filepath.Join(t.out, t.placeOf(path))), path)
	return target
}

func (t *compiledTree) linkBack(path string) entry {
	return entry{mode: fs.ModeSymlink, target: t.wayBack(path), state: true}
}

// isOutput reports whether a path is in the output folder, or is an absent folder that will hold it.
func (t *compiledTree) isOutput(path string) bool {
	return ansible.Inside(path, t.out) || ansible.Inside(t.out, path) && !exists(path)
}

func (t *compiledTree) addFound(path string, found fs.DirEntry, err error) error {
	if err != nil || path == t.root {
		return err
	}
	info, err := found.Info()
	text, compiled := t.texts[path]
	switch place := t.placeOf(path); {
	case err != nil:
		return err
	case found.Name() == ".git" || path == t.out || ansible.IsCompiled(path):
	case found.Name() == "__pycache__": // Python makes its own in each tree
	case found.Type()&fs.ModeSymlink != 0:
		t.entries[place], err = t.copyOfLink(path)
		return err
	case !t.changesBelow(path) && (slices.Contains(t.state, path) || t.isUntracked(path, found)):
		t.entries[place] = t.linkBack(path)
	case compiled:
		t.entries[place] = entry{mode: info.Mode(), text: text}
	default:
		t.entries[place] = entry{mode: info.Mode(), from: path}
		return nil
	}
	if found.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// addAbsent adds what the source does not have, with the folders above it.
func (t *compiledTree) addAbsent(path string, e entry) {
	var missing []string
	for at := path; at != t.root; at = filepath.Dir(at) {
		if present, ok := t.entries[t.placeOf(at)]; !ok {
			missing = append(missing, t.placeOf(at))
		} else if !present.mode.IsDir() || at == path {
			return // what lies below a link is the source's
		}
	}
	for _, dir := range missing {
		t.entries[dir] = entry{mode: fs.ModeDir | 0o755}
	}
	t.entries[t.placeOf(path)] = e
}

// isPrivate reports whether git ignores a file of the tree, or its mode or a folder's keeps others from reading it.
func (t *compiledTree) isPrivate(place string) bool {
	const readable, searchable = 0o044, 0o011
	path := filepath.Join(t.root, place)
	if _, owned := slices.BinarySearch(t.owned, path); !owned || t.entries[place].mode&readable != readable {
		return true
	}
	for dir := filepath.Dir(path); dir != t.root; dir = filepath.Dir(dir) {
		if t.entries[t.placeOf(dir)].mode&searchable != searchable {
			return true
		}
	}
	return false
}

// copyOfLink gives a link that leads to the compiled form of its target if that is in the project, and otherwise to the
// same target.
func (t *compiledTree) copyOfLink(path string) (entry, error) {
	target, err := os.Readlink(path)
	resolved := target
	if !filepath.IsAbs(target) {
		resolved = filepath.Join(filepath.Dir(path), target)
	}
	relative, _ := filepath.Rel(t.root, path)
	switch inside := ansible.Inside(resolved, t.root); {
	case inside && (filepath.IsAbs(target) || !filepath.IsLocal(filepath.Join(filepath.Dir(relative), target))):
		target, _ = filepath.Rel(filepath.Dir(path), resolved)
	case !inside && !filepath.IsAbs(target):
		target, _ = filepath.Rel(filepath.Dir(filepath.Join(t.out, relative)), resolved)
	}
	return entry{mode: fs.ModeSymlink, target: target}, err
}

func (t *compiledTree) changesBelow(path string) bool {
	if t.changed == nil {
		t.changed = map[string]bool{}
		for changed := range t.texts {
			for ; !t.changed[changed]; changed = filepath.Dir(changed) {
				t.changed[changed] = true
			}
		}
	}
	return t.changed[path]
}

// isUntracked reports whether git or the settings exclude a file, or every file of a folder that has some.
func (t *compiledTree) isUntracked(path string, found fs.DirEntry) bool {
	if !found.IsDir() {
		_, tracked := slices.BinarySearch(t.owned, path)
		return !tracked
	}
	if at, _ := slices.BinarySearch(
		t.owned,
		path+string(filepath.Separator),
	); at < len(t.owned) &&
		ansible.Inside(t.owned[at], path) {
		return false
	}
	hasFile := false
	_ = filepath.WalkDir(
		path,
		func(_ string, below fs.DirEntry, err error) error { // what cannot be read is left to the source too
			hasFile = hasFile || err != nil || below.Type().IsRegular()
			if hasFile {
				return fs.SkipAll
			}
			return nil
		},
	)
	return hasFile
}
