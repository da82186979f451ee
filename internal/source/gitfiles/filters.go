package gitfiles

import (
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
	listing, err := command(top, []string{"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"}).Output()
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
	ask := command(top, []string{"check-attr", "-z", "--stdin", "filter"})
	ask.Stdin = strings.NewReader(names.String())
	answers, err := ask.Output()
	if err != nil {
		return nil, err
	}
	filtered := map[string]Filtered{}
	for fields := strings.Split(string(answers), "\x00"); len(fields) > 2; fields = fields[3:] {
		if name, filter := fields[0], fields[2]; filter != "unspecified" && filter != "unset" {
			filtered[filepath.Join(top, name)] = Filtered{Filter: filter, Blob: blobs[name]}
		}
	}
	return filtered, nil
}

// Init makes a new repository of a copy of some revision, so that git can be asked about its files.
// entries is that revision as `git ls-tree -r -z` lists it. The repository gets no objects.
func Init(dir, entries string) error {
	args := []string{"init", "--quiet", "--template="}
	const sha256Digits = 64
	if first := strings.Fields(entries[:min(len(entries), 100)]); len(first) > 2 && len(first[2]) == sha256Digits {
		args = append(args, "--object-format=sha256")
	}
	if err := command(dir, args).Run(); err != nil {
		return err
	}
	stage := command(dir, []string{"update-index", "-z", "--index-info"})
	stage.Stdin = strings.NewReader(entries)
	return stage.Run()
}
