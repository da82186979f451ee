package gitfiles

import (
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Filtered file passes through a filter, such as git-crypt's, on its way into the repository.
type Filtered struct {
	Filter string
	// Blob is the id of what the filter made of the file when it was last staged. It is empty for a new file.
	Blob string
}

// Filters returns the filtered files of the work tree at top, by absolute path. Those that git ignores are left out.
func Filters(top string) (map[string]Filtered, error) {
	// The tag before each entry tells a new file, which has only a name, from one that is staged.
	listing, err := output(command(top, []string{"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"}))
	if err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	var names strings.Builder
	for entry := range strings.FieldsFuncSeq(string(listing), func(r rune) bool { return r == 0 }) {
		name, isNew := strings.CutPrefix(entry, "? ")
		if !isNew {
			var about string
			about, name, _ = strings.Cut(entry, "\t")
			blobs[name] = strings.Fields(about)[2] // after the tag and the mode
		}
		names.WriteString(name + "\x00")
	}
	return askFilters(command(top, []string{"check-attr", "-z", "--stdin", "filter"}), names.String(), blobs)
}

// NoneFiltered reports whether git says that no filter applies to any of some absolute paths in the work tree at top.
// It is far quicker than [Filters], since git lists no folder for it.
func NoneFiltered(top string, paths []string) bool {
	var names strings.Builder
	for _, path := range paths {
		name, err := filepath.Rel(top, path)
		if err != nil {
			return false
		}
		names.WriteString(filepath.ToSlash(name) + "\x00")
	}
	filtered, err := askFilters(command(top, []string{"check-attr", "-z", "--stdin", "filter"}), names.String(), nil)
	return err == nil && len(filtered) == 0
}

// askFilters runs git check-attr for some names, each of which ends with a zero byte.
func askFilters(ask *exec.Cmd, names string, blobs map[string]string) (map[string]Filtered, error) {
	ask.Stdin = strings.NewReader(names)
	ask.Env = append(ask.Env, "GIT_FLUSH=0") // or each answer is a write of its own
	answers, err := output(ask)
	if err != nil {
		return nil, err
	}
	filtered := map[string]Filtered{}
	for fields := strings.Split(string(answers), "\x00"); len(fields) > 2; fields = fields[3:] {
		if name, filter := fields[0], fields[2]; filter != "unspecified" && filter != "unset" {
			filtered[filepath.Join(ask.Dir, name)] = Filtered{Filter: filter, Blob: blobs[name]}
		}
	}
	return filtered, nil
}

// A TreeEntry is a file or submodule of a revision.
type TreeEntry struct{ Mode, ID, Name string }

// TreeEntries reads what `git ls-tree -r -z` prints.
func TreeEntries(listing string) iter.Seq[TreeEntry] {
	return func(yield func(TreeEntry) bool) {
		for line := range strings.SplitSeq(listing, "\x00") {
			about, name, found := strings.Cut(line, "\t")
			if fields := strings.Fields(about); found && !yield(TreeEntry{Mode: fields[0], ID: fields[2], Name: name}) {
				return
			}
		}
	}
}

// FiltersInTree is [Filters] for a revision, as `git ls-tree -r -z` lists it.
func FiltersInTree(top, listing string) (map[string]Filtered, error) {
	// Before 2.40, git reads a revision's attributes only through an index. This one holds names, and no text.
	temp, err := os.MkdirTemp("", "varmigrate-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	withIndex := func(args ...string) *exec.Cmd {
		cmd := command(top, append([]string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, args...))
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(temp, "index"))
		return cmd
	}
	stage := withIndex("update-index", "-z", "--index-info")
	stage.Stdin = strings.NewReader(listing)
	if err := stage.Run(); err != nil {
		return nil, err
	}
	blobs := map[string]string{}
	var names strings.Builder
	for entry := range TreeEntries(listing) {
		blobs[entry.Name] = entry.ID
		names.WriteString(entry.Name + "\x00")
	}
	return askFilters(withIndex("check-attr", "--cached", "-z", "--stdin", "filter"), names.String(), blobs)
}
