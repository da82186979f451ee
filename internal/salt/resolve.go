package salt

import (
	"path/filepath"
	"regexp"
	"sort"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// resolve finds the files that a name may stand for, in which * is a computed part. The root of the tree is not known,
// so the files whose paths end that way are taken, from the nearest folder above that has any.
func (f *finder) resolve(from *varfile.File, pattern string) []string {
	pattern = strings.TrimPrefix(pattern, "salt://")
	if strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
		pattern = filepath.ToSlash(filepath.Join(filepath.Dir(from.Abs), pattern))
	}
	base := pattern[strings.LastIndex(pattern, "/")+1:]
	candidates := f.byBase[base]
	if strings.Contains(base, ansible.Wildcard) {
		candidates = f.paths
		if strings.Trim(pattern, "*/") == "" || filepath.Ext(base) == "" || strings.HasSuffix(base, ansible.Wildcard) {
			return nil
		}
	}
	ending := regexp.MustCompile(
		`(^|/)` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(pattern, "/")), `\*`, ".*") + "$",
	)
	tail := pattern[strings.LastIndex(pattern, ansible.Wildcard)+1:]
	tried := 0
	for _, dir := range foldersAbove(from.Abs) {
		near := below(candidates, dir)
		if len(near) == tried {
			continue
		}
		tried = len(near)
		var matching []string
		for _, path := range near {
			if slashed := filepath.ToSlash(path); strings.HasSuffix(slashed, tail) && ending.MatchString(slashed) {
				matching = append(matching, path)
			}
		}
		if len(matching) > 0 {
			return matching
		}
	}
	return nil
}

// foldersAbove lists those of a path, the nearest first.
func foldersAbove(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != path; dir, path = filepath.Dir(dir), dir {
		dirs = append(dirs, dir)
	}
	return dirs
}

// below gives the part of some sorted paths that lies in a folder.
func below(paths []string, dir string) []string {
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	paths = paths[sort.SearchStrings(paths, prefix):]
	return paths[:sort.Search(len(paths), func(i int) bool { return !strings.HasPrefix(paths[i], prefix) })]
}
