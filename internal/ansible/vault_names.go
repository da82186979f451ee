package ansible

import (
	"path"
	"slices"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// HasVaultNames reports whether the setting vault-names says which names a file may define.
// It speaks only of files that ansible-vault has encrypted, and not of those that are unreadable for another reason.
func (p *Project) HasVaultNames(f *varfile.File) bool {
	return len(p.Settings.VaultNames) > 0 && f.Vaulted() && !f.Withheld()
}

// MayHide reports whether a file that cannot be read may define a name.
func (p *Project) MayHide(f *varfile.File, name string) bool {
	return !p.HasVaultNames(f) || slices.ContainsFunc(p.Settings.VaultNames, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the settings have checked the pattern
		return matches
	})
}
