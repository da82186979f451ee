package vars

import "slices"

// VaultNamesAdvice ends a doubt that comes from an encrypted file.
const VaultNamesAdvice = " (the setting vault-names says which names such files hold)"

// withoutRuledOut drops the encrypted files that cannot define a name, by the setting vault-names.
// The empty name asks for the unreadable sources themselves, so it keeps them.
func (c *Context) withoutRuledOut(found []Candidate, name string) []Candidate {
	project := c.world.Project
	if len(project.Settings.VaultNames) == 0 || name == "" {
		return found
	}
	return slices.DeleteFunc(found, func(candidate Candidate) bool {
		return candidate.Guess && !project.MayHide(candidate.File, name)
	})
}
