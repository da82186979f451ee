package ansible

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// KnownOnlyByFlag reports whether -e or -i names a file that a command without those flags may not read.
func (p *Project) KnownOnlyByFlag(f *varfile.File) bool {
	holds := func(path string) bool { return Inside(f.Abs, p.Loader.Real(path)) }
	if p.kinds[f] == InventoryFile {
		return !slices.ContainsFunc(p.usualInventories, holds)
	}
	return slices.Contains(p.extraFiles, f) && !slices.ContainsFunc(p.Settings.ExtraVars, func(argument string) bool {
		path, named := strings.CutPrefix(argument, "@")
		return named && holds(path)
	})
}
