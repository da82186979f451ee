package report

import (
	"os"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
)

// repositoryPaths returns a function that spells a path as GitHub needs it: from the top of the repository, with
// slashes.
// Outside a repository, a path stays as it is.
func repositoryPaths() func(path string) string {
	workDir, err := os.Getwd()
	if err == nil {
		workDir, err = filepath.EvalSymlinks(workDir)
	}
	top := gitfiles.Top(workDir)
	if err != nil || top == "" {
		return filepath.ToSlash
	}
	return func(path string) string {
		abs := path
		if !filepath.IsAbs(path) {
			abs = filepath.Join(workDir, path)
		} else if resolved, err := filepath.EvalSymlinks(path); err == nil {
			abs = resolved
		}
		if relative, err := filepath.Rel(top, abs); err == nil && filepath.IsLocal(relative) && path != "-" {
			path = relative
		}
		return filepath.ToSlash(path)
	}
}
