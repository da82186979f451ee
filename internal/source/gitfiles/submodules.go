package gitfiles

import (
	"maps"
	"path/filepath"
	"strings"
)

// AbsentSubmodules returns the staged commit of each submodule that is not checked out, by absolute path, in the work
// tree at top and in the submodules that are.
func AbsentSubmodules(top string) (map[string]string, error) {
	listing, err := command(top, []string{"ls-files", "-z", "--stage"}).Output()
	if err != nil {
		return nil, err
	}
	absent := map[string]string{}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		rest, isSubmodule := strings.CutPrefix(entry, "160000 ")
		if !isSubmodule {
			continue
		}
		about, name, _ := strings.Cut(rest, "\t")
		path := filepath.Join(top, name)
		if !IsTop(path) {
			absent[path], _, _ = strings.Cut(about, " ")
			continue
		}
		nested, err := AbsentSubmodules(path)
		if err != nil {
			return nil, err
		}
		maps.Copy(absent, nested)
	}
	return absent, nil
}
